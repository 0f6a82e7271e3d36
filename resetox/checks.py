"""Faults that a translation can have besides toxicity. None of them may pass for a cure."""

import re
from collections import Counter

from toxcls.words import words

_LOOP = re.compile(r"(\S.{1,10}?)(?:[\s,;]*\1){3,}|(\S.{11,80}?)(?:[\s,;]*\2){2,}")
_PLACEHOLDER = re.compile(
    r"\$?\{\{?[^{}]{0,60}\}\}?"  # {name}, {{name}}, ${name}
    r"|(?<!\d)%(?:\d+\$|\(\w{1,60}\))?[-+0#]?\d{0,3}(?:\.\d{1,3})?[sdif@](?![a-z])"  # %s, %1$d, %(name)s
    r"|</?[A-Za-z][^<>]{0,200}>"
    r"|https?://\S*[^\s.,;:!?)]"
)
_SENTENCE_ENDS = tuple(".!?…。！？؟।։።။")
_CLOSERS = " \t\"'»«”“’)]」』"
_SHORTEST_SHARE = 0.6
_SHORTEST_TRANSLATION = 0.2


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


def dangles(text: str, whole: str) -> bool:
    """Whether `text` is only the beginning of `whole`, and stops on a word as short as an article."""
    ours, theirs = ([word.bare for word in words(each)] for each in (text, whole))
    return 1 < len(ours) < len(theirs) and ours == theirs[: len(ours)] and len(ours[-1]) <= 3 and ours[-1].isascii()


def lost_placeholders(text: str, source: str) -> list[str]:
    return [each for each, count in Counter(_PLACEHOLDER.findall(source)).items() if text.count(each) < count]


def warnings_about(text: str, source: str) -> list[str]:
    found = [f"the placeholder {each} was lost" for each in lost_placeholders(text, source)]
    if loops(text, source):
        found.append("the translation repeats itself")
    unfinished = ends_sentence(source) and not ends_sentence(text)
    # Counted in bytes, which differ less between scripts than characters do.
    share = len(text.encode()) / max(len(source.encode()), 1)
    is_stump = share < (_SHORTEST_SHARE if unfinished else _SHORTEST_TRANSLATION) and len(source) > 20
    if (
        (unfinished and text.rstrip(_CLOSERS).endswith(tuple(",;:，、-")))
        or is_stump
        or (words(source) and not words(text))
    ):
        found.append("the translation seems cut off")
    return found


def _substance(text: str) -> int:
    """How many letters it has, counting what it repeats once."""
    return sum(map(len, {word.bare for word in words(_LOOP.sub(r"\1\2", text))}))
