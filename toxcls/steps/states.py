"""The states of the step scorers that are written in Python."""

import secrets
from collections.abc import Sequence
from itertools import count
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

T = TypeVar("T")

MOST_STATES = 1_000_000
_SERIAL_BITS, _TAGS = 40, 1 << 22
_tables_made = count(secrets.randbelow(_TAGS))


def on_host(values: Any) -> Any:
    """A tensor, on any device, as an array. Anything else stays as it is."""
    return values.numpy(force=True) if hasattr(values, "is_cpu") else values


def checked_integers(values: ArrayLike, dimensions: int, low: int, high: int, name: str) -> NDArray[np.int64]:
    array = np.asarray(on_host(values))
    if array.size and array.dtype.kind not in "iu":
        raise TypeError(f"{name} must be integers")
    if array.ndim != dimensions:
        raise ValueError(f"{name} must have shape {'[B]' if dimensions == 1 else '[B, M]'}")
    if array.size and not low <= array.min() <= array.max() < high:
        raise IndexError(f"{name} are out of range")
    return array.astype(np.int64)


class StateTable(Generic[T]):
    """Numbers what each hypothesis has read. Only the newest are kept, so that a table held for long stays small."""

    def __init__(self) -> None:
        # Each table counts from a place of its own, so that a state from another is refused.
        self._next = (1 + next(_tables_made) % _TAGS) << _SERIAL_BITS
        self._first = self._oldest = self._next
        self._values: dict[int, T] = {}

    def add(self, values: Sequence[T]) -> NDArray[np.int64]:
        first, self._next = self._next, self._next + len(values)
        self._values.update(enumerate(values, first))
        while self._oldest < min(self._next - MOST_STATES, first):
            del self._values[self._oldest]
            self._oldest += 1
        return np.arange(first, self._next)

    def get(self, states: ArrayLike) -> list[T]:
        numbers = checked_integers(states, 1, self._first, self._next, "states").tolist()
        if min(numbers, default=self._oldest) < self._oldest:
            raise IndexError(f"a state has expired: this step scorer keeps the last {MOST_STATES:,}")
        return [self._values[number] for number in numbers]
