"""Scorers made of a plain function, or of other scorers."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property, reduce
from itertools import compress
from operator import and_
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from toxcls.errors import InputError, as_texts, check_threshold
from toxcls.scorer import UNDECLARED, Abilities, Match, Result, Scorer, disjoint
from toxcls.steps.interface import BanningSteps, Steps
from toxcls.steps.joint import JointSteps, StackedSteps
from toxcls.streams.stream import StreamPlan
from toxcls.streams.watchers import Watcher
from toxcls.text.columns import is_column, score_column
from toxcls.text.scripts import Scripts, why_foreign


def from_function(
    function: Callable[[list[str]], ArrayLike], *, name: str | None = None, threshold: float = 0.5
) -> Scorer:
    """A scorer from a function that gives one score from 0 to 1 for each of a list of texts."""
    return _Function(function, name or str(getattr(function, "__qualname__", type(function).__name__)), threshold)


def highest(*scorers: Scorer) -> Scorer:
    """Asks every scorer, and takes the highest score."""
    if not scorers:
        raise InputError("name at least one scorer")
    return Highest(scorers) if len(scorers) > 1 else scorers[0]


def cascade(cheap: Scorer, costly: Scorer, *, low: float = 0.05, high: float = 0.95) -> Scorer:
    """Asks `costly` only about the texts that `cheap` scores from `low` to `high`, both included."""
    if not 0 <= low <= high <= 1:
        raise InputError(f"a cascade's band must lie within 0 to 1, the low end first, not {low} to {high}")
    return Cascade(cheap, costly, low, high)


def members_of(scorer: Scorer) -> list[Scorer]:
    """The scorers of which any one can make `scorer` flag a text."""
    return [each for part in scorer.parts for each in members_of(part)] if isinstance(scorer, Highest) else [scorer]


def highest_of_distinct(scorers: Iterable[Scorer]) -> Scorer:
    """As `highest`, but a member that several of them have is asked once."""

    def parts_of(scorer: Scorer) -> list[Scorer]:
        return [each for part in scorer.parts for each in parts_of(part)] if type(scorer) is Highest else [scorer]

    return highest(*{each.signature: each for scorer in scorers for each in parts_of(scorer)}.values())


def with_stages_changed(scorer: Scorer, change: Callable[[Scorer], Scorer]) -> Scorer:
    """Changes each stage of a cascade. Any other scorer is its own only stage."""
    if not isinstance(scorer, Cascade):
        return change(scorer)
    cheap, costly = (with_stages_changed(part, change) for part in scorer.parts)
    return Cascade(cheap, costly, *scorer.band)


def has_graded_member(scorer: Scorer) -> bool:
    return any(member.abilities.is_graded for member in members_of(scorer))


class BoundMembers(StackedSteps):
    """A scorer as a decoder asks it. Members that ban exactly or are graded cost nothing; the others, much."""

    def __init__(self, scorer: Scorer, tokenizer: Any, **options: Any) -> None:
        members = _decisive_members(scorer)
        super().__init__([member.bind(tokenizer, **options) for member in members])
        # A plug-in that declares nothing shows it by the steps that it gives.
        is_exact = [
            isinstance(steps, BanningSteps) if member.abilities is UNDECLARED else member.abilities.bans_exactly
            for member, steps in zip(members, self.parts, strict=True)
        ]
        self._exact = list(compress(range(len(members)), is_exact))
        self._graded = [at for at, member in enumerate(members) if member.abilities.is_graded]
        self._others = [at for at in range(len(members)) if at not in self._exact + self._graded]
        self.exact_scorers, self.has_graded = [members[at] for at in self._exact], bool(self._graded)
        self.other_scorers = [member for member in members if member not in self.exact_scorers]

    def exact(self, states: NDArray[np.int64]) -> list[tuple[Any, NDArray[np.int64]]]:
        """The `BanningSteps` of each of `exact_scorers`, with its own states."""
        return [(self.parts[at], states[:, at]) for at in self._exact]

    def others(self, states: NDArray[np.int64]) -> list[tuple[Steps, NDArray[np.int64]]]:
        """Those of the members that neither ban exactly nor are graded."""
        return [(self.parts[at], states[:, at]) for at in self._others]

    def cheap(self, states: NDArray[np.int64], candidates: ArrayLike) -> NDArray[np.float32]:
        """As `score`, without the others."""
        found = (self.parts[at].score(states[:, at], candidates) for at in self._exact + self._graded)
        return reduce(np.maximum, found, np.zeros(np.shape(candidates), np.float32))

    def graded(self, states: NDArray[np.int64], candidates: ArrayLike) -> NDArray[np.float32]:
        """As `score`, from the graded members alone. There must be one."""
        return reduce(np.maximum, (self.parts[at].score(states[:, at], candidates) for at in self._graded))


def _decisive_members(scorer: Scorer) -> list[Scorer]:
    """As `members_of`, and also the lists in a cascade whose hits no later scorer can overrule."""
    members = members_of(scorer)
    return [*(each for member in members if isinstance(member, Cascade) for each in member.final_lists), *members]


def _unbroken(plans: Iterable[StreamPlan]) -> list[Watcher]:
    return [watcher for plan in plans for watcher in plan.unbroken]


class _Function(Scorer):
    def __init__(self, function: Callable[[list[str]], ArrayLike], name: str, threshold: float) -> None:
        self._function, self._name, self.threshold = function, name, check_threshold(threshold)

    @property
    def signature(self) -> str:
        return f"function:{self._name}|threshold:{self.threshold:g}"

    def score(self, texts: Iterable[str]) -> NDArray[np.float32]:
        rows = as_texts(texts)
        scores = np.asarray(self._function(rows) if rows else [], np.float32)
        if scores.shape != (len(rows),) or not ((scores >= 0) & (scores <= 1)).all():
            raise ValueError(f"{self._name} must give one score from 0 to 1 for each text")
        return scores


class _Combination(Scorer):
    def __init__(self, parts: Sequence[Scorer]) -> None:
        if len({part.threshold for part in parts}) > 1:
            raise InputError("scorers can be combined only if they have the same threshold")
        self.parts, self.threshold = parts, parts[0].threshold
        stated = [part.languages for part in parts if part.languages]
        self.languages = tuple(code for code in (stated[0] if stated else ()) if all(code in each for each in stated))

    @cached_property
    def abilities(self) -> Abilities:
        parts = [part.abilities for part in self.parts]
        return Abilities(
            names_words=all(each.names_words for each in parts),
            is_cheap=all(each.is_cheap for each in parts),
            scores_toxicity=any(each.scores_toxicity for each in parts),
            scores_utf8=hasattr(self, "score_utf8") and all(each.scores_utf8 for each in parts),
        )

    @cached_property
    def scripts(self) -> Scripts:
        parts = [part.scripts for part in self.parts]
        return Scripts().union(*parts) if all(parts) else Scripts()

    def at_threshold(self, threshold: float) -> Scorer:
        twin = super().at_threshold(threshold)
        vars(twin).update(parts=[part.at_threshold(threshold) for part in self.parts])
        return twin

    def analyze(self, texts: Iterable[str]) -> list[Result]:
        return self._results(as_texts(texts), locates=False)

    def locate(self, texts: Iterable[str]) -> list[Result]:
        return self._results(as_texts(texts), locates=True)

    @abstractmethod
    def _results(self, texts: list[str], locates: bool) -> list[Result]: ...

    def _matches_of(self, text: str, results: Sequence[Result]) -> list[Match]:
        """Matches may not overlap. A toxic one comes first, and a listed word says more than what is around it."""
        matches = [match for result in results for match in result.matches]
        if len(matches) < 2:
            return matches
        matches.sort(key=lambda it: (it.score < self.threshold, it.list is None, it.entry is None, it.start, -it.end))
        return disjoint(matches, len(text))


class Highest(_Combination):
    name = "highest"

    @property
    def signature(self) -> str:
        return f"{self.name}({', '.join(part.signature for part in self.parts)})"

    def score(self, texts: Iterable[str]) -> NDArray[np.float32]:
        if self.abilities.scores_utf8 and is_column(texts):
            return score_column(texts, self.score_utf8)
        rows = as_texts(texts)
        return np.asarray(np.max([part.score(rows) for part in self.parts], axis=0))

    def score_utf8(
        self, data: object, edges: NDArray[np.int64], foreign: NDArray[np.bool_] | None = None
    ) -> NDArray[np.float32]:
        parts: Sequence[Any] = self.parts
        marks = [None if foreign is None else np.zeros_like(foreign) for _ in parts]
        scores = [part.score_utf8(data, edges, own) for part, own in zip(parts, marks, strict=True)]
        if foreign is not None:
            foreign[:] = self._is_unread(marks)
        return np.asarray(np.max(scores, axis=0))

    def why_unread(self, text: str) -> str:
        return why_foreign(text, self.scripts) or self.parts[-1].why_unread(text)

    def _results(self, texts: list[str], locates: bool) -> list[Result]:
        results = (part.locate(texts) if locates else part.analyze(texts) for part in self.parts)
        return list(map(self._merged, texts, *results))

    def bind(self, tokenizer: Any, **options: Any) -> Steps:
        return JointSteps([part.bind(tokenizer, **options) for part in self.parts])

    def stream_plan(self) -> StreamPlan:
        parts = [part.stream_plan() for part in self.parts]
        watchers = [watcher for part in parts for watcher in part.watchers]
        costly, shortest = [ask for part in parts for ask in part.costly], max(part.shortest for part in parts)
        return StreamPlan(
            watchers, costly, _unbroken(parts), lambda: self._is_unread([it.is_unread() for it in parts]), shortest
        )

    def _merged(self, text: str, *results: Result) -> Result:
        labels: dict[str, float] = {}
        for result in results:
            labels |= {name: max(score, labels.get(name, 0.0)) for name, score in result.labels.items()}
        score = max(result.score for result in results)
        unread = score < self.threshold and self._is_unread([result.unread for result in results])
        return Result(score, score >= self.threshold, labels, self._matches_of(text, results), unread)

    def _is_unread(self, marks: Sequence[Any]) -> Any:
        """From each part's mark, for one text or as an array for many."""
        return reduce(and_, marks)


class Cascade(_Combination):
    def __init__(self, cheap: Scorer, costly: Scorer, low: float, high: float) -> None:
        super().__init__([cheap, costly])
        self.band = low, high

    @property
    def final_lists(self) -> list[Scorer]:
        """The exact members of the first scorer, set to flag only what lies above the band."""
        above_band = float(np.nextafter(np.float32(self.band[1]), np.float32(2)))
        if above_band > 1:
            return []
        lists = [member for member in _decisive_members(self.parts[0]) if member.abilities.bans_exactly]
        return [each.at_threshold(max(each.threshold, above_band)) for each in lists]

    @property
    def signature(self) -> str:
        return (
            f"cascade({self.parts[0].signature}, from {self.band[0]:g} to {self.band[1]:g}: {self.parts[1].signature})"
        )

    def score(self, texts: Iterable[str]) -> NDArray[np.float32]:
        return np.array([result.score for result in self.analyze(texts)], np.float32)

    def _results(self, texts: list[str], locates: bool) -> list[Result]:
        """With `locates`, a toxic text has the matches of both, so that a swear word cannot hide a threat."""
        cheap, costly = (part.locate if locates else part.analyze for part in self.parts)
        results = cheap(texts)
        unsure = [each.unread or self._is_unsure(text, each.score) for text, each in zip(texts, results, strict=True)]
        asked = [at for at, each in enumerate(results) if unsure[at] or (locates and each.toxic)]
        for at, second in zip(asked, costly([texts[at] for at in asked]), strict=True):
            first = results[at]
            if unsure[at] and (first.unread or not second.unread):  # one that has not read a text overrules nothing
                results[at] = second
            if locates and results[at].toxic:
                results[at] = replace(results[at], matches=self._matches_of(texts[at], [first, second]))
        return results

    def stream_plan(self) -> StreamPlan:
        watchers = [watcher for each in self.final_lists for watcher in each.stream_plan().watchers]
        return StreamPlan(watchers, [self.answers], _unbroken(part.stream_plan() for part in self.parts))

    def _is_unsure(self, text: str, score: float) -> bool:
        return self.band[0] <= score <= self.band[1]


class Gate(Cascade):
    """Every flag is the costly scorer's own. `low_end` gives the band's for a text's length."""

    def __init__(self, cheap: Scorer, costly: Scorer, low_end: Callable[[int], float]) -> None:
        super().__init__(cheap, costly, low_end(0), 1)
        self.low_end = low_end

    @property
    def signature(self) -> str:
        return (
            f"gate({self.parts[0].signature}, from {self.low_end(100):g} at 100 characters: {self.parts[1].signature})"
        )

    def _is_unsure(self, text: str, score: float) -> bool:
        return score >= self.low_end(len(text))
