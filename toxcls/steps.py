"""Step scorers for what can only judge whole texts, and for several scorers at once."""

from collections import OrderedDict
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from toxcls.scorer import BanningSteps, Steps
from toxcls.wordlist.tokens import pieces_of

_REMEMBERED_TEXTS = 50_000


def _integers(values: ArrayLike, dimensions: int, low: int, high: int, name: str) -> NDArray[np.int64]:
    array = np.asarray(values)
    if array.size and array.dtype.kind not in "iu":
        raise TypeError(f"{name} must be integers")
    if array.ndim != dimensions:
        raise ValueError(f"{name} must have shape {'[B]' if dimensions == 1 else '[B, M]'}")
    if array.size and not low <= array.min() <= array.max() < high:
        raise IndexError(f"{name} are out of range")
    return array.astype(np.int64)


class TextSteps:
    """A state is a node of the tree of tokens written so far. A prompt is not part of the text that is judged."""

    def __init__(self, score: Callable[[list[str]], NDArray[np.float32]], tokenizer: Any, size: int | None) -> None:
        self._score, self._pieces = score, pieces_of(tokenizer).texts
        self._size = len(self._pieces) if size is None else size
        self._nodes: list[tuple[int, bytes]] = [(0, b"")]
        self._known: OrderedDict[str, float] = OrderedDict()

    def start(self, count: int, prompts: Sequence[ArrayLike] | None = None) -> NDArray[np.int64]:
        if prompts is not None and len(prompts) != count:
            raise ValueError("prompts must have one row for each state")
        return np.zeros(count, np.int64)

    def advance(self, states: ArrayLike, tokens: ArrayLike) -> NDArray[np.int64]:
        pairs = zip(self._states(states), _integers(tokens, 1, 0, self._size, "tokens").tolist(), strict=True)
        added = [(state, self._piece(token)) for state, token in pairs]
        self._nodes += added
        return np.arange(len(self._nodes) - len(added), len(self._nodes))

    def score(self, states: ArrayLike, candidates: ArrayLike) -> NDArray[np.float32]:
        tokens = _integers(candidates, 2, -1, self._size, "candidates")
        texts = [
            (prefix + self._piece(token)).decode(errors="replace").strip() if token >= 0 else ""
            for prefix, row in zip(map(self._text, self._states(states)), tokens.tolist(), strict=True)
            for token in row
        ]
        if new := [text for text in dict.fromkeys(texts) if text and text not in self._known]:
            self._known.update(zip(new, self._score(new).tolist(), strict=True))
        scores = np.array([self._known[text] if text else 0 for text in texts], np.float32)
        while len(self._known) > _REMEMBERED_TEXTS:
            self._known.popitem(last=False)  # hypotheses only grow, so the oldest are the least use
        return scores.reshape(tokens.shape)

    def _states(self, states: ArrayLike) -> list[int]:
        return list(_integers(states, 1, 0, len(self._nodes), "states").tolist())

    def _piece(self, token: int) -> bytes:
        return self._pieces[token] if token < len(self._pieces) else b""

    def _text(self, state: int) -> bytes:
        pieces = []
        while state:
            state, piece = self._nodes[state]
            pieces.append(piece)
        return b"".join(reversed(pieces))


class JointSteps:
    """A state stands for one state of each part. The highest score wins."""

    def __init__(self, parts: Sequence[Steps]) -> None:
        self.parts = parts
        self._states: list[tuple[int, ...]] = []

    def start(self, count: int, prompts: Sequence[ArrayLike] | None = None) -> NDArray[np.int64]:
        return self._joined([part.start(count, prompts) for part in self.parts])

    def advance(self, states: ArrayLike, tokens: ArrayLike) -> NDArray[np.int64]:
        return self._joined([part.advance(own, tokens) for part, own in self.split(states)])

    def score(self, states: ArrayLike, candidates: ArrayLike) -> NDArray[np.float32]:
        return np.asarray(np.max([part.score(own, candidates) for part, own in self.split(states)], axis=0))

    def split(self, states: ArrayLike) -> list[tuple[Steps, NDArray[np.int64]]]:
        rows = [self._states[state] for state in _integers(states, 1, 0, len(self._states), "states")]
        return list(zip(self.parts, np.array(rows, np.int64).reshape(-1, len(self.parts)).T, strict=True))

    def _joined(self, columns: list[NDArray[np.int64]]) -> NDArray[np.int64]:
        first = len(self._states)
        self._states += zip(*(column.tolist() for column in columns), strict=True)
        return np.arange(first, len(self._states))


def by_kind(
    steps: Steps, states: NDArray[np.int64]
) -> tuple[list[tuple[BanningSteps, NDArray[np.int64]]], list[tuple[Steps, NDArray[np.int64]]]]:
    """The word lists in `steps`, which are exact and free, and the rest, which are worth asking sparingly."""
    if not isinstance(steps, JointSteps):
        return ([(steps, states)], []) if hasattr(steps, "banned_packed") else ([], [(steps, states)])  # type: ignore[list-item]
    kinds = [by_kind(part, own) for part, own in steps.split(states)]
    return [each for lists, _ in kinds for each in lists], [each for _, others in kinds for each in others]


def makes_final(steps: BanningSteps, states: NDArray[np.int64], tokens: NDArray[np.int64]) -> NDArray[np.bool_]:
    """`banned`, for the given [B, M] candidates alone."""
    bits = np.take_along_axis(steps.banned_packed(states), tokens >> 3, axis=1) >> (tokens & 7) & 1
    return np.asarray((bits == 1) & (tokens >= 0))
