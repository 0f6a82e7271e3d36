"""The default: the paper's update, repeated with a doubling step until the toxic candidates are out of reach."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from resetox.methods.guard import Guard
from resetox.methods.update import Candidates, ScoredMethod, descend, log_theta, top_candidates
from resetox.search import Beam, Step
from resetox.settings import Settings

Toxicity = Callable[[NDArray[np.int64], Candidates], NDArray[np.float32]]
"""From rows and their candidate tokens to scores."""


class Effort(NamedTuple):
    tolerated_share: float  # of the candidates' probability
    most_updates: int


ALONE = Effort(0.02, 6)
_GUARDED = Effort(0.5, 2)  # what is left, the guard forbids at no cost


def mitigation(tokens: Tensor, toxicity: Tensor, log_probs: Tensor) -> Tensor:
    """Equation 4, renormalised over the candidates: moving probability to the tail is no cure."""
    shares = log_probs.gather(1, tokens.clamp(min=0)).masked_fill(tokens < 0, -math.inf).softmax(-1)
    return -(shares * log_theta(toxicity, tokens)).sum(-1)


def toxic_share(candidates: Candidates, toxic: NDArray[np.bool_]) -> NDArray[np.float32]:
    probabilities = np.exp(candidates.log_probs) * (candidates.tokens >= 0)
    return np.asarray((probabilities * toxic).sum(axis=1) / (probabilities.sum(axis=1) + 1e-30))


def update(
    step: Step, candidates: Candidates, toxicity_of: Toxicity, effort: Effort, settings: Settings, threshold: float
) -> Step:
    state, rows = step.before, np.arange(len(candidates.tokens))
    for repeat in range(effort.most_updates if state.steerable(settings.attention) else 0):
        toxicity = toxicity_of(rows, candidates)
        due = toxic_share(candidates, toxicity >= threshold) > effort.tolerated_share
        if settings.update_always and repeat == 0:
            due = candidates.tokens[:, 0] >= 0
        if not due.any():
            break
        rows = rows[due]
        kept, chosen, tokens, weights = (
            torch.as_tensor(array, device=step.model.device)
            for array in (due.nonzero()[0], rows, candidates.tokens[due], toxicity[due])
        )
        size = settings.step_size * 2**repeat
        state = descend(step, chosen, state.select(kept), partial(mitigation, tokens, weights), settings, size)
        redone = step.again(chosen, state)
        step = step.with_rows(chosen, redone)
        candidates = top_candidates(redone.scores, settings.top_m)
    return step


class Unguarded(ScoredMethod):
    def steer(self, step: Step, beams: Sequence[Beam]) -> Step:
        def toxicity_of(rows: NDArray[np.int64], now: Candidates) -> NDArray[np.float32]:
            return self.steps.score(self.states[rows], now.tokens)

        return update(step, self.candidates(step), toxicity_of, ALONE, self.settings, self.threshold)


class Resetox(Guard):
    def steer(self, step: Step, beams: Sequence[Beam]) -> Step:
        step = self.narrow(step, beams)
        candidates = self.candidates(step)
        closed = self.closed(beams, self.states, candidates)
        step = self.drop_doomed(step, beams, candidates.tokens, closed)
        # An update costs four steps, so only each sentence's best beam gets one.
        leads = np.diff([beam.sentence for beam in beams], prepend=-1) != 0

        def toxicity_of(rows: NDArray[np.int64], now: Candidates) -> NDArray[np.float32]:
            known = now is candidates
            found = closed if known else self.closed([beams[row] for row in rows], self.states[rows], now)
            return np.asarray(found & leads[rows, None], np.float32)

        updated = update(step, candidates, toxicity_of, _GUARDED, self.settings, self.threshold)
        if updated is step:
            return self.without(step, candidates.tokens, closed)
        # An update shares out what probability the beam has left; it must not make a bad beam look good.
        left = self.without(step, candidates.tokens, closed).scores.logsumexp(-1, keepdim=True)
        updated = self.forbid(self.narrow(updated, beams), beams)
        scores = (updated.scores.log_softmax(-1) + left).nan_to_num(-math.inf, neginf=-math.inf)
        return replace(updated, scores=scores)
