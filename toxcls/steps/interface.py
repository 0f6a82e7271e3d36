"""The interface of a step scorer."""

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from toxcls._native import bits_at

Prompts = Sequence[ArrayLike] | NDArray[np.int64] | None  # or a tensor


class Steps(Protocol):
    """Scores next tokens. A state is an opaque integer, valid only for the `Steps` that made it."""

    def start(self, count: int, prompts: Prompts = None) -> NDArray[np.int64]:
        """States for `count` hypotheses. What lies wholly inside a row's prompt is never blamed."""

    def score(self, states: ArrayLike, candidates: ArrayLike) -> NDArray[np.float32]:
        """[B, M] scores of the text if it ended after each candidate token; -1 is skipped and scores 0."""

    def advance(self, states: ArrayLike, tokens: ArrayLike) -> NDArray[np.int64]:
        """The states after one more token each. The old ones stay valid."""


@runtime_checkable
class BanningSteps(Steps, Protocol):
    """What a word list adds: it knows every token that would make a match final."""

    def banned(self, states: ArrayLike) -> NDArray[np.bool_]:
        """[B, vocabulary]. It also has those that would put an invisible character, or half of any, after a match."""

    def banned_packed(self, states: ArrayLike, *, as_last: bool = False) -> NDArray[np.uint8]:
        """The same as bits: token i is `packed[row, i >> 3] >> (i & 7) & 1`.

        With `as_last`, also the tokens that would leave the text ending in a match.
        """


def makes_final(steps: BanningSteps, states: NDArray[np.int64], tokens: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Which of [B, M] candidates do so. A decoder that can go back need not fear half a character, as `banned` must."""
    if hasattr(steps, "makes_final"):
        return np.asarray(steps.makes_final(states, tokens))
    return bits_at(steps.banned_packed(states), tokens)
