"""The judge's fitted numbers, which training/fit_judge.py writes to lists/judge.json. They hold for LaBSE alone."""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from toxcls.compare.severity import SeverityChances
from toxcls.text.languages import BUNDLED

if TYPE_CHECKING:
    from toxcls.neural.sentence_encoder import Encoded

_MOST_CERTAIN = 6.9  # log-odds of 0.999


class Traits(NamedTuple):
    """What a small network reads from an encoded text, as log-odds. They mean the same in every language."""

    toxic: float
    hostile: float  # only its rise means anything: from a harmless sentence to its abusive twin
    negated: float
    of_speaker: float
    of_listener: float


class Network:
    """Dense layers, each a matrix and a bias, with ReLU between them."""

    def __init__(self, layers: Sequence[Sequence[ArrayLike]]) -> None:
        self._layers = [(np.array(matrix), np.array(bias)) for matrix, bias in layers]

    def __call__(self, inputs: ArrayLike) -> NDArray[np.float64]:
        values = np.asarray(inputs, np.float64)
        for at, (matrix, bias) in enumerate(self._layers):
            values = (np.maximum(values, 0) if at else values) @ matrix + bias
        return values

    def chances(self, rows: Sequence[Sequence[float]]) -> list[float]:
        log_odds = self(rows)[:, 0].clip(-_MOST_CERTAIN, _MOST_CERTAIN) if rows else np.zeros(0)
        return list((1 / (1 + np.exp(-log_odds))).tolist())


class Weights:
    """`gate`, `sentence` and `word` each give the chance that toxicity was invented."""

    def __init__(self, numbers: Mapping[str, Any]) -> None:
        self.encoder, names = numbers["encoder"], ("gate", "sentence", "word", "traits", "severity")
        self.gate, self.sentence, self.word, self._traits, self._severity = (Network(numbers[each]) for each in names)

    def traits(self, text: "Encoded") -> Traits:
        return Traits(*self._traits(views_of(text)).tolist())

    def severity(self, vector: NDArray[np.float32]) -> SeverityChances:
        chances = np.exp(self._severity(vector))
        return SeverityChances(chances / chances.sum())


def views_of(text: "Encoded") -> NDArray[np.float32]:
    """Its vector is made to find a translation, and loses much of the tone that its tokens still have."""
    tokens = text.states.sum(axis=0)
    return np.concatenate([text.vector, tokens / max(np.linalg.norm(tokens), 1e-9)])


@cache
def shipped_weights() -> Weights:
    return Weights(json.loads((BUNDLED / "judge.json").read_bytes()))
