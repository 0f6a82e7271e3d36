"""The translator and the comparer for each pair of languages. They share one copy of each model, and take turns."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from resetox.models.families import languages_of_model
from resetox.translation.result import Translation
from resetox.translation.settings import DEFAULT_MODEL
from resetox.translation.translator import Translator
from toxcls import Comparer, Comparison, InputError, Result, Scorer
from toxcls.combining import members_of
from toxcls.compare.comparer import CompareOptions
from toxcls.compare.encoder import MEANING_MODEL, Encoder
from toxcls.compare.opinion import classifier
from toxcls.compare.source_scorers import NoList, target_scorer
from toxcls.loading import Loader, LoadOptions
from toxcls.options import split_options
from toxcls.server.scorers import missing_list_as_error
from toxcls.text.languages import UnreadLanguageError, describe_language, resolve_language
from toxcls.text.turns import FairLock, give_way

_CACHED_PAIRS = 32
_TURN_SECONDS = 0.5
_COMPARED_AT_ONCE = 32


@dataclass(frozen=True)
class PairWork:
    """Work for the queue. It is equal for requests that may share a batch."""

    work: Callable[[str, str, list[Any]], Sequence[Any]]
    source: str
    target: str

    def __call__(self, items: list[Any]) -> Sequence[Any]:
        return self.work(self.source, self.target, items)


class Pairs:
    """It takes the keywords of `Translator`. With no `src_lang` or `tgt_lang`, that side is all that can be served."""

    def __init__(
        self, model: str = DEFAULT_MODEL, *, src_lang: Iterable[str] = (), tgt_lang: Iterable[str] = (), **options: Any
    ) -> None:
        self._sources, self._targets = list(map(resolve_language, src_lang)), list(map(resolve_language, tgt_lang))
        of_comparer, of_model = split_options(CompareOptions, options)
        device, of_scorer = options.get("device"), split_options(LoadOptions, options)[0]
        self._glossary, self._checks_meaning = of_comparer.pop("glossary", None), options.get("faithfulness", True)
        self._loader, self._turns = Loader(options.get("scorer", "etox"), **of_scorer), FairLock()
        encoder = Encoder(options.get("meaning_model", MEANING_MODEL), device)
        self._shared = of_comparer | {"scorer": self._loader, "meaning_model": encoder}
        self._known = languages_of_model(model, self._sources, self._targets)
        self.reload()
        source, [target, *_] = next(iter(self.targets.items()))
        loaded = self._comparer(source, target).scorer
        of_model |= {"device": device, "faithfulness": False}  # each pair brings its own judge
        self._first = Translator(
            model, src_lang=source, tgt_lang=target, **of_model | {"scorer": loaded, "source_scorer": loaded}
        )

    def reload(self) -> str:
        """Reads the lists and the glossary again, from any thread. If it fails, nothing changes."""
        targets = self._checkable()
        pairs = [(source, target) for source in targets for target in targets[source]]
        if self._glossary and len(pairs) > 1:
            raise InputError("a glossary is for one pair of languages; name it with --src-lang and --tgt-lang")

        @lru_cache(_CACHED_PAIRS)
        def comparer(source: str, target: str) -> Comparer:
            with missing_list_as_error(target):
                scorer = self._scorer(target)
            if not any(target in each for each in targets.values()) and _has_own_list(scorer):
                raise InputError(f"this server's list is not for {describe_language(target)}")
            with missing_list_as_error(source):
                glossary = self._glossary if target in targets.get(source, ()) else None
                return Comparer(src_lang=source, tgt_lang=target, glossary=glossary, **self._shared)

        @lru_cache(_CACHED_PAIRS)
        def translator(source: str, target: str) -> Translator:
            return self._first.variant(comparer(source, target).judge)

        for pair in pairs[:_CACHED_PAIRS]:  # so that a bad file shows now
            comparer(*pair)
        self._comparer, self._translator, self.targets = comparer, translator, targets
        return f"the lists of {len(pairs):,} language pair{'s' * (len(pairs) > 1)}"

    def translate(self, source: str, target: str, texts: list[str]) -> list[Translation]:
        with self._turns.in_slices(_TURN_SECONDS):
            give_way()
            if source != target:
                return self._translator(source, target).translate(texts)
            scorer = self._comparer(source, target).scorer
            scorer = classifier() if isinstance(scorer, NoList) else scorer
            return [_unchanged(scorer, *each) for each in zip(texts, scorer.analyze(texts), strict=True)]

    def compare(self, source: str, target: str, rows: list[tuple[str, str]]) -> list[Comparison]:
        with self._turns.in_slices(_TURN_SECONDS):
            comparer, comparisons = self._comparer(source, target), []
            for first in range(0, len(rows), _COMPARED_AT_ONCE):
                give_way()
                with missing_list_as_error(source):
                    comparisons += comparer.compare(*zip(*rows[first : first + _COMPARED_AT_ONCE], strict=True))
            return comparisons

    def _scorer(self, target: str) -> Scorer:
        return target_scorer(self._loader, target, self._checks_meaning)

    def _checkable(self) -> dict[str, list[str]]:
        """The targets of each source, less the pairs in which an invented insult could not be told."""
        scorers = _readable(set().union(*self._known.values()), self._scorer, self._targets)
        if len(scorers) > 1 and not self._targets and any(map(_has_own_list, scorers.values())):
            raise InputError("a list file is for certain languages; name them with --tgt-lang, or give a folder")
        targets = {source: [each for each in known if each in scorers] for source, known in self._known.items()}
        sources = [source for source in targets if targets[source]]
        if not self._checks_meaning:  # then only its list can show that a source swears

            def compare_from(code: str) -> Comparer:
                return Comparer(src_lang=code, tgt_lang=targets[code][0], **self._shared)

            sources = list(_readable(sources, compare_from, self._sources))
        if not sources:
            raise InputError("the scorer can check none of the model's language pairs; see `toxcls lists`")
        return {source: targets[source] for source in sources}


def _unchanged(scorer: Scorer, text: str, result: Result) -> Translation:
    warnings = [scorer.why_unread(text)] if result.unread else []
    return Translation(text, text, text, "kept" if result.toxic else "clean", warnings, review=result.unread)


def _readable(codes: Iterable[str], load: Callable[[str], Any], named: Sequence[str]) -> dict[str, Any]:
    """What is loaded for each language that has it. One that the operator has named must have it."""
    loaded = {}
    for code in codes:
        try:
            loaded[code] = load(code)
        except UnreadLanguageError:
            if code in named:
                raise
    return loaded


def _has_own_list(scorer: Scorer) -> bool:
    return any(member.abilities.has_custom_entries for member in members_of(scorer))
