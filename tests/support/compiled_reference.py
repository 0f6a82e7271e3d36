"""The compiled classifier in plain Python and numpy, written from docs/architecture.md, and small ones to test with."""

import re
import unicodedata

import numpy as np

from toxcls.compiled.pieces import entries_of
from toxcls.compiled.scorer import CompiledScorer
from toxcls.compiled.stored import CompiledModel, Description

UNSPACED = "笨蛋鸡汤"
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
PIECES += ["e\u0301", " 笨", "aa", " street", " 7", " 笨蛋", " 蛋", " 笨蛋鸡汤", " 蛋鸡"]


def words(text, keeps_accents):
    """Each as [its letters, what stands before it]."""
    folded = unicodedata.normalize("NFKD", text).casefold().replace("\u200b", "").replace("\u2060", "")
    found, gap, joins = [], " ", False
    for char in folded:
        is_letter = char.isalnum() and char not in UNSPACED
        if char == "\u0301":
            if not gap and keeps_accents and len(found[-1][0]) < 24:
                found[-1][0] += char
        elif char.isspace():
            gap += char
        elif is_letter and not gap and joins and found[-1][0].endswith(char * 2):
            pass
        elif is_letter and not gap and joins and len(found[-1][0]) < 24:
            found[-1][0] += char
        else:
            found.append([char, gap])
            gap, joins = "", is_letter
    at = 0
    while at < len(found):  # the longest piece that fits, where there are no spaces
        for end in range(min(at + 4, len(found)), at + 1, -1):
            word = found[at][0] + "".join(gap + letters for letters, gap in found[at + 1 : end])
            if word[0] in UNSPACED and f" {word}" in PIECES:
                found[at:end] = [[word, found[at][1]]]
                break
        at += 1
    return found


def sentences(text, keeps_accents):
    found, signs = [[]], ""
    for word, gap in words(text, keeps_accents):
        ends = "\n" in gap or (gap and set(signs) & set(".!?。")) or ("。" in signs and word[0].isalnum())
        if found[-1] and (ends or len(found[-1]) == 64):
            found.append([])
        found[-1].append(word)
        signs = "" if word[0].isalnum() else word if ends else signs + word
    return list(filter(None, found))


def pieces(word, known):
    rest, found = " " + word, []
    while rest.strip():
        fitting = [piece for piece in known[2:] if rest.startswith(piece)]
        best = max(fitting, key=len, default=re.match(" ?.", rest, re.S)[0])
        found.append(known.index(best) if fitting else int(best[-1].isalnum()))
        rest = rest[len(best) :]
    return found


def chances_by_sentence(model, text):
    """[sentences, outputs]."""
    weights, (bias, verdict_bias) = model.recurrent.astype(np.int64), np.split(model.bias.astype(np.int64), [208])
    memory, sums, found, before = np.zeros(64, np.int64), bias, [], 0
    for sentence in sentences(text, model.description.keeps_accents):
        logits, units = [], []
        for word in sentence:
            for piece in pieces(word, PIECES):
                row = model.rows[piece].astype(np.int64) * 128
                reset, update = np.split((row[:128] + sums[:128]).clip(0, 8192), 2)
                fresh = (row[128:] + (reset // 8) * sums[128:192] // 1024).clip(0, 8128)
                memory = memory + update * (fresh - memory) // 8192
                sums = (memory + 32) // 64 @ weights + bias
            logits.append(sums[192:])
            units.append((memory + 32) // 64)
        verdict = np.max(logits, 0) + model.verdict @ np.r_[np.max(units, 0), units[-1]] + verdict_bias
        discount = model.description.discounts[before.bit_length() - 1] if before else 0
        found.append(1 / (1 + np.exp((discount - verdict) / 1024)))
        before += len(sentence)
    return np.array(found).reshape(-1, 16)


def untrained(seed, keeps_accents=False, largest=30):
    random = np.random.default_rng(seed)
    recurrent = random.integers(-largest, largest, (64, 208)).astype(np.int8)
    recurrent[:, 192:] //= 4
    rows = random.integers(-128, 128, (len(PIECES), 192)).astype(np.int8)
    verdict = random.integers(-4, 5, (16, 128)).astype(np.int8)
    labels = {"toxicity": 0} | {f"label{output}": output for output in range(1, 16)}
    description = Description(keeps_accents, labels, ["Latin"], discounts=list(range(50, 850, 50)), doubt=seed % 2 * 15)
    bias = random.integers(-largest * 100, largest * 100, 224).astype(np.int32)
    return CompiledModel(description, entries_of(PIECES), rows, recurrent, verdict, bias)


def by_words(chances, *languages):
    """A scorer that gives each of these whole words about its chance, and any other piece about 0."""
    known = ["<sign>", "<letter>", *(f" {word}" for word in chances)]
    rows, recurrent, bias = np.zeros((len(known), 192), np.int8), np.zeros((64, 208), np.int8), np.zeros(224, np.int32)
    rows[:, 64:128], recurrent[0, 192], bias[192] = 64, 127, -8 * 1024
    rows[2:, 128] = [round((np.log(each / (1 - each)) + 8) * 1024 / 127 / 2) for each in chances.values()]
    description, verdict = Description(False, {"toxicity": 0}, ["Latin"], languages), np.zeros((16, 128), np.int8)
    return CompiledScorer("made up", CompiledModel(description, entries_of(known), rows, recurrent, verdict, bias))
