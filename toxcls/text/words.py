"""Splits a text into words, for comparing them loosely. Matching a list is the compiled matcher's job."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from toxcls.lazy import lazy_pattern

Span = tuple[int, int]

# Thai, Lao, Tibetan, Burmese, Ethiopic's word mark, Khmer, kana and Han.
_UNSPACED = lazy_pattern(
    "[\u0e00-\u109f\u1361\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff]"
)
_HAS_LETTER = re.compile(r"[^\W_]").search


class Word(NamedTuple):
    bare: str  # without case and accents
    start: int
    end: int


def words_of(text: str) -> list[Word]:
    found, start = [], 0
    for is_word, run in groupby(text, lambda char: unicodedata.category(char)[0] in "LMN"):
        word = "".join(run)
        if is_word:
            found.append(Word(bare(word), start, start + len(word)))
        start += len(word)
    return found


def segmented(text: str) -> list[Word]:
    """Also splits the runs of scripts that are written without spaces."""
    from icu4py.breakers import WordBreaker

    found = []
    for run in words_of(text):
        start, written = run.start, text[run.start : run.end]
        for part in [written] if written.isascii() else WordBreaker(written, "und"):
            found.append(Word(bare(part), start, start + len(part)))
            start += len(part)
    return found


def word_count(text: str) -> int:
    """What stands between spaces, or ICU's words where a script is written without them."""
    runs = text.split()
    if text.isascii() or not _UNSPACED.search(text):
        return len(runs)
    from icu4py.breakers import WordBreaker

    unspaced = [run.encode(errors="replace").decode() for run in filter(_UNSPACED.search, runs)]  # for ICU
    return len(runs) - len(unspaced) + sum(map(bool, map(_HAS_LETTER, WordBreaker(" ".join(unspaced), "und"))))


def bare(text: str) -> str:
    decomposed = unicodedata.normalize("NFKD", text.casefold())
    return "".join(char for char in decomposed if not unicodedata.combining(char))


def overlap(one: Span | None, other: Span | None) -> bool:
    return one is not None and other is not None and one[0] < other[1] and other[0] < one[1]


def without_spans(text: str, spans: Sequence[Span]) -> str:
    """Each span goes with the space before it, or with the one after it at the start of the text."""
    for start, end in sorted(spans, reverse=True):
        before, after = text[:start], text[end:]
        spaced = before.endswith(" ") and not after[:1].isalnum()
        text = before[: -1 if spaced else None] + (after if before else after.lstrip())
    return text


def places_of(phrase: str, words: Sequence[Word]) -> list[Span]:
    """Where `phrase` stands among a text's segmented words, whatever its letter case and accents."""
    parts = [word.bare for word in segmented(phrase)]
    return [
        (word.start, words[at + len(parts) - 1].end)
        for at, word in enumerate(words)
        if parts[:1] == [word.bare] and [each.bare for each in words[at : at + len(parts)]] == parts
    ]
