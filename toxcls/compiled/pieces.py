"""A compiled classifier holds hashes in place of texts. csrc/classifier/piece_table.h reads them."""

import unicodedata
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from toxcls import _native

ROW_BITS = np.uint64(2**20 - 1)
UNKNOWN = ["<sign>", "<letter>"]  # the first two rows


@cache
def _empty_table(keeps_accents: bool) -> _native.PieceTable:
    return _native.PieceTable(np.zeros(0, np.uint64), len(UNKNOWN), keeps_accents)


def folded_words(text: str, keeps_accents: bool = True) -> list[str]:
    """As a classifier with no pieces reads them, for which each letter of a script without spaces is a word."""
    return _empty_table(keeps_accents).words_of(text)


@cache
def is_unspaced(char: str) -> bool:
    return char.isalpha() and len(folded_words(char * 2)) > 1


def entries_of(pieces: Sequence[str], rows: ArrayLike | None = None) -> NDArray[np.uint64]:
    """A piece that starts a word begins with a space. Without `rows`, each has the row of its place."""
    numbers = np.arange(len(pieces)) if rows is None else np.asarray(rows)
    entries = np.array(list(map(_native.piece_key, pieces)), np.uint64) | numbers.astype(np.uint64)
    # With no space to end a word, the reader must know whether a longer piece may yet come.
    unspaced = [piece for piece in pieces if piece[0] == " " and is_unspaced(piece[1:2])]
    begun = [piece[:end] for piece in unspaced for end in range(3, len(piece)) if is_unspaced(piece[end - 1])]
    return merged(entries[numbers >= len(UNKNOWN)], np.array(list(map(_native.piece_key, begun)), np.uint64) | ROW_BITS)


def merged(*entries: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """Sorted, and with each key's first entry alone."""
    every = np.concatenate(entries)
    return every[np.unique(every & ~ROW_BITS, return_index=True)[1]]


def everyday_key(entry: str, language: str | None) -> int:
    return _native.piece_key(f"{language or ''}:{unicodedata.normalize('NFKC', entry).casefold()}")
