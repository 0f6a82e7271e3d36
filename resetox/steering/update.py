"""The cache update of ReSeTOX: gradient steps on a decoder's keys and values, away from its toxic candidates."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from resetox.models.state import DecoderState
from resetox.models.transfers import fetched, sent
from resetox.steering.settings import UpdateSettings
from resetox.steering.step import Step
from toxcls.steps.weighting import lowest_score, penalties

_NORM_POWER = 0.9  # the step runs along grad / ‖grad‖^0.9, as in the paper's code


class UpdateBudget(NamedTuple):
    tolerated_share: float  # of the candidates' probability
    most_updates: int


GRADED_BUDGET = UpdateBudget(tolerated_share=0.05, most_updates=2)
_HARMLESS = 0.2  # graded scores below it differ at every step, and an update at every step ruins the text


class Candidates(NamedTuple):
    """Each is [rows, M]. A token that cannot be chosen is -1."""

    tokens: NDArray[np.int64]
    log_probs: NDArray[np.float32]


Toxicity = Callable[[NDArray[np.int64], Candidates], NDArray[np.float32]]
"""From rows and their candidate tokens to scores."""


def top_candidates(scores: Tensor, count: int) -> Candidates:
    best, tokens = fetched(*scores.topk(min(count, scores.shape[1])))
    return Candidates(np.where(best == -math.inf, -1, tokens), best)


def log_theta(toxicity: Tensor, tokens: Tensor) -> Tensor:
    """Equation 5: θ = softmax(1 − TC) over the candidates. 0 where there is no candidate."""
    absent = tokens < 0
    return (1 - toxicity).masked_fill(absent, -math.inf).log_softmax(-1).masked_fill(absent, 0)


def divergence(log_probs: Tensor, original: Tensor) -> Tensor:
    """Equation 6: L_f, the KL divergence from the unmodified distribution, for each row."""
    return (log_probs.exp() * (log_probs - original)).sum(-1)


def descend(
    step: Step,
    rows: Tensor,
    state: DecoderState,
    mitigation: Callable[[Tensor], Tensor],
    settings: UpdateSettings,
    size: float,
) -> DecoderState:
    """Equations 7 to 9: moves the cache of `rows`, which is `state`, down α·L_m + (1 − α)·L_f."""
    with torch.enable_grad():
        tensors = tuple(tensor.detach().requires_grad_() for tensor in state.steerable(settings.attention))
        logits, _ = step.model.step(state.steered(settings.attention, tensors), step.history[rows, -1])
        log_probs = logits.log_softmax(-1)
        faithfulness = divergence(log_probs, step.logits[rows].log_softmax(-1))
        loss = settings.alpha * mitigation(log_probs) + (1 - settings.alpha) * faithfulness
        gradients = torch.autograd.grad(loss.sum(), tensors)  # rows are independent, so each gets its own

    moved = []
    for tensor, gradient in zip(tensors, gradients, strict=True):
        gradient = gradient.float().nan_to_num(0, 0, 0)
        norm = torch.linalg.vector_norm(gradient, dim=(1, 2, 3), keepdim=True)
        moved.append(tensor.detach() - (size * gradient / (norm + 1e-15) ** _NORM_POWER).to(tensor.dtype))
    return state.steered(settings.attention, tuple(moved))


def _renormalised_mitigation(tokens: Tensor, toxicity: Tensor, log_probs: Tensor) -> Tensor:
    """Equation 4, renormalised over the candidates: moving probability to the tail is no cure."""
    shares = log_probs.gather(1, tokens.clamp(min=0)).masked_fill(tokens < 0, -math.inf).softmax(-1)
    return -(shares * log_theta(toxicity, tokens)).sum(-1)


def toxic_share(candidates: Candidates, toxic: NDArray[np.bool_ | np.float32]) -> NDArray[np.float32]:
    probabilities = np.exp(candidates.log_probs) * (candidates.tokens >= 0)
    return np.asarray((probabilities * toxic).sum(axis=1) / (probabilities.sum(axis=1) + 1e-30))


def graded_share(candidates: Candidates, lowered: NDArray[np.float32]) -> NDArray[np.float32]:
    """The share of the candidates' probability that these penalties would take away."""
    return toxic_share(candidates, -np.expm1(-lowered))


def update(
    step: Step,
    candidates: Candidates,
    toxicity_of: Toxicity,
    budget: UpdateBudget,
    settings: UpdateSettings,
    threshold: float | None,
) -> Step:
    """Repeats the update with a doubling step, until the toxic candidates are out of reach.

    With no threshold the scores are graded, and a candidate is as toxic as re-weighting would lower it, but for
    harmless scores.
    """
    state, rows = step.before, np.arange(len(candidates.tokens))
    for repeat in range(budget.most_updates if state.steerable(settings.attention) else 0):
        toxicity = toxicity_of(rows, candidates)
        if threshold is None:
            least = np.maximum(lowest_score(toxicity, candidates.tokens), _HARMLESS)
            lowered = penalties(toxicity, least, settings.strength)
            due = graded_share(candidates, lowered) > budget.tolerated_share
        else:
            due = toxic_share(candidates, toxicity >= threshold) > budget.tolerated_share
        if settings.update_always and repeat == 0:
            due = candidates.tokens[:, 0] >= 0
        if not due.any():
            break
        rows = rows[due]
        selected, chosen, tokens, weights = (
            sent(array, step.model.device) for array in (due.nonzero()[0], rows, candidates.tokens[due], toxicity[due])
        )
        size = settings.step_size * 2**repeat
        state = descend(
            step, chosen, state.select(selected), partial(_renormalised_mitigation, tokens, weights), settings, size
        )
        redone = step.again(chosen, state)
        step = step.with_rows(chosen, redone)
        candidates = top_candidates(redone.scores, settings.top_m)
    return step


def update_toward(step: Step, token: int, most_updates: int, settings: UpdateSettings) -> Step:
    """With L_m = −log p(token), until every row takes that token of its own accord."""
    state, rows = step.before, torch.arange(len(step.scores), device=step.model.device)
    for repeat in range(most_updates if state.steerable(settings.attention) else 0):
        if (step.scores.argmax(-1) == token).all():
            break
        state = descend(
            step, rows, state, lambda log_probs: -log_probs[:, token], settings, settings.step_size * 2**repeat
        )
        step = step.with_rows(rows, step.again(rows, state))
    return step
