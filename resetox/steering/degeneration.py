"""Loops and cut-offs. A text that has one is no way round a toxic word."""

from toxcls.text.punctuation import ends_sentence
from toxcls.text.repeats import has_loop
from toxcls.text.words import segmented, words_of

_SHORTEST_SHARE = 0.6


def loops(text: str, source: str) -> bool:
    return has_loop(text) and not has_loop(source)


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
    return sum(map(len, {word.bare for word in segmented(text)}))
