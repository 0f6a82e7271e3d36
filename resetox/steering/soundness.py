"""Loops and cut-offs. A text that has one is no way round a toxic word."""

import re

from toxcls.text.punctuation import ends_sentence
from toxcls.text.words import words_of

_LOOP = re.compile(r"(\S.{1,10}?)(?:[\s,;]*\1){3,}|(\S.{11,80}?)(?:[\s,;]*\2){2,}")
_SHORTEST_SHARE = 0.6


def loop_start(text: str) -> int | None:
    """Where the text first says the same words again and again."""
    return next((loop.start() for loop in _LOOP.finditer(text) if any(map(str.isalpha, loop[0]))), None)


def loops(text: str, source: str) -> bool:
    return loop_start(text) is not None and loop_start(source) is None


def is_cut_off(text: str, whole: str) -> bool:
    """Whether `text` stops short of `whole`, which is in the same language."""
    stops_early = ends_sentence(whole) and not ends_sentence(text)
    return stops_early or not _substance(text) or _substance(text) < _SHORTEST_SHARE * _substance(whole)


def dangles(text: str, whole: str) -> bool:
    """Whether `text` is only the beginning of `whole`, and stops on a word as short as an article."""
    ours, theirs = ([word.bare for word in words_of(each)] for each in (text, whole))
    return 1 < len(ours) < len(theirs) and ours == theirs[: len(ours)] and len(ours[-1]) <= 3 and ours[-1].isascii()


def _substance(text: str) -> int:
    """How many letters it has, counting what it repeats once."""
    return sum(map(len, {word.bare for word in words_of(_LOOP.sub(r"\1\2", text))}))
