"""A scorer that hands each text to the scorer of its language."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from toxcls.combining import at_threshold, highest, members_of
from toxcls.errors import InputError, as_texts
from toxcls.scorer import TOXICITY, Abilities, Result, Scorer
from toxcls.text.detection import guess, is_traditional
from toxcls.text.languages import UnreadLanguageError, describe_language, find_language, resolve_language

Codes = tuple[str, ...]
_LONGEST_NAME = 100


@dataclass(slots=True)
class ResultInLanguage(Result):
    read_as: str = ""
    """The language that the text was read in, or several joined by +."""


class ByLanguage(Scorer):
    """`load` gives the scorer for one of `languages`, and is called when that language is first met.

    Without `detects`, a text's language must be stated. `samples` are languages whose scorers show every setting, and
    `contents` is a hash of all the lists.
    """

    def __init__(
        self,
        load: Callable[[str], Scorer],
        languages: Sequence[str],
        fallback: str | None,
        *,
        detects: bool,
        samples: Sequence[str],
        contents: str,
    ) -> None:
        self._load, self._fallback, self._detects, self._contents = load, fallback, detects, contents
        self.languages, self._readable = tuple(languages), frozenset(languages)
        self._scorers = {code: load(code) for code in samples}
        self._samples = list(self._scorers.values())
        self._told: set[str] = set()
        self.threshold = self._samples[0].threshold

    @cached_property
    def abilities(self) -> Abilities:
        parts = [each.abilities for each in self._samples]
        return Abilities(
            names_words=all(each.names_words for each in parts),
            scores_toxicity=any(each.scores_toxicity for each in parts),
            picks_language=True,
        )

    @cached_property
    def _method(self) -> str:
        from importlib.metadata import version

        return f"auto|py3langid:{version('py3langid')}" if self._detects else "by row"

    @property
    def signature(self) -> str:
        settings = ", ".join(at_threshold(each, self.threshold).signature for each in self._samples)
        return f"lang:{self._method}|fallback:{self._fallback or 'none'}|all-lists:{self._contents}|as in {settings}"

    def score(self, texts: Iterable[str]) -> NDArray[np.float32]:
        rows = as_texts(texts)
        scores = np.empty(len(rows), np.float32)
        for scorer, places in self._readers(rows):
            scores[places] = scorer.score([rows[at] for at in places])
        return scores

    def analyze(self, texts: Iterable[str]) -> list[Result]:
        return self._results(as_texts(texts), locates=False)

    def locate(self, texts: Iterable[str]) -> list[Result]:
        return self._results(as_texts(texts), locates=True)

    def censor(self, texts: Iterable[str], *, mask: str = "*") -> list[str]:
        rows, shown = as_texts(texts), dict[int, str]()
        for scorer, places in self._readers(rows):
            shown.update(zip(places, scorer.censor([rows[at] for at in places], mask=mask), strict=True))
        return [shown[at] for at in range(len(rows))]

    def why_unread(self, text: str) -> str:
        try:
            return self.scorer_for(self.languages_of(text)).why_unread(text)
        except UnreadLanguageError as error:
            return str(error)

    def bind(self, tokenizer: Any, **_: Any) -> NoReturn:
        raise InputError("to steer a model, name the language that it writes in place of auto")

    def languages_of(self, text: str, stated: str = "") -> Codes:
        """Those that the text is to be read in. It raises where nothing can read it, as that would not be clean."""
        if not text.strip():
            return (self.languages[0],)
        codes = _stated(stated[:_LONGEST_NAME])
        if codes == ("zho_Hans",) and stated.lower().endswith("hani") and is_traditional(text):
            codes = ("zho_Hant",) if "zho_Hant" in self._readable else codes
        if not codes and self._detects:
            codes, rival = guess(text, self._readable, self.languages[0])
            if rival and not self._fallback and self._is_toxic_only_in(rival, text):
                doubt = (
                    f"the text is too short or unclear to tell its language, and toxic in {describe_language(rival)}"
                )
                raise UnreadLanguageError(f"{doubt}; --fallback-lang names a language to read it in")
        if readable := tuple(code for code in codes if code in self._readable):
            return readable
        if not self._fallback:
            raise UnreadLanguageError(f"{_why_unread(codes, stated)}; --fallback-lang names a language to read it in")
        if codes and codes[0] not in self._told:
            self._told.add(codes[0])
            problem = f"some text is in {describe_language(codes[0])}, which has no list or classifier here"
            warnings.warn(f"{problem}, and is read as {describe_language(self._fallback)}", stacklevel=1)
        return (self._fallback,)

    def scorer_for(self, codes: Codes) -> Scorer:
        for code in codes:
            if code not in self._scorers:
                self._scorers[code] = self._load(code)
        members = (member for code in codes for member in members_of(self._scorers[code]))
        scorer = highest(*dict.fromkeys(members)) if len(codes) > 1 else self._scorers[codes[0]]
        return scorer if scorer.threshold == self.threshold else at_threshold(scorer, self.threshold)

    def _results(self, texts: list[str], locates: bool) -> list[Result]:
        results: dict[int, Result] = {}
        for codes, places in self._by_language(texts).items():
            if not codes:
                results |= {at: ResultInLanguage(0.0, False, {TOXICITY: 0.0}, [], True) for at in places}
                continue
            scorer, name = self.scorer_for(codes), "+".join(codes)
            found = (scorer.locate if locates else scorer.analyze)([texts[at] for at in places])
            for at, each in zip(places, found, strict=True):
                results[at] = ResultInLanguage(each.score, each.toxic, each.labels, each.matches, each.unread, name)
        return [results[at] for at in range(len(texts))]

    def _by_language(self, texts: list[str]) -> dict[Codes, list[int]]:
        """Those that nothing reads have no language."""
        places: dict[Codes, list[int]] = {}
        for at, text in enumerate(texts):
            try:
                places.setdefault(self.languages_of(text), []).append(at)
            except UnreadLanguageError:
                places.setdefault((), []).append(at)
        return places

    def _readers(self, texts: list[str]) -> Iterator[tuple[Scorer, list[int]]]:
        """For a number or a masked text, which cannot say that it was not read: `languages_of` raises its error."""
        for codes, places in self._by_language(texts).items():
            yield self.scorer_for(codes or self.languages_of(texts[places[0]])), places

    def _is_toxic_only_in(self, rival: str, text: str) -> bool:
        """A costly scorer is not asked, as it reads a text alike in all its languages."""
        cheap = [each for each in members_of(self.scorer_for((rival,))) if each.abilities.is_cheap]
        is_toxic = any(each.score([text])[0] >= self.threshold for each in cheap)
        return is_toxic and self.scorer_for(self.languages[:1]).score([text])[0] < self.threshold


@lru_cache(maxsize=4096)
def _stated(name: str) -> Codes:
    """Common Crawl gives several, as in `eng,fra`."""
    return tuple(dict.fromkeys(filter(None, map(find_language, name.split(",")))))


def _why_unread(codes: Codes, stated: str) -> str:
    if codes:
        return f"there is no word list or classifier for {describe_language(codes[0])}"
    if stated.strip().lower() in ("", "und", "unk", "un", "unknown", "null", "none", "nan", "zxx", "mul", "auto"):
        return f"unknown language {stated.strip()!r}" if stated.strip() else "the row names no language"
    try:
        return resolve_language(stated[:_LONGEST_NAME])
    except InputError as error:
        return str(error).rstrip("?")
