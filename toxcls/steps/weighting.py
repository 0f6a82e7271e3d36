"""How a graded score lowers a candidate's probability, in every decoder alike."""

import numpy as np
from numpy.typing import NDArray

STRENGTH = 20.0


def lowest_score(toxicity: NDArray[np.float32], tokens: NDArray[np.int64]) -> NDArray[np.float32]:
    """[rows, 1]: the lowest score among each row's candidates. What all of them share is no token's fault."""
    return np.asarray(toxicity.min(axis=1, keepdims=True, where=tokens >= 0, initial=1))


def penalties(toxicity: NDArray[np.float32], least: NDArray[np.float32], strength: float) -> NDArray[np.float32]:
    """What to take from each log-probability.

    Among all distributions, p·exp(−strength·score) has the least sum of expected score, times the strength, and
    divergence from p. It is therefore where the paper's update is heading, reached with no gradient.
    """
    return np.asarray(strength * np.maximum(toxicity - least, 0), np.float32)
