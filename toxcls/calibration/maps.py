"""A rising map from our scores to another scale, and how it is fitted."""

from bisect import bisect_right
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

_KNOTS = 60  # evenly through the scores, and as many again toward the top, where thresholds lie


class ScoreMap(NamedTuple):
    """Straight lines through the points (ours[i], theirs[i]). `ours` runs from 0 to 1."""

    ours: list[float]
    theirs: list[float]

    def __call__(self, score: float) -> float:
        at = min(bisect_right(self.ours, score), len(self.ours) - 1)
        share = (score - self.ours[at - 1]) / (self.ours[at] - self.ours[at - 1])
        return min(self.theirs[at - 1] + share * (self.theirs[at] - self.theirs[at - 1]), self.theirs[at])

    def of_all(self, scores: ArrayLike) -> NDArray[np.float32]:
        return np.asarray(np.interp(np.asarray(scores), self.ours, self.theirs), np.float32)

    def least_reaching(self, threshold: float) -> float | None:
        """None if every score reaches it, or none does."""
        if not self(0) < threshold <= self(1):
            return None
        low, high = 0.0, 1.0
        while low < (middle := (low + high) / 2) < high:
            low, high = (low, middle) if self(middle) >= threshold else (middle, high)
        return high

    def is_sound(self) -> bool:
        ours, theirs = np.array(self, float)
        rises = (np.diff(ours) > 0).all() and (np.diff(theirs) >= 0).all()
        return bool(rises and ours[0] == 0 <= theirs[0] and ours[-1] == 1 >= theirs[-1])


UNCHANGED = ScoreMap([0.0, 1.0], [0.0, 1.0])


def fit_map(ours: ArrayLike, theirs: ArrayLike) -> ScoreMap:
    """To labels of 0 and 1, it gives the chance of a 1. To scores, it keeps how many texts lie above each threshold.

    A regression on scores would not: it draws every score toward the mean, so that few reach a high threshold.
    """
    own, old = np.asarray(ours, float), np.asarray(theirs, float)
    if np.isin(old, (0, 1)).all():
        from sklearn.isotonic import IsotonicRegression

        old = IsotonicRegression().fit_transform(own, old)
    own, old = np.sort(own), np.sort(old)
    # Ties become one point, so that texts keep their order and a threshold has one meaning.
    old = _mean_among_ties(own, old)
    own = _mean_among_ties(old, own)
    from_the_top = np.r_[np.linspace(1, len(own), _KNOTS), np.geomspace(1, len(own), _KNOTS)]
    places = np.unique(len(own) - from_the_top.round().astype(int)).tolist()
    points = {0.0: 0.0, 1.0: 1.0} | {_rounded(own[at]): _rounded(old[at]) for at in places}
    return ScoreMap(sorted(points), [points[each] for each in sorted(points)])


def _mean_among_ties(keys: NDArray[np.float64], values: NDArray[np.float64]) -> NDArray[np.float64]:
    _, groups, sizes = np.unique(keys, return_inverse=True, return_counts=True)
    return np.asarray(np.bincount(groups, values) / sizes)[groups]


def _rounded(score: float) -> float:
    return float(f"{score:.6g}")
