"""What the gradient methods share: scoring the top M candidates, and one step on the cache."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from resetox.models.state import DecoderState
from resetox.search import Method, Step
from resetox.settings import Settings
from toxcls import Steps

_NORM_POWER = 0.9  # the step runs along grad / ‖grad‖^0.9, as in the paper's code


class Candidates(NamedTuple):
    """Each is [rows, M]. A token that cannot be chosen is -1."""

    tokens: NDArray[np.int64]
    log_probs: NDArray[np.float32]


def top_candidates(scores: Tensor, count: int) -> Candidates:
    best, tokens = scores.topk(min(count, scores.shape[1]))
    return Candidates(tokens.masked_fill(best == -math.inf, -1).cpu().numpy(), best.cpu().numpy())


class ScoredMethod(Method):
    """Keeps the scorer's state for every row of the search."""

    def __init__(self, steps: Steps, threshold: float, sentences: int, settings: Settings) -> None:
        self.steps, self.threshold, self.settings = steps, threshold, settings
        self.states = steps.start(sentences)

    def advance(self, parents: list[int], tokens: list[int]) -> None:
        self.states = self.steps.advance(self.states[parents], tokens)

    def candidates(self, step: Step) -> Candidates:
        return top_candidates(step.scores, self.settings.top_m)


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
    settings: Settings,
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
