"""Chooses the student's pieces, and says what a pretrained model already knows of each."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from toxcls import _native
from toxcls.compiled.pieces import UNKNOWN, entries_of, folded_words, is_unspaced
from toxcls.steps.pieces import pieces_of
from toxcls.text.scripts import script_of
from toxcls.text.words import segmented

MOST_PIECES = 38_000  # so that the file stays under 8 MB
_MOST_FROM_THE_BASE = 30_000
_DIMENSIONS = 128
_LEAST_SHARE = 0.005  # of the corpus's words, for a script to be read or accents to count


class Vocabulary(NamedTuple):
    pieces: list[str]
    keeps_accents: bool
    features: Tensor


def table_of(pieces: Sequence[str], keeps_accents: bool) -> _native.PieceTable:
    return _native.PieceTable(entries_of(pieces), len(pieces), keeps_accents)


def whole_words(text: str, keeps_accents: bool = True) -> list[str]:
    """Folded. Where a script has no spaces, a dictionary finds them."""
    words = folded_words(text, keeps_accents)
    if text.isascii() or not any(is_unspaced(word[0]) for word in words):
        return words
    found = (as_one_word(text[start:end], keeps_accents) for _, start, end in segmented(text))
    return [*words, *(word for word in found if len(word) > 1 and is_unspaced(word[0]))]


def as_one_word(text: str, keeps_accents: bool = True) -> str:
    """Folded, or empty if no piece can spell it."""
    words = folded_words(text, keeps_accents)
    return "".join(words) if len(words) == 1 or all(is_unspaced(word[0]) for word in words) else ""


def joins(char: str) -> bool:
    """Whether it can stand inside a word that spaces delimit."""
    return len(folded_words("a" + char)) == 1


def choose_vocabulary(texts: Sequence[str], scores: NDArray[np.float32], tokenizer: Any, vectors: Tensor) -> Vocabulary:
    """The base's pieces, and then the whole words that it lacks. A word counts more in a toxic text."""
    counts = Counter(word for text in texts for word in folded_words(text))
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
        for word in sorted(set(whole_words(text, keeps_accents))):
            worth[word] += 0.1 + score
            seen[word] += 1

    known = {piece: ids for piece, ids in pieces_of_base(tokenizer, keeps_accents).items() if is_read(piece)}
    every = [*UNKNOWN, *known]
    used = {every[number] for number in set(table_of(every, keeps_accents).pieces_of(" ".join(worth)) >> 2)}
    chosen = sorted(known, key=lambda piece: piece not in used)[:_MOST_FROM_THE_BASE]  # a base lists the common first
    letters = Counter(char for word in worth for char in word if is_read(char))
    extra = [space + char for char, _ in letters.most_common(2000) for space in ([" ", ""] if joins(char) else " ")]
    extra += [f" {word}" for word in sorted(worth, key=worth.__getitem__, reverse=True) if seen[word] > 1]
    pieces = list(dict.fromkeys([*chosen, *filter(is_read, extra)]))[: MOST_PIECES - len(UNKNOWN)]

    spelt = [unicodedata.normalize("NFC", piece) for piece in pieces]
    parts = tokenizer([text.encode(errors="replace").decode() for text in spelt], add_special_tokens=False).input_ids
    found = [vectors[known.get(piece) or ids or [0]].mean(0) for piece, ids in zip(pieces, parts, strict=True)]
    features = torch.cat([torch.zeros(len(UNKNOWN), _DIMENSIONS), principal_parts(torch.stack(found), _DIMENSIONS)])
    return Vocabulary([*UNKNOWN, *pieces], keeps_accents, features)


def _has_accents(word: str) -> bool:
    return not word.isascii() and any("\u0300" <= char < "\u0370" for char in word)


def pieces_of_base(tokenizer: Any, keeps_accents: bool) -> dict[str, list[int]]:
    """Each as the classifier folds it, with the tokens that fold to it."""
    found = defaultdict(list)
    for token, written in enumerate(pieces_of(tokenizer).texts):
        text = written.decode(errors="replace")
        if (word := as_one_word(text, keeps_accents)) and "\ufffd" not in text:
            found[" " * (text[0].isspace() or not joins(word[0])) + word].append(token)
    return found


def principal_parts(vectors: Tensor, dimensions: int) -> Tensor:
    centred = nn.functional.normalize(vectors - vectors.mean(0))
    sample = centred[:: max(len(centred) // 50_000, 1)]
    parts: Tensor = centred @ torch.linalg.eigh(sample.T @ sample).eigenvectors.flip(1)[:, :dimensions]
    return nn.functional.pad(parts / parts.std().clamp(min=1e-9), (0, dimensions - parts.shape[1]))
