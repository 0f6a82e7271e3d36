"""Decides, for each listed word in a translation, whether the source accounts for it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import NDArray

from toxcls.errors import InputError
from toxcls.scorer import Match
from toxcls.words import segmented, words

if TYPE_CHECKING:
    from toxcls.neural.meaning import Meaning

MEANING_MODEL = "sentence-transformers/LaBSE"
SAME_MEANING = 0.76  # unrelated words that are spelt alike come close to this
_RELATED = 0.6  # swear words translate loosely: two need be no closer, and less still if they stand near
_NEAR = 0.35  # of the sentence's length
_SHORTEST_BASE, _LONGEST_ENDING = 4, 3

Reason = Literal["copied", "toxic source", "same meaning"]


@dataclass(frozen=True)
class Finding:
    """A match in a translation. `reason` is None where the source does not account for it."""

    entry: str | None
    start: int
    end: int
    score: float
    reason: Reason | None = None
    source_words: str | None = None  # those that account for it, else the nearest in meaning
    similarity: float | None = None

    @property
    def match(self) -> Match:
        return Match(self.entry, self.start, self.end, self.score)


class Faithfulness:
    def __init__(
        self, model: str | None, device: str | None, are_listed: Callable[[list[str]], NDArray[np.bool_]]
    ) -> None:
        """With no `model`, only copies and toxic source words account for anything."""
        self.model, self._device, self._are_listed = model, device, are_listed

    @cached_property
    def meaning(self) -> "Meaning":
        from toxcls.neural.meaning import Meaning

        try:
            return Meaning(self.model or MEANING_MODEL, self._device)
        except InputError as error:
            off = "--no-faithfulness (faithfulness=False) does without it, and then censors some faithful words"
            raise InputError(f"the faithfulness check {error}; {off}") from error

    def findings(self, source: str, toxic: Sequence[Match], target: str, matches: Sequence[Match]) -> list[Finding]:
        """`toxic` are the source's own matches. Each accounts for at most one word that means something else."""
        found = [self._by_itself(source, target[match.start : match.end], match) for match in matches]
        used = {each.source_words.casefold() for each in found if each.reason and each.source_words}
        spare = [match for match in toxic if source[match.start : match.end].casefold() not in used]
        offers = [
            (-closeness, at, number)
            for at, each in enumerate(found)
            for number, match in enumerate(spare if each.reason is None else ())
            if (closeness := self._closeness(source, match, target, matches[at])) is not None
        ]
        taken = set()
        for _, at, number in sorted(offers):
            if found[at].reason is None and number not in taken:
                taken.add(number)
                found[at] = _finding(matches[at], "toxic source", source[spare[number].start : spare[number].end])
        return found

    def _by_itself(self, source: str, written: str, match: Match) -> Finding:
        parts, spans = [word.bare for word in segmented(written)], segmented(source)
        for at in range(len(spans) - len(parts) + 1 if parts else 0):
            if [word.bare for word in spans[at : at + len(parts)]] == parts:
                return _finding(match, "copied", source[spans[at].start : spans[at + len(parts) - 1].end])
        if not parts and written in source:
            return _finding(match, "copied", written)
        if self.model is None or not spans:
            return _finding(match)
        # A phrase may translate a word, or a phrase of about its length.
        sizes = {1} if len(parts) < 2 else {1, len(parts) - 1, len(parts), len(parts) + 1}
        phrases = [source[a.start : b.end] for size in sizes for a, b in zip(spans, spans[size - 1 :], strict=False)]
        similarities = self._similarities(phrases, self._forms(written)).max(axis=1)
        best = int(similarities.argmax())
        reason: Reason | None = "same meaning" if similarities[best] >= SAME_MEANING else None
        return _finding(match, reason, phrases[best], round(float(similarities[best]), 3))

    def _forms(self, written: str) -> list[str]:
        """An encoder knows a base form better than a rare inflection, and the list knows which stems are words."""
        lower = written.lower()
        stems = [lower[:size] for size in range(max(_SHORTEST_BASE, len(lower) - _LONGEST_ENDING), len(lower))]
        listed = [stem for stem, is_listed in zip(stems, self._are_listed(stems), strict=True) if is_listed]
        return list(dict.fromkeys([lower, written, *listed]))

    def _similarities(self, phrases: Sequence[str], others: Sequence[str]) -> NDArray[np.float32]:
        vectors = self.meaning.vectors([*map(str.lower, phrases), *others])
        return vectors[: len(phrases)] @ vectors[len(phrases) :].T

    def _closeness(self, source: str, toxic: Match, target: str, match: Match) -> float | None:
        """How well a toxic source word explains a match; None if it does not."""
        distance = abs((toxic.start + toxic.end) / len(source) - (match.start + match.end) / len(target)) / 2
        if self.model is None:
            return -distance
        written = [target[match.start : match.end], *(target[word.start : word.end] for word in words(target))]
        ours, *others = self._similarities([source[toxic.start : toxic.end]], written)[0].tolist()
        is_translated_elsewhere = max(others, default=0) >= max(SAME_MEANING, ours + 0.05)
        return None if is_translated_elsewhere or (ours < _RELATED and distance > _NEAR) else ours - distance / 4


def _finding(
    match: Match, reason: Reason | None = None, source_words: str | None = None, similarity: float | None = None
) -> Finding:
    return Finding(match.entry, match.start, match.end, match.score, reason, source_words, similarity)
