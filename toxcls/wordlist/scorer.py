"""The handle on the compiled matcher."""

import hashlib
import json
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import compress
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from toxcls import _native
from toxcls.errors import as_list, check_threshold, check_vocab_size
from toxcls.scorer import TOXICITY, Abilities, Match, Result, Scorer, toxic_spans
from toxcls.steps.interface import BanningSteps
from toxcls.steps.pieces import Pieces, pieces_of
from toxcls.streams.stream import StreamPlan
from toxcls.streams.syntax import is_prose, may_differ
from toxcls.streams.watchers import Finding, Watcher
from toxcls.text.columns import is_column, score_column
from toxcls.text.masking import masked
from toxcls.text.scripts import Scripts, native, scripts_of_languages, scripts_of_words
from toxcls.text.threads import check_threads, in_parts
from toxcls.text.words import segmented
from toxcls.version import __version__
from toxcls.wordlist.compiling import PLAYERS, matcher_of
from toxcls.wordlist.entries import Entry

T = TypeVar("T")

_LEAST_TEXTS_FOR_A_THREAD = 2000


def digest(rows: Iterable[object]) -> str:
    return hashlib.sha256(json.dumps(list(rows)).encode()).hexdigest()[:12]


def scripts_of_lists(languages: Sequence[str], entries: Iterable[tuple[str, str]]) -> Scripts:
    """Each entry comes with the name of its list, so that a long list does not drown a short one."""
    lists: dict[str, list[str]] = {}
    for text, name in entries:
        lists.setdefault(name, []).append(text)
    return scripts_of_languages(languages).union(*map(scripts_of_words, lists.values()))


def _is_one_word(phrase: str) -> bool:
    return [(word.start, word.end) for word in segmented(phrase)] == [(0, len(phrase))]


class _Watcher:
    unread = False

    def __init__(self, matcher: _native.Matcher, entries: Sequence[Entry], threshold: float) -> None:
        self._matcher, self._entries, self._threshold = matcher, entries, threshold
        self._follower = _native.Follower(matcher)

    def read(self, chunk: str, is_last: bool) -> tuple[int, list[Finding]]:
        settled, found = self._matcher.follow(self._follower, chunk, is_last)
        return settled, [
            Finding(start, end, (TOXICITY, entry.category), entry.text)
            for at, start, end in found
            if (entry := self._entries[at]).weight >= self._threshold
        ]


class WordListScorer(Scorer):
    def __init__(
        self,
        entries: Sequence[Entry],
        list_names: Sequence[str],  # one for each entry
        allowed: Sequence[str],
        languages: tuple[str, ...],
        origin: str,
        look_alikes: bool | str,
        threshold: float,
        threads: int,
        wildcards: bool,
    ) -> None:
        self.languages = languages
        self.threshold = check_threshold(threshold)
        self._entries, self._list_names, self._allowed = entries, list_names, allowed
        self._origin, self._look_alikes, self._threads = origin, look_alikes, check_threads(threads)
        self._no_labels = dict.fromkeys([TOXICITY, *(entry.category for entry in entries)], 0.0)
        self._bound: WeakKeyDictionary[Pieces, dict[object, _native.Steps]] = WeakKeyDictionary()
        self._wildcards, self._has_loose_spellings = wildcards, bool(look_alikes) and look_alikes != PLAYERS
        self._matcher = matcher_of(entries, allowed, languages, look_alikes, wildcards)

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self._entries, self._list_names, *self._settings)

    @property
    def _settings(self) -> tuple[Any, ...]:
        lists = self._allowed, self.languages, self._origin
        return *lists, self._look_alikes, self.threshold, self._threads, self._wildcards

    def only(self, wanted: NDArray[np.bool_]) -> "WordListScorer | None":
        """The same list with only some of its entries, unless that leaves none."""
        entries, names = list(compress(self._entries, wanted)), list(compress(self._list_names, wanted))
        return self if wanted.all() else WordListScorer(entries, names, *self._settings) if entries else None

    @property
    def is_all_custom(self) -> bool:
        """Whether none of its entries was chosen by language."""
        return {"file", "words"}.issuperset(self._origin.split("+"))

    @property
    def texts(self) -> list[str]:
        """Its entries, as they are spelled."""
        return [entry.text for entry in self._entries]

    @cached_property
    def abilities(self) -> Abilities:
        return Abilities(
            bans_exactly=True,
            names_words=True,
            is_cheap=True,
            scores_utf8=True,
            holds_matches_open=self._has_loose_spellings
            or self._wildcards
            or not all(map(_is_one_word, self._allowed)),
            has_custom_entries=not {"file", "words"}.isdisjoint(self._origin.split("+")),
        )

    @cached_property
    def scripts(self) -> Scripts:
        return scripts_of_lists(self.languages, zip(self.texts, self._list_names, strict=True))

    @cached_property
    def _contents(self) -> str:
        allowed = digest(self._allowed) if self._allowed else "none"
        return f"entries:{len(self._entries)}|hash:{digest(self._entries)}|allow:{allowed}"

    @property
    def signature(self) -> str:
        from icu4py import icu_version

        return (
            f"etox|lang:{'+'.join(self.languages) or 'any'}|lists:{self._origin}|{self._contents}"
            f"|look-alikes:{'yes' if self._has_loose_spellings else self._look_alikes or 'no'}"
            f"{'|wildcards:yes' * self._wildcards}|threshold:{self.threshold:g}"
            f"|unicode:{_native.UNICODE_VERSION}|icu:{icu_version}|version:{__version__}"
        )

    def score(self, texts: Iterable[str]) -> NDArray[np.float32]:
        if is_column(texts):
            return score_column(texts, self.score_utf8)
        rows = as_list(texts)
        scores = np.empty(len(rows), np.float32)
        self._in_parts(len(rows), lambda begin, end: self._matcher.score(rows, begin, scores[begin:end]))
        return scores

    def score_utf8(
        self, data: object, edges: NDArray[np.int64], foreign: NDArray[np.bool_] | None = None
    ) -> NDArray[np.float32]:
        """Text i is data[edges[i] : edges[i + 1]]. In `foreign` it marks those that are mostly in other scripts."""
        scores, scan = np.empty(len(edges) - 1, np.float32), self._matcher.score_utf8
        own, marks = (None, np.empty(len(scores), np.bool_)) if foreign is None else (native(self.scripts), foreign)
        self._in_parts(len(scores), lambda a, b: scan(data, edges[a : b + 1], scores[a:b], own, marks[a:b]))
        return scores

    def analyze(self, texts: Iterable[str]) -> list[Result]:
        rows = as_list(texts)
        found: dict[int, list[Match]] = {}
        for part in self._in_parts(len(rows), lambda begin, end: self._matcher.find(rows, begin, end)):
            for row, number, start, end in part:
                entry, name = self._entries[number], self._list_names[number]
                found.setdefault(row, []).append(Match(entry.text, start, end, entry.weight, entry.category, name))
        no_labels = self._no_labels.copy
        results = [Result(0.0, False, no_labels(), []) for _ in rows]
        for row, matches in found.items():
            results[row] = self._result(matches)
        return self._with_unread(rows, results)

    def censor(self, texts: Iterable[str], *, mask: str = "*", located: Sequence[Result] = ()) -> list[str]:
        """Plain prose needs no stream, which takes ten times as long."""
        rows = as_list(texts)
        found = [toxic_spans(each, self.threshold) for each in located or self.analyze(rows)]
        own = [is_prose(text) if spans else not may_differ(text) for text, spans in zip(rows, found, strict=True)]
        others = iter(super().censor([text for text, is_own in zip(rows, own, strict=True) if not is_own], mask=mask))
        return [masked(rows[at], found[at], mask) if is_own else next(others) for at, is_own in enumerate(own)]

    def without_allowed(self, texts: list[str]) -> list[str]:
        if not self._allowed:
            return texts
        found = zip(texts, self._finder.analyze(texts), strict=True)
        return [masked(text, toxic_spans(result, 0), " ") for text, result in found]

    @cached_property
    def _finder(self) -> "WordListScorer":
        return finder_of(self._allowed, self._wildcards)

    def bind(
        self, tokenizer: Any, *, vocab_size: int | None = None, eos_token_ids: Iterable[int] | None = None
    ) -> BanningSteps:
        pieces = pieces_of(tokenizer)
        size = check_vocab_size(len(pieces.texts) if vocab_size is None else vocab_size)
        end_ids = pieces.end_ids if eos_token_ids is None else tuple(np.atleast_1d(eos_token_ids).tolist())  # type: ignore[call-overload]
        bound = self._bound.setdefault(pieces, {})
        steps = bound.get(key := (size, end_ids, self.threshold))
        if steps is None:
            steps = _native.Steps(self._matcher, pieces.texts, size, pieces.fallback_ids, end_ids, self.threshold)
            bound[key] = steps
        return steps

    def stream_plan(self) -> StreamPlan:
        return StreamPlan([self.watcher()])

    def watcher(self) -> Watcher:
        return _Watcher(self._matcher, self._entries, self.threshold)

    def _result(self, matches: list[Match]) -> Result:
        labels = self._no_labels.copy()
        for match in matches:
            for label in (TOXICITY, match.label):
                labels[label] = max(labels[label], match.score)
        return Result(labels[TOXICITY], labels[TOXICITY] >= self.threshold, labels, matches)

    def _in_parts(self, count: int, work: Callable[[int, int], T]) -> list[T]:
        return in_parts(count, min(self._threads, count // _LEAST_TEXTS_FOR_A_THREAD), work)


def finder_of(phrases: Sequence[str], wildcards: bool) -> WordListScorer:
    """A list of the allowed phrases, for a text in any language."""
    entries = [Entry(text, turkic=turkic) for text in phrases for turkic in (False, True)]
    return WordListScorer(entries, ["allow"] * len(entries), [], (), "words", False, 0.5, 1, wildcards)
