"""Swaps words for those that LaBSE finds alike, mostly their translations, so a lesson serves other languages."""

import numpy as np
import torch

from training.classifier.lessons import FOREIGN

_COMMON, _NEAREST, _LEAST_LIKENESS = 15_000, 24, 0.7
_TEXTS, _WORDS = 0.3, 0.6  # the shares that are changed


def nearest(names, meanings, counts):
    """For each piece, those that may take its place. `meanings` are of the first pieces."""
    words = np.flatnonzero([name[0] == " " and name[1:].isalpha() for name in names[: len(meanings)]])
    vectors = torch.nn.functional.normalize(meanings[words])
    found = np.tile(np.arange(len(names), dtype=np.uint32)[:, None], _NEAREST)
    for part in np.array_split(np.argsort(-counts[words], kind="stable")[:_COMMON], 60):
        likeness, places = (each.numpy() for each in (vectors[part] @ vectors.T).topk(_NEAREST))
        found[words[part]] = np.where(likeness > _LEAST_LIKENESS, words[places], words[part, None])
    return found


def swapped(examples, others, seed):
    chance, texts, targets = np.random.default_rng([seed, 1]), list(examples.texts), examples.targets.copy()
    for at in np.flatnonzero((targets[:, FOREIGN] == 0) & (chance.random(len(texts)) < _TEXTS)):
        if len(own := texts[at]) > 3:
            drawn = others[own >> 2, chance.integers(_NEAREST, size=len(own))] * 4 + (own & 3)
            texts[at], targets[at, FOREIGN] = np.where(chance.random(len(own)) < _WORDS, drawn, own), np.nan
    return examples._replace(texts=texts, targets=targets)
