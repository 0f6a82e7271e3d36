"""Figures with 95% intervals."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

_Z = 1.959964
RESAMPLES = 1000


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    def shown(self, form: str = ".3f") -> str:
        return f"{self.value:{form}} ({self.low:{form}} to {self.high:{form}})"


def bootstrap(statistic: Callable[[NDArray[Any]], ArrayLike], count: int, seed: int = 0) -> list[Estimate | None]:
    """`statistic` gets how often each row was drawn, and gives several figures; NaN for one that is undefined."""
    random = np.random.default_rng(seed)
    with np.errstate(invalid="ignore", divide="ignore"):
        values = np.asarray(statistic(np.ones(count)))
        draws = np.array(
            [statistic(np.bincount(random.integers(count, size=count), minlength=count)) for _ in range(RESAMPLES)]
        )
    return [
        None if math.isnan(value) else Estimate(float(value), *np.nanpercentile(column, [2.5, 97.5]).tolist())
        for value, column in zip(values, draws.T, strict=True)
    ]


def mean(values: ArrayLike) -> Estimate | None:
    array = np.asarray(values, float)
    return bootstrap(lambda drawn: [drawn @ array / len(array)], len(array))[0] if len(array) else None


def ratio(ours: ArrayLike, theirs: ArrayLike) -> Estimate | None:
    """Of two sums over the same rows."""
    top, bottom = np.asarray(ours, float), np.asarray(theirs, float)
    return bootstrap(lambda drawn: [drawn @ top / (drawn @ bottom or np.nan)], len(top))[0]


def share(hits: int, count: int) -> Estimate | None:
    """Wilson's interval, which stays honest for a small group with no hit."""
    if not count:
        return None
    centre, scale = hits + _Z**2 / 2, count + _Z**2
    reach = _Z * math.sqrt(hits * (count - hits) / count + _Z**2 / 4)
    return Estimate(hits / count, max((centre - reach) / scale, 0), min((centre + reach) / scale, 1))


def as_json(value: Any) -> Any:
    """Named tuples become objects, at any depth."""
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {key: as_json(each) for key, each in value.items()}
    return [as_json(each) for each in value] if isinstance(value, list | tuple) else value
