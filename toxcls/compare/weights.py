"""The judge's fitted numbers, which training/fit_judge.py writes to lists/judge.json.

They hold for one encoder. With any other, only a word's similarity out of context counts.
"""

import json
from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from toxcls.compare.severity import SeverityChances
from toxcls.compare.signals import Measured, Signals
from toxcls.text.languages import BUNDLED
from toxcls.text.severity import PLAIN

_SAME_MEANING, _STEEPNESS = 0.76, 25  # unrelated words that are spelt alike come close to this


class TranslatorSignals(NamedTuple):
    """What the model that wrote a match can tell of it."""

    log_probability: float  # of its tokens together
    attention: float  # the share that it gave to the match's partner as it wrote them


class Weights:
    def __init__(self, numbers: Mapping[str, Any]) -> None:
        """Each part is a logistic model, as [matrix, bias]."""
        self.encoder = numbers["encoder"]
        self._parts = {name: tuple(map(np.array, part)) for name, part in numbers["parts"].items()}

    def inputs(self, measured: Measured) -> list[float]:
        """The signals, and by how much the match is less likely than its partner to be a plain word."""
        theirs, ours = (self.severity(vector).chances[PLAIN] for vector in measured.vectors)
        return [*measured.signals, max(theirs - ours, 0)]

    def log_odds(self, measured: Measured, own: TranslatorSignals | None = None) -> float:
        """That a match is faithful."""
        odds = self._through("signals", self.inputs(measured))[0]
        return float(self._through("translator", [odds, *own])[0] if own else odds)

    def severity(self, vector: NDArray[np.float32]) -> SeverityChances:
        chances = np.exp(self._through("severity", vector))
        return SeverityChances(chances / chances.sum())

    def _through(self, part: str, inputs: ArrayLike) -> NDArray[np.float64]:
        matrix, bias = self._parts[part]
        return np.asarray(np.asarray(inputs, np.float64) @ matrix + bias)


@cache
def shipped_weights() -> Weights:
    return Weights(json.loads((BUNDLED / "judge.json").read_bytes()))


def unfitted_log_odds(signals: Signals) -> float:
    return _STEEPNESS * (signals.alone - _SAME_MEANING)
