"""The judge's fitted numbers, which training/fit_judge.py writes to lists/judge.json. They hold for LaBSE alone."""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from toxcls.compare.severity import SeverityChances
from toxcls.text.languages import BUNDLED

_MOST_CERTAIN = 0.999


class Traits(NamedTuple):
    """What linear probes read from a text's vector, as log-odds. They mean the same in every language."""

    toxic: float
    hostile: float  # the direction in which a harmless sentence's abusive twin lies
    negated: float
    of_speaker: float
    of_listener: float


class Trees:
    """Boosted trees, each of them full and stored level by level."""

    def __init__(self, features: ArrayLike, thresholds: ArrayLike, leaves: ArrayLike) -> None:
        self._features, self._thresholds, self._leaves = map(np.array, (features, thresholds, leaves))

    def chances(self, rows: Sequence[Sequence[float]]) -> list[float]:
        if not rows:
            return []
        inputs, (count, forks) = np.array(rows), self._features.shape
        trees, nodes = np.arange(count), np.zeros((len(rows), count), np.int64)
        for _ in range(forks.bit_length()):
            asked = np.take_along_axis(inputs, self._features[trees, nodes], axis=1)
            nodes = 2 * nodes + 1 + (asked > self._thresholds[trees, nodes])
        chances = 1 / (1 + np.exp(-self._leaves[trees, nodes - forks].sum(axis=1)))
        return list(chances.clip(1 - _MOST_CERTAIN, _MOST_CERTAIN).tolist())


class Weights:
    """`gate`, `sentence` and `word` each give the chance that toxicity was invented."""

    def __init__(self, numbers: Mapping[str, Any]) -> None:
        self.encoder = numbers["encoder"]
        self._probes = {name: tuple(map(np.array, layer)) for name, layer in numbers["probes"].items()}
        self.gate, self.sentence, self.word = (Trees(**numbers[name]) for name in ("gate", "sentence", "word"))

    def traits(self, vector: NDArray[np.float32]) -> Traits:
        return Traits(*self._probed("traits", vector).tolist())

    def severity(self, vector: NDArray[np.float32]) -> SeverityChances:
        chances = np.exp(self._probed("severity", vector))
        return SeverityChances(chances / chances.sum())

    def _probed(self, name: str, vector: NDArray[np.float32]) -> NDArray[np.float64]:
        matrix, bias = self._probes[name]
        return np.asarray(vector @ matrix + bias)


@cache
def shipped_weights() -> Weights:
    return Weights(json.loads((BUNDLED / "judge.json").read_bytes()))
