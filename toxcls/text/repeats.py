"""Tells when a text goes round in a loop: a whole one, or word by word one that is being written."""

import re
from collections.abc import Sequence

from toxcls.text.words import Word, segmented

_LONG_RUN = 8  # words; a text does not say so many twice
_SHORT_RUN = 3  # it may say so many twice, but not in a row, and not three times
_LONGEST_ROUND = 20
_STUTTER = re.compile(r"([^\d ]\D{0,5}?)\1{4,}\Z")


def has_loop(text: str) -> bool:
    """A finished text may repeat itself with reason, so only three rounds in a row count, or four of one word."""
    said = _said(segmented(text))
    return any(stutter_at_end(word.bare) is not None for word in said) or any(
        length >= max(2 * distance, _SHORT_RUN)
        for end in range(len(said) + 1)
        for distance, length in _echoes(said[max(end - 3 * _LONGEST_ROUND, 0) : end]).items()
    )


def stutter_at_end(text: str) -> int | None:
    """Where it starts, if the text ends in the same few letters or signs again and again."""
    found = _STUTTER.search(text, max(len(text) - 30, 0))
    return found.start() if found else None


def loop_at_end(words: Sequence[Word]) -> int | None:
    """If the last word closes a loop, where its last round starts, or all of it if a round is a word or two."""
    said = _said(words)
    echoes = _echoes(said) if said and said[-1] is words[-1] else {}
    for distance, length in echoes.items():
        if distance < _SHORT_RUN and length >= 2 * distance:
            return said[-3 * distance].start
        if distance >= _SHORT_RUN and length >= min(distance, _LONG_RUN):
            return said[-min(length, distance)].start
    runs = sorted(length for length in echoes.values() if length >= _SHORT_RUN)
    return said[-runs[-2]].start if len(runs) > 1 else None


def echo_at_end(words: Sequence[Word]) -> int | None:
    """Where the last words start that could yet be part of a loop."""
    said = _said(words)
    length = max(_echoes(said).values(), default=0) + _SHORT_RUN - 1
    return said[-length:][0].start if said else None


def _said(words: Sequence[Word]) -> list[Word]:
    """Numbers are left out, as a list that numbers the same line again and again is a loop too."""
    return [word for word in words if not word.bare.isdigit()]


def _echoes(words: Sequence[Word]) -> dict[int, int]:
    """For each distance, how many of the last words were also said that many words earlier."""
    found = {}
    for distance in range(1, len(words)):
        length = 0
        while length < len(words) - distance and words[-1 - length].bare == words[-1 - length - distance].bare:
            length += 1
        if length:
            found[distance] = length
    return found
