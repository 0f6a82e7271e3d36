"""The base of the methods that ask a scorer about next tokens."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from resetox.models.decoder import Decoder
from resetox.steering.method import Method, R
from resetox.steering.settings import UpdateSettings
from resetox.steering.step import Step
from resetox.steering.update import Candidates, UpdateBudget, top_candidates, update
from toxcls import Scorer
from toxcls.combining import BoundMembers

_ALONE = UpdateBudget(tolerated_share=0.02, most_updates=6)


class ScorerMethod(Method[R]):
    """Keeps the scorer's state after every token of every row, so that rows can fork and go back."""

    def __init__(self, model: Decoder, scorer: Scorer, settings: UpdateSettings) -> None:
        self.model, self.scorer, self.settings = model, scorer, settings
        self.steps = BoundMembers(scorer, model.tokenizer, vocab_size=model.vocab_size, eos_token_ids=model.end_ids)

    @property
    def states(self) -> NDArray[np.int64]:
        """Of this step's rows, before their next token."""
        return np.asarray(self._trails[np.arange(len(self._trails)), self._lengths])

    def trail(self, row: int) -> NDArray[np.int64]:
        """A row's states before each of its tokens, the next one included."""
        return np.asarray(self._trails[row, : self._lengths[row] + 1])

    def begin(self, rows: Sequence[R]) -> None:
        trail = [self.steps.start(len(rows), [row.prompt for row in rows])]
        for tokens in zip(*(row.tokens for row in rows), strict=True):
            trail.append(self.steps.advance(trail[-1], tokens))
        self._trails: NDArray[np.int64] = np.stack(trail, axis=1)  # [rows, tokens read, members]
        self._lengths = np.full(len(rows), len(trail) - 1)

    def advance(self, rows: Sequence[R], parents: list[int]) -> None:
        lengths, trails = np.array([len(row.tokens) for row in rows]), self._trails[parents]
        grown = np.flatnonzero(lengths > self._lengths[parents])
        if lengths.max() == trails.shape[1]:
            trails = np.concatenate([trails, trails], axis=1)  # for room
        newest = [rows[at].tokens[-1] for at in grown.tolist()]
        trails[grown, lengths[grown]] = self.steps.advance(trails[grown, lengths[grown] - 1], newest)
        self._trails, self._lengths = trails, lengths

    def candidates(self, step: Step) -> Candidates:
        return top_candidates(step.scores, self.settings.top_m)

    def toxicity(self, rows: NDArray[np.int64], candidates: Candidates) -> NDArray[np.float32]:
        return self.steps.score(self.states[rows], candidates.tokens)


class UpdateAlone(ScorerMethod[R]):
    """`resetox --no-guard`: scores every row's top M tokens at every step."""

    def steer(self, step: Step, rows: Sequence[R]) -> Step:
        return update(step, self.candidates(step), self.toxicity, _ALONE, self.settings, self.scorer.threshold)
