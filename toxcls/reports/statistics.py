"""Figures with 95% intervals."""

import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

RESAMPLES = 1000


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    def shown(self, form: str = ".3f") -> str:
        return f"{self.value:{form}} ({self.low:{form}} to {self.high:{form}})"


def bootstrap(statistic: Callable[[NDArray[Any]], ArrayLike], count: int) -> list[Estimate | None]:
    """`statistic` gets how often each row was drawn, and gives several figures; NaN for one that is undefined."""
    from scipy import stats

    def of_rows(rows: NDArray[np.int64]) -> NDArray[Any]:
        return np.asarray(statistic(np.bincount(rows, minlength=count)))

    # A figure may be undefined in some draws, which then do not count.
    with warnings.catch_warnings(action="ignore"):
        values = of_rows(np.arange(count))
        draws = values[:, None]
        if count > 1:
            options = {"n_resamples": RESAMPLES, "batch": 1, "vectorized": False, "method": "percentile"}
            draws = stats.bootstrap([np.arange(count)], of_rows, rng=0, **options).bootstrap_distribution
        intervals = np.nanpercentile(draws, [2.5, 97.5], axis=1).T.tolist()
    return [
        None if np.isnan(value) else Estimate(float(value), *ends)
        for value, ends in zip(values, intervals, strict=True)
    ]


def mean(values: ArrayLike) -> Estimate | None:
    array = np.asarray(values, float)
    return bootstrap(lambda drawn: [drawn @ array / len(array)], len(array))[0] if len(array) else None


def ratio(ours: ArrayLike, theirs: ArrayLike) -> Estimate | None:
    """Of two sums over the same rows."""
    top, bottom = np.asarray(ours, float), np.asarray(theirs, float)
    return bootstrap(lambda drawn: [drawn @ top / (drawn @ bottom or np.nan)], len(top))[0]


def share(hits: int, count: int) -> Estimate | None:
    """With Wilson's interval, which stays honest for a small group with no hit."""
    from scipy.stats import binomtest

    return Estimate(hits / count, *map(float, binomtest(hits, count).proportion_ci(method="wilson"))) if count else None
