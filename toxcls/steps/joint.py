"""Several step scorers at once. The highest score wins."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from toxcls.steps.interface import Prompts, Steps
from toxcls.steps.states import StateTable


class StackedSteps:
    """As `Steps`, but its states are [B, parts]: a column for each part."""

    def __init__(self, parts: Sequence[Steps]) -> None:
        self.parts = parts

    def start(self, count: int, prompts: Prompts = None) -> NDArray[np.int64]:
        return np.array([part.start(count, prompts) for part in self.parts]).T

    def advance(self, states: NDArray[np.int64], tokens: ArrayLike) -> NDArray[np.int64]:
        if len(self.parts) == 1:  # a word list's own step takes less time than building the array would
            return self.parts[0].advance(states.ravel(), tokens)[:, None]
        return np.array([part.advance(states[:, at], tokens) for at, part in enumerate(self.parts)]).T

    def score(self, states: NDArray[np.int64], candidates: ArrayLike) -> NDArray[np.float32]:
        return np.asarray(np.max([part.score(states[:, at], candidates) for at, part in enumerate(self.parts)], axis=0))


class JointSteps:
    """The same behind the interface of `Steps`: a state stands for one state of each part."""

    def __init__(self, parts: Sequence[Steps]) -> None:
        self._steps = StackedSteps(parts)
        self._table: StateTable[list[int]] = StateTable()

    def start(self, count: int, prompts: Prompts = None) -> NDArray[np.int64]:
        return self._table.add(self._steps.start(count, prompts).tolist())

    def advance(self, states: ArrayLike, tokens: ArrayLike) -> NDArray[np.int64]:
        return self._table.add(self._steps.advance(self._columns(states), tokens).tolist())

    def score(self, states: ArrayLike, candidates: ArrayLike) -> NDArray[np.float32]:
        return self._steps.score(self._columns(states), candidates)

    def _columns(self, states: ArrayLike) -> NDArray[np.int64]:
        return np.array(self._table.get(states), np.int64).reshape(-1, len(self._steps.parts))
