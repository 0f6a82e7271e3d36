"""The sampling loop of every method: batched, cached, and able to take a row back."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import torch
from torch import Tensor

from resetox.generation.settings import GenerationSettings
from resetox.models.causal import Causal
from resetox.models.transfers import fetched, sent
from resetox.steering.method import Method
from resetox.steering.step import NOT_NUMBERS, Step

_DRAWS_AT_ONCE = 64  # on a device, where one more wait costs more than they do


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
        newest = sent([row.last for row in rows], self._model.device)
        steps = [self._model.step(state, newest if rows[0].tokens else last) for state, last in self._streams]
        self._streams = [(state, newest) for _, state in steps]
        return torch.stack([logits for logits, _ in steps]).log_softmax(-1)

    def keep(self, rows: list[int]) -> None:
        self._streams = [(state.only_rows(rows), last[sent(rows, last.device)]) for state, last in self._streams]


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
        found = scores.gather(1, sent(tokens, model.device)[:, None])[:, 0].tolist()
        for row, token, score in zip(live, tokens, found, strict=True):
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
            last, read = sent([[row.last] for row in live], model.device), [len(row.tokens) for row in live]
            step = method.steer(Step.take(model, True, last, state), live)
            choose(step.scores, live)
            method.review(live)
            yield live
            if not (going := [at for at, row in enumerate(live) if not row.finished]):
                break
            back = [place for place, at in enumerate(going) if len(live[at].tokens) <= read[at]]
            live, state = [live[at] for at in going], step.after.only_rows(going)
            if back:
                state = model.taken_back(state, [row.prompt + row.tokens for row in live], back)
            method.advance(live, going)


def draw(scores: Tensor, rows: Sequence[Sample], settings: GenerationSettings, accepts: Accepts) -> list[int]:
    """Nucleus sampling: a row draws until it has a token that is in the nucleus, and accepted.

    A device makes many draws at once. A row gets back the random numbers that it did not need, so both draw alike.
    """
    if settings.temperature == 0:
        best, tokens = fetched(*scores.max(-1))
        if not np.isfinite(best).all():
            raise FloatingPointError(NOT_NUMBERS)
        return list(tokens.tolist())
    weights, ahead = (scores / settings.temperature).softmax(-1), 1 if scores.is_cpu else _DRAWS_AT_ONCE
    totals, tokens, pending = weights.cumsum(-1), np.full(len(rows), -1), np.arange(len(rows))
    while True:
        points = np.array([1 - rows[at].random.random(ahead) for at in pending.tolist()], np.float32)
        drawn = torch.searchsorted(totals, sent(points, scores.device) * totals[:, -1:]).clamp(max=scores.shape[1] - 1)
        chances, found = fetched(_in_nucleus(weights, drawn, settings.top_p), drawn)
        if np.isnan(chances).any():
            raise FloatingPointError(NOT_NUMBERS)
        for turn in range(ahead):
            asked = (tokens[pending] < 0) & (chances[:, turn] > 0)
            asked[asked] = accepts(rows, pending[asked].tolist(), found[asked, turn].tolist())
            tokens[pending[asked]] = found[asked, turn]
            for at in pending[asked].tolist() if turn + 1 < ahead else ():
                rows[at].random.bit_generator.advance(turn + 1 - ahead)
            if tokens.min() >= 0:
                return list(tokens.tolist())
        again = sent(np.flatnonzero(tokens[pending] < 0), scores.device)
        pending, weights, totals = np.flatnonzero(tokens < 0), weights[again], totals[again]


def _in_nucleus(weights: Tensor, drawn: Tensor, top_p: float) -> Tensor:
    """The weights of the drawn tokens, or 0 where likelier ones already hold `top_p`. One draw needs no sorting."""
    own = weights.gather(1, drawn)
    if drawn.shape[1] == 1:
        return own * (torch.where(weights > own, weights, 0).sum(-1, keepdim=True) < top_p)
    ranked = weights.sort(descending=True).values
    return own * (own >= ranked.gather(1, (ranked[:, :-1].cumsum(-1) < top_p).sum(-1, keepdim=True)))
