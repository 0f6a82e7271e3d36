"""The compiled classifier in plain Python and numpy, written from docs/architecture.md, and small ones to test with."""

import re
import unicodedata

import numpy as np

from toxcls.compiled.scorer import CompiledScorer
from toxcls.compiled.stored import CompiledModel, Description

PIECES = [
    "<sign>",
    "<letter>",
    " frak",
    " fr",
    "ak",
    "a",
    " a",
    "k",
    " f",
    "r",
    "tur",
    " big",
    " ,",
    " .",
    " д",
    "ур",
    "e",
]
PIECES += ["e\u0301", " 笨", "aa", " street", " 7"]


def words(text, keeps_accents):
    folded = unicodedata.normalize("NFKD", text).casefold().replace("\u200b", "")
    found, is_open, joins = [], False, False
    for char in folded:
        is_letter = char.isalnum() and char != "笨"
        if char == "\u0301":
            if is_open and keeps_accents and len(found[-1]) < 24:
                found[-1] += char
        elif char.isspace():
            is_open = False
        elif is_letter and is_open and joins and found[-1].endswith(char * 2):
            pass
        elif is_letter and is_open and joins and len(found[-1]) < 24:
            found[-1] += char
        else:
            found.append(char)
            is_open, joins = True, is_letter
    return found


def pieces(word, known):
    rest, found = " " + word, []
    while rest.strip():
        fitting = [piece for piece in known[2:] if rest.startswith(piece)]
        best = max(fitting, key=len, default=re.match(" ?.", rest, re.S)[0])
        found.append(known.index(best) if fitting else int(best[-1].isalnum()))
        rest = rest[len(best) :]
    return found


def chances_by_word(model, text):
    """[words, outputs]."""
    weights, bias = model.recurrent.astype(np.int64), model.bias.astype(np.int64)
    memory, sums, found = np.zeros(64, np.int64), bias, []
    for word in words(text, model.description.keeps_accents):
        for piece in pieces(word, model.description.pieces):
            row = model.rows[piece].astype(np.int64) * 128
            reset, update = np.split((row[:128] + sums[:128]).clip(0, 8192), 2)
            fresh = (row[128:] + (reset // 8) * sums[128:192] // 1024).clip(0, 8128)
            memory = memory + update * (fresh - memory) // 8192
            sums = (memory + 32) // 64 @ weights + bias
        found.append(1 / (1 + np.exp(-sums[192:] / 1024)))
    return np.array(found).reshape(-1, 16)


def untrained(seed, keeps_accents=False, largest=30):
    random = np.random.default_rng(seed)
    recurrent = random.integers(-largest, largest, (64, 208)).astype(np.int8)
    recurrent[:, 192:] //= 4
    rows = random.integers(-128, 128, (len(PIECES), 192)).astype(np.int8)
    labels = {"toxicity": 0} | {f"label{output}": output for output in range(1, 16)}
    description = Description(PIECES, keeps_accents, labels, [], "labels")
    bias = random.integers(-largest * 100, largest * 100, 208).astype(np.int32)
    return CompiledModel(description, rows, recurrent, bias, np.zeros((0, 3), np.float32))


def by_words(chances, *languages):
    """A scorer that gives each of these whole words about its chance, and any other piece about 0."""
    known = ["<sign>", "<letter>", *(f" {word}" for word in chances)]
    rows, recurrent, bias = np.zeros((len(known), 192), np.int8), np.zeros((64, 208), np.int8), np.zeros(208, np.int32)
    rows[:, 64:128], recurrent[0, 192], bias[192] = 64, 127, -8 * 1024
    rows[2:, 128] = [round((np.log(each / (1 - each)) + 8) * 1024 / 127 / 2) for each in chances.values()]
    description = Description(known, False, {"toxicity": 0}, list(languages), "labels")
    return CompiledScorer("made up", CompiledModel(description, rows, recurrent, bias, np.zeros((0, 3), np.float32)))
