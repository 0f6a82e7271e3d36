"""Knows a flagged word when it comes back misspelt, inflected or cut into parts."""

import math
import unicodedata
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from itertools import accumulate
from typing import Self

from toxcls.text import Span, segmented

_SHORTEST_STEM = 4
_LONGEST_STEM = 6
_SIMILAR, _SIMILAR_IN_PARTS = 0.7, 0.85
_MOST_PARTS = 8


class Respellings:
    def __init__(self, innocent: Iterable[str]) -> None:
        """`innocent` are bare words that are right in this sentence, whatever they resemble."""
        self._innocent = set(innocent)
        self._innocent_runs: set[str] = set()
        self._flagged: set[str] = set()
        self._stems: tuple[str, ...] = ()

    @classmethod
    def of(cls, text: str, spans: Sequence[Span], source: str) -> Self:
        """Of the words at `spans` in a translation. Its other words, and the source's, are innocent."""
        others = [word for word in segmented(text) if not any(start <= word.start < end for start, end in spans)]
        respellings = cls(word.bare for word in others + segmented(source))
        for run in others, segmented(source):
            for at, word in enumerate(run):
                respellings._innocent_runs.update(
                    accumulate((each.bare for each in run[at + 1 : at + _MOST_PARTS]), initial=word.bare)
                )
        for start, end in spans:
            respellings.flag(text[start:end])
        return respellings

    def flag(self, phrase: str) -> None:
        joined = "".join(word.bare for word in segmented(phrase))
        if not joined or joined in self._flagged:
            return
        self._flagged.add(joined)
        if len(joined) > 2 and unicodedata.east_asian_width(joined[0]) == "W":  # each character is a syllable
            self._stems += (joined[:-1],)
        elif len(joined) >= _SHORTEST_STEM:
            self._stems += (joined[: min(max(_SHORTEST_STEM, math.ceil(0.55 * len(joined))), _LONGEST_STEM)],)

    def must_include(self, beginning: str) -> bool:
        """Whether a word that begins so will be a respelling, however it ends."""
        return beginning.startswith(self._stems) and not any(word.startswith(beginning) for word in self._innocent)

    def includes(self, word: str) -> bool:
        if word in self._innocent:
            return False
        return word.startswith(self._stems) or any(_resembles(word, flagged) for flagged in self._flagged)

    def find(self, text: str) -> list[Span]:
        found, seen = [], segmented(text)
        for at, (joined, start, end) in enumerate(seen):
            if self.includes(joined):
                found.append((start, end))
                continue
            for part in seen[at + 1 : at + _MOST_PARTS]:
                before, joined = joined, joined + part.bare
                if joined not in self._innocent_runs and any(
                    _completes(before, joined, each) for each in self._flagged
                ):
                    found.append((start, part.end))
                    break
        return found


def _completes(before: str, joined: str, flagged: str) -> bool:
    """Whether the parts `before` and one more, which are `joined`, spell a flagged word or very nearly."""
    if len(before) >= len(flagged):
        return False
    is_begun = len(before) > 1 and len(flagged) >= _SHORTEST_STEM and flagged.startswith(before)
    return joined.startswith(flagged) or (
        is_begun and SequenceMatcher(None, joined, flagged).ratio() >= _SIMILAR_IN_PARTS
    )


def _resembles(word: str, flagged: str) -> bool:
    if len(flagged) < _SHORTEST_STEM:
        return word.startswith(flagged) and len(word) <= len(flagged) + 2
    pair = SequenceMatcher(None, word, flagged)
    return flagged in word or (pair.quick_ratio() >= _SIMILAR and pair.ratio() >= _SIMILAR)
