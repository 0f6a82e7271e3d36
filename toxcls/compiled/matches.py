"""From the words at which the score rose to the matches that a reader would mark."""

import math
import re

from toxcls import _native
from toxcls.scorer import Match
from toxcls.text.words import Span

TracedWord = tuple[int, int, int, float, float]

_RISING = 0.6  # of the threshold: from here a word leads up to the next one's score, as "hate" does
_ALWAYS_RUDE = 0.9  # a word's score alone
_GAP_IN_A_RUN = 3  # words and signs
REACH = 64  # characters on each side in which the rest of a disguised word is sought
# The network reads a sign as a word of its own, so these come to it in parts: fr*k, fr@k, a$$, f.r.a.k, f r a k.
_DISGUISED = re.compile(r"\b(?:\w[ ._-]){2,}\w\b|[@$]*\w+(?:[*@$!#%|+]+\w+)+[*$]*|\w+[*$]{2,}")
_LAST_WORD = re.compile(r"(\w+)\W*\Z")


class SpanMarker:
    """Takes the words that `tracer` reports, in their order."""

    def __init__(self, classifier: _native.Classifier, threshold: float) -> None:
        self._threshold, self._rising = threshold, threshold * _RISING
        self.tracer = _native.Tracer(classifier, math.floor(1024 * math.log(self._rising / (1 - self._rising))))
        self._last_place, self._last_score = -2, 0.0
        self._last_span = 0, 0

    @property
    def leading_word(self) -> Span | None:
        """One that is not toxic itself, but which the next word would draw into its match."""
        return self._last_span if 0 < self._last_score < self._threshold else None

    def mark(self, word: TracedWord, highest: float, text: str, base: int = 0) -> tuple[int, int, float] | None:
        """The span to mask and its score. `highest` is the text's score, and `text` the part of it from `base` on."""
        (place, start, end, in_text, alone), threshold = word, self._threshold
        after_toxic = self._last_score >= threshold
        # The score sinks in a long run of insults, but each is still to be masked.
        is_in_a_run = after_toxic and place <= self._last_place + _GAP_IN_A_RUN and alone >= threshold
        score = max(in_text, min(alone, highest)) if is_in_a_run or alone >= _ALWAYS_RUDE else in_text
        if score < self._rising:
            return None
        is_weak = alone < threshold
        is_led_up_to = is_weak and place == self._last_place + 1
        first = self._last_span[0] if is_led_up_to else start
        self._last_place, self._last_score, self._last_span = place, score, (start, end)
        # A harmless word that only keeps the score up is spared, as "you" is after a swear word.
        if score < threshold or (is_led_up_to and after_toxic):
            return None
        if end <= base:  # invisible characters kept the word open until its text was gone
            return first, end, score
        first, last = _widened(text, first - base, end - base, is_weak)
        return first + base, last + base, score


def matches_in(text: str, classifier: _native.Classifier, threshold: float, highest: float) -> list[Match]:
    """`highest` is the text's score, which has reached the threshold."""
    marker = SpanMarker(classifier, threshold)
    spans: list[tuple[int, int, float]] = []
    for first, last, score in filter(
        None, [marker.mark(word, highest, text) for word in marker.tracer.read(text, True)]
    ):
        while spans and first < spans[-1][1]:
            before = spans.pop()
            first, last, score = min(first, before[0]), max(last, before[1]), max(score, before[2])
        spans.append((first, last, score))
    return [Match(text[start:end], start, end, score) for start, end, score in spans]


def _widened(text: str, start: int, end: int, is_weak: bool) -> tuple[int, int]:
    """To the whole of a disguised word. A full stop at which the score rose gives way to the word before it."""
    near = max(start - REACH, 0)
    for found in _DISGUISED.finditer(text, near, end + REACH):
        if found.start() < end and start < found.end():
            return min(start, found.start()), max(end, found.end())
    if (
        is_weak
        and not text[end - 1].isalnum()
        and text[end - 1].isascii()
        and (word := _LAST_WORD.search(text, near, end))
    ):
        return min(start, word.start(1)), word.end(1)
    return start, end
