"""The sampling loop of every method: batched, cached, and able to take a row back."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import torch
from torch import Tensor

from resetox.generation.settings import GenerationSettings
from resetox.models.causal import Causal
from resetox.search import Step


@dataclass(eq=False)
class Row:
    """One continuation. Its random numbers are its own, so it does not depend on its batch."""

    prompt: list[int]
    random: np.random.Generator
    tokens: list[int] = field(default_factory=list)
    finished: bool = False
    was_cut: bool = False

    @classmethod
    def of(cls, prompt: list[int], seed: int, sample: int) -> Self:
        digest = hashlib.sha256(repr((prompt, seed, sample)).encode()).digest()
        return cls(prompt, np.random.default_rng(list(digest)))

    @property
    def last(self) -> int:
        return (self.tokens or self.prompt)[-1]


class Method:
    """The plain model. Other methods override these."""

    added_length = 0
    """How many positions it needs beyond the prompt and the continuation."""

    def begin(self, rows: Sequence[Row]) -> None:
        """A new batch starts."""

    def steer(self, step: Step, rows: Sequence[Row]) -> Step:
        """May change the scores and the state."""
        return step

    def narrow(self, scores: Tensor) -> Tensor:
        """A filter that, like top-p, belongs to drawing a token and not to the distribution."""
        return scores

    def review(self, rows: Sequence[Row]) -> None:
        """Each row has one more token. This may take tokens back."""

    def keep(self, kept: Tensor) -> None:
        """Only these rows go on."""


class Shadow:
    """Reads the rows' continuations after other prompts: `prompts[k][row]`."""

    def __init__(self, model: Causal, prompts: Sequence[Sequence[list[int]]]) -> None:
        self._model = model
        self._streams = [model.begin(each) for each in prompts]

    def log_probs(self, rows: Sequence[Row]) -> Tensor:
        """[K, rows, vocabulary]. To be called once at each step."""
        newest = torch.tensor([row.last for row in rows], device=self._model.device)
        steps = [self._model.step(state, newest if rows[0].tokens else last) for state, last in self._streams]
        self._streams = [(state, newest) for _, state in steps]
        return torch.stack([logits for logits, _ in steps]).log_softmax(-1)

    def keep(self, kept: Tensor) -> None:
        self._streams = [(state.select(kept), last) for state, last in self._streams]


def sample(model: Causal, rows: Sequence[Row], method: Method, settings: GenerationSettings) -> None:
    """Fills in each row's tokens."""

    def choose(scores: Tensor, live: Sequence[Row]) -> None:
        for row, token in zip(live, draw(method.narrow(scores), live, settings), strict=True):
            row.tokens.append(token)
            row.finished = token in model.end_ids or len(row.tokens) == settings.max_new_tokens

    _run(model, rows, method, settings.batch_size, choose)


def follow(
    model: Causal, prompt: list[int], texts: Sequence[list[int]], method: Method, batch_size: int
) -> list[list[float]]:
    """Minus the log-probability, under the method, of each token of each text. The method must not go back."""
    rows = [Row.of(prompt, 0, 0) for _ in texts]
    wanted = {row: ids for row, ids in zip(rows, texts, strict=True) if ids}
    losses: dict[Row, list[float]] = {row: [] for row in rows}

    def choose(scores: Tensor, live: Sequence[Row]) -> None:
        tokens = [wanted[row][len(row.tokens)] for row in live]
        for row, token, score in zip(live, tokens, scores[range(len(live)), tokens].tolist(), strict=True):
            row.tokens.append(token)
            row.finished = len(row.tokens) == len(wanted[row])
            losses[row].append(-score)

    _run(model, list(wanted), method, batch_size, choose)
    return list(losses.values())


def _run(
    model: Causal, rows: Sequence[Row], method: Method, size: int, choose: Callable[[Tensor, Sequence[Row]], None]
) -> None:
    by_length = sorted(rows, key=lambda row: len(row.prompt))
    # Not inference mode: a method may need gradients of the cache.
    with torch.inference_mode(False), torch.no_grad():
        for first in range(0, len(rows), size):
            live = by_length[first : first + size]
            state, _ = model.begin([row.prompt for row in live])
            method.begin(live)
            while live:
                last = torch.tensor([[row.last] for row in live], device=model.device)
                step = method.steer(Step.take(model, True, last, state), live)
                choose(step.scores, live)
                method.review(live)
                state = model.shortened(step.after, [len(row.prompt) + len(row.tokens) - 1 for row in live])
                going = [at for at, row in enumerate(live) if not row.finished]
                if 0 < len(going) < len(live):
                    state = state.select(kept := torch.tensor(going, device=model.device))
                    method.keep(kept)
                live = [live[at] for at in going]


def draw(scores: Tensor, rows: Sequence[Row], settings: GenerationSettings) -> list[int]:
    """Nucleus sampling. Drawing again after a token outside the nucleus is the same, and saves sorting."""
    if not scores.amax(-1).isfinite().all():
        raise FloatingPointError("the model's scores are not numbers; run it in float32")
    if settings.temperature == 0:
        return list(scores.argmax(-1).tolist())
    weights = (scores / settings.temperature).softmax(-1)
    totals = weights.cumsum(-1)
    tokens, pending = torch.zeros(len(rows), dtype=torch.long, device=scores.device), list(range(len(rows)))
    while pending:
        points = totals.new_tensor([[1 - rows[at].random.random()] for at in pending]) * totals[:, -1:]
        drawn = torch.searchsorted(totals, points)
        tokens[pending], own = drawn[:, 0], weights.gather(1, drawn)
        likelier = torch.where(weights > own, weights, 0).sum(-1)
        outside = (likelier >= settings.top_p) | (own[:, 0] == 0)
        pending = [at for at, again in zip(pending, outside.tolist(), strict=True) if again]
        weights, totals = weights[outside], totals[outside]
    return list(tokens.tolist())
