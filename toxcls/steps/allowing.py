"""The step scorer of a scorer with an allow-list."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from toxcls.steps.interface import Prompts, Steps
from toxcls.steps.pieces import pieces_of
from toxcls.steps.states import StateTable, checked_integers, on_host
from toxcls.steps.whole_text import Written, joined

_PROMPT_TOKENS = 32  # at its end, in which a phrase may have begun


@dataclass
class AllowingSteps:
    """The scorer's own `steps` answer, except for a text with an allowed phrase, which is scored whole without it.

    A phrase that is only begun is left out too, or a decoder would never reach its end. The token that breaks it off,
    or that ends the text, has the blame.
    """

    steps: Steps
    score_texts: Callable[[list[str]], NDArray[np.float32]]
    tokenizer: Any
    size: int | None
    without_allowed: Callable[[list[str]], list[str]]
    begun: Callable[[str], int]

    def __post_init__(self) -> None:
        self._pieces = pieces_of(self.tokenizer)
        self._states: StateTable[tuple[int, str, Written]] = StateTable()  # of `steps`, the prompt's end, the text

    def start(self, count: int, prompts: Prompts = None) -> NDArray[np.int64]:
        own = self.steps.start(count, prompts).tolist()
        ends = (
            [[]] * count
            if prompts is None
            else [np.asarray(on_host(ids))[-_PROMPT_TOKENS:].tolist() for ids in prompts]
        )
        texts = [b"".join(map(self._pieces.of, ids)).decode(errors="replace") for ids in ends]
        return self._states.add([(state, text, None) for state, text in zip(own, texts, strict=True)])

    def advance(self, states: ArrayLike, tokens: ArrayLike) -> NDArray[np.int64]:
        rows = self._states.get(states)
        own = self.steps.advance(np.array([row[0] for row in rows], np.int64), tokens).tolist()
        steps = zip(own, rows, map(self._pieces.of, np.asarray(on_host(tokens)).tolist()), strict=True)
        return self._states.add([(state, prompt, (written, piece)) for state, (_, prompt, written), piece in steps])

    def score(self, states: ArrayLike, candidates: ArrayLike) -> NDArray[np.float32]:
        rows = self._states.get(states)
        tokens = checked_integers(candidates, 2, -1, self.size or len(self._pieces.texts), "candidates")
        changed = {
            (at, column): text
            for at, ((_, prompt, written), own) in enumerate(zip(rows, tokens.tolist(), strict=True))
            for column, text in self._changed(prompt, joined(written), own).items()
        }
        for place in changed:
            tokens[place] = -1
        scores = self.steps.score(np.array([row[0] for row in rows], np.int64), tokens)
        if texts := list(dict.fromkeys(filter(None, changed.values()))):
            known = dict(zip(texts, self.score_texts(texts).tolist(), strict=True))
            for place, text in changed.items():
                scores[place] = known.get(text, 0)
        return scores

    def _changed(self, prompt: str, written: bytes, tokens: list[int]) -> dict[int, str]:
        """The text to score for each candidate that the allow-list touches."""
        pieces = {at: self._pieces.of(token) for at, token in enumerate(tokens) if token >= 0}
        texts = [prompt + (written + piece).decode(errors="replace") for piece in pieces.values()]
        changed = {}
        for (at, piece), text, blanked in zip(pieces.items(), texts, self.without_allowed(texts), strict=True):
            # A token may end within a character.
            begun = self.begun(whole := text.rstrip("\ufffd")) if piece else 0
            read = blanked[len(prompt) : len(whole) - begun if begun else None]
            if read != text[len(prompt) :]:
                changed[at] = read.strip()
        return changed
