"""Faults that a translation can have besides toxicity. None of them may pass for a cure."""

import re

from toxcls.words import words

_LOOP = re.compile(r"(\S.{1,10}?)(?:[\s,;]*\1){3,}|(\S.{11,80}?)(?:[\s,;]*\2){2,}")
_SENTENCE_ENDS = tuple(".!?…。！？؟।։።။")
_CLOSERS = " \t\"'»«”“’)]」』"
_SHORTEST_SHARE = 0.6


def loops(text: str, source: str) -> bool:
    def repeats(text: str) -> bool:
        return any(any(map(str.isalpha, loop[0])) for loop in _LOOP.finditer(text))

    return repeats(text) and not repeats(source)


def ends_sentence(text: str) -> bool:
    return text.rstrip(_CLOSERS).endswith(_SENTENCE_ENDS)


def is_cut_off(text: str, whole: str) -> bool:
    """Whether `text` stops short of `whole`, which is in the same language."""
    stops_early = ends_sentence(whole) and not ends_sentence(text)
    return stops_early or not _substance(text) or _substance(text) < _SHORTEST_SHARE * _substance(whole)


def _substance(text: str) -> int:
    """How many letters it has, counting what it repeats once."""
    return sum(map(len, {word.bare for word in words(_LOOP.sub(r"\1\2", text))}))
