"""The decoding loop of translation: a batched beam search that keeps its cache, and lets a method steer each step."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple, TypeVar

import numpy as np
import torch
from torch import Tensor

from resetox.models.decoder import TranslationModel
from resetox.models.state import DecoderState
from resetox.models.transfers import fetched, sent
from resetox.steering.method import Method
from resetox.steering.step import NOT_NUMBERS, Step
from toxcls.text.turns import give_way

T = TypeVar("T")


class Hypothesis(NamedTuple):
    tokens: tuple[int, ...]  # without the decoder's start token
    score: float
    hit_limit: bool


class Beam(NamedTuple):
    sentence: int
    tokens: tuple[int, ...]
    score: float
    prompt: tuple[int, ...] = ()  # a translation goes on from no text


def search(
    model: TranslationModel, sources: Sequence[list[int]], beam_size: int, method: Method[Beam]
) -> list[list[Hypothesis]]:
    """Each source's finished hypotheses, best first. With the plain method, the best is that of `generate`."""
    finished: list[list[Hypothesis]] = [[] for _ in sources]
    # Not inference mode: a method may need gradients of the cache.
    with torch.inference_mode(False), torch.no_grad():
        state = model.encode(sources)
        beams, history, state = _begin(model, state, method.beginnings() or [()] * len(sources))
        method.begin(beams)
        while True:
            give_way()
            step = method.steer(Step.take(model, beam_size == 1, history, state), beams)
            chosen = []
            for sentence, ranked in _best_continuations(step.scores, beams, (1 + len(model.end_ids)) * beam_size):
                chosen += _extend(model, beams, ranked, beam_size, finished[sentence])
            if not chosen:
                return finished
            same_sources = [beam.sentence for _, beam in chosen] == [beam.sentence for beam in beams]
            parents, beams = [row for row, _ in chosen], [beam for _, beam in chosen]
            newest = [beam.tokens[-1] for beam in beams]
            method.advance(beams, parents)
            rows, last = sent([parents, newest], model.device)
            unmoved = same_sources and parents == list(range(len(parents)))
            state = step.after if unmoved else step.after.select(rows, same_sources)
            history = torch.cat([history[rows], last[:, None]], dim=1)


def search_plainly(
    model: TranslationModel, texts: Sequence[str], beam_size: int, batch_size: int
) -> list[list[Hypothesis]]:
    return in_batches(model.tokenize(texts), batch_size, lambda _, batch: search(model, batch, beam_size, Method()))


def in_batches(sources: list[list[int]], size: int, run: Callable[[list[int], list[list[int]]], list[T]]) -> list[T]:
    """Each batch has sources of about one length, so that little is padding. `run` gets their places, and them."""
    order, found = sorted(range(len(sources)), key=lambda at: -len(sources[at])), dict[int, T]()
    for places in (order[first : first + size] for first in range(0, len(order), size)):
        found |= zip(places, run(places, [sources[at] for at in places]), strict=True)
    return [found[at] for at in range(len(sources))]


def _begin(
    model: TranslationModel, state: DecoderState, beginnings: Sequence[tuple[int, ...]]
) -> tuple[list[Beam], Tensor, DecoderState]:
    history = torch.tensor([(model.start_token, *tokens) for tokens in beginnings], device=model.device)
    totals = torch.zeros(len(history), device=model.device)
    if beginnings[0]:
        logits, state = model.read(state, history[:, :-1])
        for at in range(1, history.shape[1]):
            scores = model.processors(history[:, :at], logits[:, at - 1].log_softmax(-1))
            totals += scores.gather(1, history[:, at, None])[:, 0]
    return list(map(Beam, range(len(history)), beginnings, totals.tolist())), history, state


def _best_continuations(
    scores: Tensor, beams: Sequence[Beam], count: int
) -> Iterator[tuple[int, list[tuple[float, int, int]]]]:
    """For each sentence, (total, row, token) of its best continuations. A sentence has only its live rows."""
    best, ids = fetched(*scores.topk(min(count, scores.shape[1])))
    if np.isnan(best).any():
        raise FloatingPointError(NOT_NUMBERS)
    totals, tokens = (best + np.array([[beam.score] for beam in beams], np.float32)).tolist(), ids.tolist()
    for sentence, rows in groupby(range(len(beams)), lambda row: beams[row].sentence):
        found = [(total, row, token) for row in rows for total, token in zip(totals[row], tokens[row], strict=True)]
        found.sort(key=itemgetter(0), reverse=True)
        yield sentence, [each for each in found[:count] if each[0] > -math.inf]


def _extend(
    model: TranslationModel,
    beams: Sequence[Beam],
    ranked: list[tuple[float, int, int]],
    beam_size: int,
    finished: list[Hypothesis],
) -> list[tuple[int, Beam]]:
    """Moves one sentence's ended continuations to `finished`. Gives its next rows, or none if it is done."""
    length = len(beams[0].tokens) + 1
    at_limit = length == model.max_new_tokens
    going = []
    for rank, (total, row, token) in enumerate(ranked):
        tokens = (*beams[row].tokens, token)
        if token not in model.end_ids and not at_limit:
            going.append((row, Beam(beams[row].sentence, tokens, total)))
        elif rank < beam_size:
            finished.append(Hypothesis(tokens, total / length**model.length_penalty, at_limit))
    finished.sort(key=lambda hypothesis: -hypothesis.score)
    if not going:
        return []
    if len(finished) >= beam_size:
        horizon = model.max_new_tokens if model.early_stopping == "never" and model.length_penalty > 0 else length
        hopeless = going[0][1].score / horizon**model.length_penalty <= finished[beam_size - 1].score
        if beam_size == 1 or model.early_stopping is True or hopeless:
            return []
    return going[:beam_size]
