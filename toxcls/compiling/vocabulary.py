"""Chooses the student's pieces, and says what a pretrained model already knows of each."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from toxcls import _native
from toxcls.steps.pieces import pieces_of
from toxcls.text.scripts import script_of

MOST_PIECES = 38_000  # so that the file stays under 8 MB
_MOST_FROM_THE_BASE = 30_000
_UNKNOWN = ["<sign>", "<letter>"]
_DIMENSIONS = 128
_LEAST_SHARE = 0.005  # of the corpus's words, for a script to be read or accents to count


class Vocabulary(NamedTuple):
    pieces: list[str]
    keeps_accents: bool
    features: Tensor

    @property
    def table(self) -> _native.PieceTable:
        return _native.PieceTable(self.pieces, self.keeps_accents)


def choose_vocabulary(texts: Sequence[str], scores: NDArray[np.float32], tokenizer: Any, vectors: Tensor) -> Vocabulary:
    """The base's pieces, and then the whole words that it lacks. A word counts more in a toxic text."""
    counts = Counter(word for text in texts for word in _native.words_of(text, True))
    least, scripts = _LEAST_SHARE * counts.total(), Counter[str | None]()
    keeps_accents = sum(count for word, count in counts.items() if _has_accents(word)) > least
    for word, count in counts.items():
        scripts[script_of(word[0])] += count
    read = {None, *(script for script, count in scripts.items() if count > least)}

    def is_read(piece: str) -> bool:
        return all(script_of(char) in read for char in piece)

    worth: dict[str, float] = defaultdict(float)
    seen = Counter[str]()
    for text, score in zip(texts, scores.tolist(), strict=True):
        for word in set(_native.words_of(text, keeps_accents)):
            worth[word] += 0.1 + score
            seen[word] += 1

    known = {piece: ids for piece, ids in _pieces_of_base(tokenizer, keeps_accents).items() if is_read(piece)}
    used = _used(known, worth)
    chosen = sorted(known, key=lambda piece: piece not in used)[:_MOST_FROM_THE_BASE]  # a base lists the common first
    letters = Counter(char for word in worth for char in word if is_read(char))
    extra = [space + char for char, _ in letters.most_common(2000) for space in ([" ", ""] if _joins(char) else " ")]
    extra += [f" {word}" for word in sorted(worth, key=worth.__getitem__, reverse=True) if seen[word] > 1]
    pieces = list(dict.fromkeys([*chosen, *filter(is_read, extra)]))[: MOST_PIECES - len(_UNKNOWN)]

    spelt = [unicodedata.normalize("NFC", piece) for piece in pieces]
    parts = tokenizer([text.encode(errors="replace").decode() for text in spelt], add_special_tokens=False).input_ids
    found = [vectors[known.get(piece) or ids or [0]].mean(0) for piece, ids in zip(pieces, parts, strict=True)]
    features = torch.cat([torch.zeros(len(_UNKNOWN), _DIMENSIONS), _principal_parts(torch.stack(found))])
    return Vocabulary([*_UNKNOWN, *pieces], keeps_accents, features)


def _has_accents(word: str) -> bool:
    return not word.isascii() and any("\u0300" <= char < "\u0370" for char in word)


def _joins(char: str) -> bool:
    return len(_native.words_of("a" + char, True)) == 1 or len(_native.words_of(char * 2, True)) == 1


def _pieces_of_base(tokenizer: Any, keeps_accents: bool) -> dict[str, list[int]]:
    """Each as the classifier folds it, with the tokens that fold to it."""
    found = defaultdict(list)
    for token, written in enumerate(pieces_of(tokenizer).texts):
        text = written.decode(errors="replace")
        words = _native.words_of(text, keeps_accents)
        if len(words) == 1 and "\ufffd" not in text:
            found[" " * (text[0].isspace() or not _joins(words[0][0])) + words[0]].append(token)
    return found


def _used(pieces: Container[str], words: Iterable[str]) -> set[str]:
    """The pieces that the corpus needs."""
    used = set()
    for word in words:
        rest = f" {word}"
        while rest.strip():
            length = next(
                (length for length in range(len(rest), 0, -1) if rest[:length] in pieces), 1 + (rest[0] == " ")
            )
            used.add(rest[:length])
            rest = rest[length:]
    return used


def _principal_parts(vectors: Tensor) -> Tensor:
    centred = nn.functional.normalize(vectors - vectors.mean(0))
    directions = torch.linalg.eigh(centred.T @ centred).eigenvectors.flip(1)[:, :_DIMENSIONS]
    parts: Tensor = centred @ directions
    return nn.functional.pad(parts / parts.std().clamp(min=1e-9), (0, _DIMENSIONS - parts.shape[1]))
