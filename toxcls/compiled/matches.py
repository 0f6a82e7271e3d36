"""From the words at which the score rose to the matches that a reader would mark."""

import math
import re

from toxcls import _native
from toxcls.scorer import Match

_RISING = 0.6  # of the threshold: from here a word leads up to the next one's score, as "hate" does
_ALWAYS_RUDE = 0.9  # a word's score alone
_GAP_IN_A_RUN = 3  # words and signs
_REACH = 64  # characters on each side in which the rest of a disguised word is sought
# The network reads a sign as a word of its own, so these come to it in parts: fr*k, fr@k, a$$, f.r.a.k, f r a k.
_DISGUISED = re.compile(r"\b(?:\w[ ._-]){2,}\w\b|[@$]*\w+(?:[*@$!#%|+]+\w+)+[*$]*|\w+[*$]{2,}")
_LAST_WORD = re.compile(r"(\w+)\W*\Z")


def matches_in(text: str, classifier: _native.Classifier, threshold: float, highest: float) -> list[Match]:
    """`highest` is the text's score, which has reached the threshold."""
    rising = threshold * _RISING
    words = classifier.words(text, math.floor(1024 * math.log(rising / (1 - rising))))
    spans: list[tuple[int, int, float]] = []
    last_place, last_start, last_score = -2, 0, 0.0
    for place, start, end, in_text, alone in words:
        # The score sinks in a long run of insults, but each is still to be masked.
        is_in_a_run = last_score >= threshold and place <= last_place + _GAP_IN_A_RUN and alone >= threshold
        score = max(in_text, min(alone, highest)) if is_in_a_run or alone >= _ALWAYS_RUDE else in_text
        if score < rising:
            continue
        follows, is_weak = place == last_place + 1, alone < threshold
        # A harmless word that only keeps the score up is spared, as "you" is after a swear word.
        if score >= threshold and not (follows and is_weak and last_score >= threshold):
            first, last = _widened(text, last_start if follows and is_weak else start, end, is_weak)
            while spans and first < spans[-1][1]:
                before = spans.pop()
                first, last, score = min(first, before[0]), max(last, before[1]), max(score, before[2])
            spans.append((first, last, score))
        last_place, last_start, last_score = place, start, score
    return [Match(text[start:end], start, end, score) for start, end, score in spans]


def _widened(text: str, start: int, end: int, is_weak: bool) -> tuple[int, int]:
    """To the whole of a disguised word. A full stop at which the score rose gives way to the word before it."""
    near = max(start - _REACH, 0)
    for found in _DISGUISED.finditer(text, near, end + _REACH):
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
