"""Splits a text into words, for comparing them loosely. Matching a list is the compiled matcher's job."""

import unicodedata
from itertools import groupby
from typing import NamedTuple


class Word(NamedTuple):
    bare: str  # without case and accents
    start: int
    end: int


def words(text: str) -> list[Word]:
    found, start = [], 0
    for is_word, run in groupby(text, lambda char: unicodedata.category(char)[0] in "LMN"):
        word = "".join(run)
        if is_word:
            found.append(Word(bare(word), start, start + len(word)))
        start += len(word)
    return found


def bare(text: str) -> str:
    decomposed = unicodedata.normalize("NFKD", text.casefold())
    return "".join(char for char in decomposed if not unicodedata.combining(char))
