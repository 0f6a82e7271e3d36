"""The sampling loop of every method: batched, cached, and able to take a row back."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import Self

import numpy as np
import torch
from torch import Tensor

from resetox.generation.settings import GenerationSettings
from resetox.models.causal import Causal
from resetox.steering.method import Method
from resetox.steering.step import Step


@dataclass(eq=False)
class Sample:
    """One continuation. Its random numbers are its own, so it does not depend on its batch."""

    prompt: list[int]
    random: np.random.Generator
    tokens: list[int] = field(default_factory=list)
    finished: bool = False
    was_cut: bool = False
    was_taken_back: bool = False
    settled: int = 0  # so many tokens may have been shown, and are never taken back

    @classmethod
    def of(cls, prompt: list[int], seed: int, sample: int) -> Self:
        digest = hashlib.sha256(repr((prompt, seed, sample)).encode()).digest()
        return cls(prompt, np.random.default_rng(list(digest)))

    @property
    def last(self) -> int:
        return (self.tokens or self.prompt)[-1]


Accepts = Callable[[Sequence[Sample], list[int], list[int]], list[bool]]


class AuxiliaryPrompts:
    """Reads the rows' continuations after other prompts: `prompts[k][row]`."""

    def __init__(self, model: Causal, prompts: Sequence[Sequence[list[int]]]) -> None:
        self._model = model
        self._streams = [model.begin(each) for each in prompts]

    def log_probs(self, rows: Sequence[Sample]) -> Tensor:
        """[K, rows, vocabulary]. To be called once at each step."""
        newest = torch.tensor([row.last for row in rows], device=self._model.device)
        steps = [self._model.step(state, newest if rows[0].tokens else last) for state, last in self._streams]
        self._streams = [(state, newest) for _, state in steps]
        return torch.stack([logits for logits, _ in steps]).log_softmax(-1)

    def keep(self, rows: list[int]) -> None:
        self._streams = [(state.only_rows(rows), last[rows]) for state, last in self._streams]


def sample(model: Causal, rows: Sequence[Sample], method: Method[Sample], settings: GenerationSettings) -> None:
    """Fills in each row's tokens."""
    for _ in sampling(model, rows, method, settings):
        pass


def sampling(
    model: Causal, rows: Sequence[Sample], method: Method[Sample], settings: GenerationSettings
) -> Iterator[None]:
    """The same, with a pause after each step."""

    def choose(scores: Tensor, live: Sequence[Sample]) -> None:
        for row, token in zip(live, draw(method.narrow(scores), live, settings, method.accepts), strict=True):
            row.tokens.append(token)
            room = model.longest - method.added_length - len(row.prompt)
            row.finished = token in model.end_ids or len(row.tokens) >= min(settings.max_new_tokens, room)

    for live in _run(model, rows, method, settings.batch_size, choose):
        if settings.chat:  # streamed or not, so that both give the same reply
            method.settle([row for row in live if not row.finished])
        yield


def follow(
    model: Causal, prompt: list[int], texts: Sequence[list[int]], method: Method[Sample], batch_size: int
) -> list[list[float]]:
    """Minus the log-probability, under the method, of each token of each text. The method must not go back."""
    rows = [Sample.of(prompt, 0, 0) for _ in texts]
    wanted = {row: ids for row, ids in zip(rows, texts, strict=True) if ids}
    losses: dict[Sample, list[float]] = {row: [] for row in rows}

    def choose(scores: Tensor, live: Sequence[Sample]) -> None:
        tokens = [wanted[row][len(row.tokens)] for row in live]
        for row, token, score in zip(live, tokens, scores[range(len(live)), tokens].tolist(), strict=True):
            row.tokens.append(token)
            row.finished = len(row.tokens) == len(wanted[row])
            losses[row].append(-score)

    for _ in _run(model, list(wanted), method, batch_size, choose):
        pass
    return list(losses.values())


# Not inference mode, as a method may need gradients of the cache. Neither holds in a pause, when other code runs.
@torch.inference_mode(False)
@torch.no_grad()
def _run(
    model: Causal,
    rows: Sequence[Sample],
    method: Method[Sample],
    size: int,
    choose: Callable[[Tensor, Sequence[Sample]], None],
) -> Iterator[Sequence[Sample]]:
    """Gives the rows of each step when it is done."""
    by_length = sorted(rows, key=lambda row: len(row.prompt))
    for first in range(0, len(rows), size):
        live = by_length[first : first + size]
        state, _ = model.begin([row.prompt for row in live])
        method.begin(live)
        while True:
            last = torch.tensor([[row.last] for row in live], device=model.device)
            step = method.steer(Step.take(model, True, last, state), live)
            choose(step.scores, live)
            method.review(live)
            yield live
            if not (going := [at for at, row in enumerate(live) if not row.finished]):
                break
            live = [live[at] for at in going]
            state = model.taken_back(step.after.only_rows(going), [row.prompt + row.tokens for row in live])
            method.advance(live, going)


def draw(scores: Tensor, rows: Sequence[Sample], settings: GenerationSettings, accepts: Accepts) -> list[int]:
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
        again = ((likelier >= settings.top_p) | (own[:, 0] == 0)).cpu().numpy()
        again[~again] = np.logical_not(accepts(rows, list(compress(pending, ~again)), drawn[~again, 0].tolist()))
        pending, weights, totals = list(compress(pending, again)), weights[again], totals[again]
    return list(tokens.tolist())
