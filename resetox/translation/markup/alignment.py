"""Says which words of a translation stand for which of its source. A number or a sign counts as a word."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from toxcls.text.words import Span, segmented

Attention = Callable[[Sequence[Span], Sequence[Span]], NDArray[np.float32]]
"""From the words of the source and of the translation: [translation, source], where the model looked."""

_STEM = 4  # letters, which make two words likely kin
_SAME_SPELLING, _SAME_STEM, _SAME_PLACE = 1.0, 0.5, 0.05  # beside an attention of 1 in all
_REACH = 0.2  # of a sentence, within which a word is expected


class Alignment:
    def __init__(self, source: str, text: str, attention: Attention) -> None:
        self.source, self.text, self._attention = source, text, attention
        self.source_words, self.words = _words(source), _words(text)

    @cached_property
    def shares(self) -> NDArray[np.float64]:
        """[translation, source]. Each row adds up to 1. It costs a forward pass."""
        looked = self._attention(self.source_words, self.words).astype(np.float64) + 1e-9
        looked /= np.sqrt(looked.sum(0))  # the model rests its eye on some words, whatever it writes
        ours = np.array([self.text[start:end].casefold() for start, end in self.words])[:, None]
        theirs = np.array([self.source[start:end].casefold() for start, end in self.source_words])
        apart = np.linspace(0, 1, len(ours))[:, None] - np.linspace(0, 1, len(theirs))
        near = np.exp(-np.abs(apart) / _REACH)
        is_kin = ours.astype(f"U{_STEM}") == theirs.astype(f"U{_STEM}")
        alike = np.where(ours == theirs, _SAME_SPELLING, is_kin * _SAME_STEM)
        # A word that the source has twice is told apart by the rest.
        alike *= _by_row(alike * near * looked + 1e-12)
        return _by_row(_by_row(looked) + alike + _SAME_PLACE * _by_row(near))


def _by_row(weights: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.asarray(weights / weights.sum(1, keepdims=True))


def _words(text: str) -> list[Span]:
    found: list[Span] = []
    at = 0
    for _, start, end in [*segmented(text), ("", len(text), len(text))]:
        if found and re.fullmatch(r"\d[.,:]\d", text[at - 1 : start + 1]):
            start = found.pop()[0]
        elif found and text[at:start] in ("'", "’") and start < end:  # no tag goes between the two of "l'"
            found[-1] = found[-1][0], start
        else:
            found += [(each, each + 1) for each in range(at, start) if not text[each].isspace()]
        found += [(start, end)] if start < end else []
        at = end
    return found
