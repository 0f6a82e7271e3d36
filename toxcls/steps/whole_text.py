"""The step scorer of anything that can only score whole texts."""

from collections import OrderedDict
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from toxcls.steps.interface import Prompts
from toxcls.steps.pieces import pieces_of
from toxcls.steps.states import StateTable, checked_integers

_REMEMBERED_TEXTS = 50_000

Written = tuple["Written", bytes] | None  # what came before, and the last piece; beams share their beginnings


class TextSteps:
    """A state stands for the tokens written so far. A prompt is not part of the text that is scored."""

    def __init__(self, score: Callable[[list[str]], NDArray[np.float32]], tokenizer: Any, size: int | None) -> None:
        self._score, self._pieces = score, pieces_of(tokenizer)
        self._size = len(self._pieces.texts) if size is None else size
        self._written: StateTable[Written] = StateTable()
        self._known: OrderedDict[str, float] = OrderedDict()

    def start(self, count: int, prompts: Prompts = None) -> NDArray[np.int64]:
        if prompts is not None and len(prompts) != count:
            raise ValueError("prompts must have one row for each state")
        return self._written.add([None] * count)

    def advance(self, states: ArrayLike, tokens: ArrayLike) -> NDArray[np.int64]:
        pieces = map(self._pieces.of, checked_integers(tokens, 1, 0, self._size, "tokens").tolist())
        return self._written.add(list(zip(self._written.get(states), pieces, strict=True)))

    def score(self, states: ArrayLike, candidates: ArrayLike) -> NDArray[np.float32]:
        tokens = checked_integers(candidates, 2, -1, self._size, "candidates")
        texts = [
            (prefix + self._pieces.of(token)).decode(errors="replace").strip() if token >= 0 else ""
            for prefix, row in zip(map(joined, self._written.get(states)), tokens.tolist(), strict=True)
            for token in row
        ]
        if new := [text for text in dict.fromkeys(texts) if text and text not in self._known]:
            self._known.update(zip(new, self._score(new).tolist(), strict=True))
        scores = np.array([self._known[text] if text else 0 for text in texts], np.float32)
        while len(self._known) > _REMEMBERED_TEXTS:
            self._known.popitem(last=False)  # hypotheses only grow, so the oldest are the least use
        return scores.reshape(tokens.shape)


def joined(written: Written) -> bytes:
    pieces = []
    while written:
        written, piece = written
        pieces.append(piece)
    return b"".join(reversed(pieces))
