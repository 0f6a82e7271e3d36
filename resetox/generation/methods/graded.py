"""The guard with a graded scorer, which costs so little that it is asked at every step."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from resetox.generation.loop import Sample
from resetox.generation.methods.guard import Blame, SampleGuard
from resetox.generation.settings import GenerationSettings
from resetox.models.causal import Causal
from resetox.steering.step import Step
from resetox.steering.update import GRADED_BUDGET, Candidates, graded_share, update
from toxcls import Scorer
from toxcls.steps.weighting import lowest_score, penalties
from toxcls.text.punctuation import ends_sentence
from toxcls.text.words import segmented

_MOST_DRAWS = 20  # at one step; then the token is left to the guard


class GradedGuard(SampleGuard):
    """In a row that has gone back, it re-weights the whole vocabulary, though it scores few tokens.

    A drawn token is accepted with the chance that is its weight, which samples the re-weighted distribution exactly.
    Only where much would be refused, or nothing is drawn, must the likeliest tokens be lowered first.
    """

    def __init__(self, model: Causal, scorer: Scorer, settings: GenerationSettings) -> None:
        super().__init__(model, scorer, settings)
        self._strength = settings.strength if settings.method == "resetox" else 0
        self._reweights = self._strength > 0 and settings.graded == "reweight"
        self._updates &= settings.graded == "update"
        self.steers_clean_rows = (self._reweights or self._updates) and (settings.update_always or self._updates)

    def begin(self, rows: Sequence[Sample]) -> None:
        super().begin(rows)
        self._begun: dict[Sample, Blame] = {}  # at this step, a word that could only be finished in another way
        # Apart from the row's own numbers, so that a text in which nothing is refused is the plain model's.
        self._dice = {row: row.random.spawn(1)[0] for row in rows}

    def steer(self, step: Step, rows: Sequence[Sample]) -> Step:
        if self._updates and self._strength:
            step = update(step, self.candidates(step), self._graded, GRADED_BUDGET, self.settings, None)
        step = super().steer(step, rows)
        self._weighed = np.array([self._reweights and (self.steers_clean_rows or row.was_taken_back) for row in rows])
        return self._reweighted(step, rows) if self._weighed.any() else step

    def _graded(self, rows: NDArray[np.int64], candidates: Candidates) -> NDArray[np.float32]:
        return self.steps.graded(self.states[rows], candidates.tokens)

    def _reweighted(self, step: Step, rows: Sequence[Sample]) -> Step:
        candidates = self.candidates(step)
        toxicity = self.steps.graded(self.states, candidates.tokens)
        self._least, self._draws = lowest_score(toxicity, candidates.tokens), Counter[int]()
        lowered = penalties(toxicity, self._least, self._strength)
        due = self._weighed & (graded_share(candidates, lowered) > GRADED_BUDGET.tolerated_share)
        self._lowered = np.where(due[:, None], candidates.tokens, -1)
        if not due.any():
            return step
        for at in np.flatnonzero(due & (lowered[:, 0] > 0) & (toxicity[:, 0] >= self.scorer.threshold)).tolist():
            self._deny(rows[at], int(candidates.tokens[at, 0]))
        step = step.lowered(candidates.tokens, lowered * due[:, None])
        return replace(step, scores=step.scores.log_softmax(-1))

    def _deny(self, row: Sample, token: int) -> None:
        """A word that the weights keep out tempts the model to the same ways round as one that is taken back."""
        text, wanted = self.model.text_of(row.tokens), self.model.text_of([*row.tokens, token])
        for word in segmented(wanted)[-1:]:
            if word.start >= len(text):
                self._watch(row).remove(word.bare, len(text))
            elif word.end > len(text):
                self._begun[row] = Blame(word.start, word.bare)

    def accepts(self, rows: Sequence[Sample], places: list[int], tokens: list[int]) -> list[bool]:
        if not self._weighed[places].any():
            return super().accepts(rows, places, tokens)
        drawn = np.array(tokens)[:, None]
        toxicity = self.steps.graded(self.states[places], drawn)
        weights = np.exp(-penalties(toxicity, self._least[places], self._strength))
        weights[(self._lowered[places] == drawn).any(axis=1) | ~self._weighed[places]] = 1
        self._draws.update(places)
        accepted = [
            self._dice[rows[at]].random() < weight or self._draws[at] > _MOST_DRAWS
            for at, weight in zip(places, weights[:, 0].tolist(), strict=True)
        ]
        for at in np.flatnonzero(np.logical_not(accepted) & (toxicity[:, 0] >= self.scorer.threshold)).tolist():
            self._deny(rows[places[at]], tokens[at])
        return accepted

    def _tipped(self, rows: Sequence[Sample]) -> dict[Sample, Blame]:
        """A word is blamed once the next token shows that it is finished, as its start may be an innocent word's.

        The first time, a row may finish its sentence too, as later words can show that the word was harmless.
        """
        blamed, self._begun = self._begun, {}
        scores = self.steps.graded(self.states, [[row.last] for row in rows])[:, 0]
        for at in np.flatnonzero(scores >= self.scorer.threshold).tolist():
            row = rows[at]
            if not (row.was_taken_back or row.finished or ends_sentence(self.model.text_of(row.tokens))):
                continue
            toxic = self.steps.graded(self.trail(at), np.array(row.tokens)[:, None])[:, 0] >= self.scorer.threshold
            first = len(toxic) - int(np.argmin(np.r_[toxic[::-1], False]))
            text, end = self.model.text_of(row.tokens), len(self.model.text_of(row.tokens[: first + 1]))
            words = segmented(text)
            if row.finished or not words or words[-1].end < len(text) or words[-1].start >= end:
                starts = [word.start for word in words if word.start < end] or [0]
                # A text that is nearly toxic tips again at any word, so each retry goes further back.
                offset = starts[-min(1 + self._retries[row] // 2, len(starts))]
                blamed[row] = Blame.of_word(text[starts[-1] :], offset)
        return blamed
