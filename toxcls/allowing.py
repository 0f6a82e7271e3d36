"""An allow-list for any scorer: it reads each text with spaces in place of the allowed phrases."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from toxcls.errors import as_list
from toxcls.scorer import Abilities, Match, Result, Scorer, toxic_spans
from toxcls.steps.allowing import AllowingSteps
from toxcls.steps.interface import Steps
from toxcls.streams.stream import StreamPlan
from toxcls.streams.watchers import AllowingWatcher, Cover
from toxcls.text.columns import as_utf8, is_column, score_column
from toxcls.text.masking import masked, outside
from toxcls.text.words import Span
from toxcls.wordlist.scorer import WordListScorer, digest


class Allowing(Scorer):
    """`phrases` finds them. Spaces keep every offset, and mean nothing in any language."""

    def __init__(self, scorer: Scorer, phrases: WordListScorer) -> None:
        self._scorer, self._phrases = scorer, phrases
        self.threshold, self.languages, self.scripts = scorer.threshold, scorer.languages, scorer.scripts
        self._reach = 2 * max(map(len, phrases.texts))  # a text may spell a phrase with more characters

    @cached_property
    def abilities(self) -> Abilities:
        return replace(self._scorer.abilities, bans_exactly=False)

    @property
    def signature(self) -> str:
        return f"{self._scorer.signature}|allow:{self._digest}"

    @cached_property
    def _digest(self) -> str:
        return digest(self._phrases.texts)

    def score(self, texts: Iterable[str]) -> NDArray[np.float32]:
        if self.abilities.scores_utf8 and is_column(texts):
            return score_column(texts, self.score_utf8)
        return self._scorer.score(self.without_allowed(as_list(texts)))

    def score_utf8(
        self, data: Any, edges: NDArray[np.int64], foreign: NDArray[np.bool_] | None = None
    ) -> NDArray[np.float32]:
        """The few texts that have a phrase are read a second time."""
        scorer: Any = self._scorer
        scores: NDArray[np.float32] = scorer.score_utf8(data, edges, foreign)
        if len(places := np.flatnonzero(self._phrases.score_utf8(data, edges))):
            texts = [bytes(memoryview(data)[edges[at] : edges[at + 1]]).decode() for at in places]
            marks = np.zeros(len(places), np.bool_)
            scores[places] = scorer.score_utf8(*as_utf8(self.without_allowed(texts)), marks)
            if foreign is not None:
                foreign[places] = marks
        return scores

    def analyze(self, texts: Iterable[str]) -> list[Result]:
        return self._results(as_list(texts), self._scorer.analyze)

    def locate(self, texts: Iterable[str]) -> list[Result]:
        return self._results(as_list(texts), self._scorer.locate)

    def why_unread(self, text: str) -> str:
        return self._scorer.why_unread(self.without_allowed([text])[0])

    def without_allowed(self, texts: list[str]) -> list[str]:
        return _blanked(texts, self._places(texts))

    def bind(self, tokenizer: Any, **options: Any) -> Steps:
        steps, size = self._scorer.bind(tokenizer, **options), options.get("vocab_size")
        return AllowingSteps(steps, self._scorer.score, tokenizer, size, self.without_allowed, self._begun)

    def at_threshold(self, threshold: float) -> Scorer:
        return Allowing(self._scorer.at_threshold(threshold), self._phrases)

    def stream_plan(self) -> StreamPlan:
        plan = self._scorer.stream_plan()
        watchers = [AllowingWatcher(each, Cover(self._phrases.watcher(), " ")) for each in plan.watchers]
        unbroken = [*plan.unbroken, self._phrases.watcher()]
        return plan._replace(watchers=watchers, costly=[self.answers] if plan.costly else (), unbroken=unbroken)

    def _places(self, texts: list[str]) -> dict[int, list[Span]]:
        rows = np.flatnonzero(self._phrases.score(texts)).tolist()
        results = self._phrases.analyze([texts[at] for at in rows])
        return {at: toxic_spans(result, 0) for at, result in zip(rows, results, strict=True)}

    def _results(self, texts: list[str], read: Callable[[list[str]], list[Result]]) -> list[Result]:
        places = self._places(texts)
        results = read(_blanked(texts, places))
        for at, spans in places.items():
            matches = [part for match in results[at].matches for part in _parts(match, spans, texts[at])]
            results[at] = replace(results[at], matches=matches)
        return results

    def _begun(self, text: str) -> int:
        """How many of its last characters may be the start of a phrase."""
        tail = text[-self._reach :]
        return len(tail) - self._phrases.watcher().read(tail, False)[0]


def _blanked(texts: list[str], places: dict[int, list[Span]]) -> list[str]:
    return [masked(text, places[at], " ") if at in places else text for at, text in enumerate(texts)]


def _parts(match: Match, allowed: Sequence[Span], text: str) -> list[Match]:
    spans = outside((match.start, match.end), allowed)
    if spans == [(match.start, match.end)]:
        return [match]
    return [replace(match, entry=match.entry and text[start:end], start=start, end=end) for start, end in spans]
