"""A threshold for each label, so that swearing may pass while threats do not."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from toxcls.combining import members_of
from toxcls.errors import InputError, check_threshold
from toxcls.scorer import TOXICITY, Abilities, Adjusted, Match, Result, Scorer, flagged_labels
from toxcls.streams.sentences import Sentences
from toxcls.streams.stream import StreamPlan
from toxcls.streams.watchers import Finding, Watcher, Wrapping
from toxcls.text.labels import attribute_name
from toxcls.text.masking import masked

Thresholds = Mapping[str, float | None]
"""By label. None is never reached, and `toxicity` is the score itself."""
_NEAR_THE_TOP = 0.8  # of a lone word's highest label. With no sentence round it, any swear word is half an insult.


def split_thresholds(given: Thresholds) -> tuple[float | None, dict[str, float]]:
    """That of the score, if it is named, and those of the labels."""
    own = {attribute_name(name): np.inf if each is None else check_threshold(each) for name, each in given.items()}
    if (general := own.pop(TOXICITY, None)) == np.inf:
        raise InputError("toxicity is the score itself, and cannot be off; --label counts some labels alone")
    return general, own


class ByLabel(Adjusted):
    """A label that reaches its own threshold makes a text toxic. One that stays below it excuses what it accounts for.

    The labels are the scorer's, and the score is moved to the side of the threshold that the verdict is on.
    """

    def __init__(self, scorer: Scorer, thresholds: dict[str, float]) -> None:
        super().__init__(scorer)
        self._thresholds = thresholds

    def check_labels(self) -> None:
        known = self._scorer.analyze(["a"])[0].labels
        if unknown := self._thresholds.keys() - set(map(attribute_name, known)):
            raise InputError(f"the scorer has no label {min(unknown)!r} for a threshold; it has {', '.join(known)}")

    @cached_property
    def abilities(self) -> Abilities:
        own = self._scorer.abilities
        return Abilities(
            names_words=own.names_words,
            is_cheap=own.is_cheap,
            scores_toxicity=own.scores_toxicity,
            has_custom_entries=any(each.abilities.has_custom_entries for each in members_of(self._scorer)),
        )

    @property
    def signature(self) -> str:
        own = "|".join(f"{name}:{each:g}" for name, each in sorted(self._thresholds.items()))
        return f"by-label({self._scorer.signature}, {own.replace(':inf', ':off')})"

    def threshold_of(self, label: str) -> float:
        return self._thresholds.get(attribute_name(label), self.threshold)

    def at_threshold(self, threshold: float) -> Scorer:
        return ByLabel(self._scorer.at_threshold(threshold), self._thresholds)

    def score(self, texts: Iterable[str]) -> NDArray[np.float32]:
        return np.array([result.score for result in self.analyze(texts)], np.float32)

    def stream_plan(self) -> StreamPlan:
        plan = self._scorer.stream_plan()
        if plan.costly:  # the labels of a sentence are those of all the members
            return StreamPlan(costly=[self.answers], unbroken=plan.unbroken)
        watchers = [_Sifting(each, self._standing) for each in plan.watchers]
        if (lowest := min(self._thresholds.values())) < self.threshold:
            # A label is seldom much above the score, so a watcher of the score finds the sentences to ask about.
            keen = self._scorer.at_threshold(lowest * 0.8).stream_plan().watchers
            watchers += [_Sifting(each, self._reaching) for each in keen]
        return plan._replace(watchers=watchers)

    def _standing(self, finding: Finding) -> Finding | None:
        [result] = self._scorer.analyze([text := finding.sentence or finding.entry or ""])
        return None if self._is_excused(text, result) else finding

    def _reaching(self, finding: Finding) -> Finding | None:
        [result] = self._scorer.analyze([finding.sentence or finding.entry or ""])
        labels = flagged_labels(result.labels, self.threshold_of)
        return finding._replace(labels=labels) if self._reaches(result) else None

    def _adjusted(self, text: str, result: Result) -> Result:
        if not result.toxic and self._reaches(result):
            score = float(np.nextafter(np.float32(self.threshold), np.float32(1)))
            matches = [replace(each, score=score) for each in result.matches or [Match(None, 0, len(text))]]
            return Result(score, True, result.labels, matches)
        if result.toxic and self._is_excused(text, result):
            return Result(float(np.nextafter(np.float32(self.threshold), np.float32(0))), False, result.labels, [])
        return result

    def _reaches(self, result: Result) -> bool:
        return any(each >= self._thresholds.get(attribute_name(name), np.inf) for name, each in result.labels.items())

    def _is_explained(self, result: Result, is_a_word: bool) -> bool:
        """Whether its high labels all have thresholds of their own, and are below them."""
        labels = {attribute_name(name): score for name, score in result.labels.items() if name != TOXICITY}
        least = max(self.threshold, _NEAR_THE_TOP * max(labels.values(), default=0) if is_a_word else 0)
        high = {name for name, score in labels.items() if score >= least}
        return bool(high) and high <= self._thresholds.keys() and not self._reaches(result)

    def _is_excused(self, text: str, result: Result) -> bool:
        """A swear word must not hide a slur or hate beside it, so each word, and the rest by sentence, is asked too."""
        places = [(each.start, each.end) for each in result.matches if each.entry]
        rest, words = masked(text, places, " "), {text[start:end] for start, end in places}
        if not self._is_explained(result, not any(map(str.isalnum, rest))):
            return False
        parts = list({*words, *(rest[start:end] for start, end in Sentences().read(rest, True))} - {text})
        found = zip(parts, self._scorer.analyze(parts), strict=True)
        return all(self._is_explained(each, part in words) for part, each in found if each.toxic)


class _Sifting(Wrapping):
    def __init__(self, watcher: Watcher, judge: Callable[[Finding], Finding | None]) -> None:
        super().__init__(watcher)
        self._judge = judge

    def read(self, chunk: str, is_last: bool) -> tuple[int, list[Finding]]:
        settled, found = self._watcher.read(chunk, is_last)
        return settled, list(filter(None, map(self._judge, found)))
