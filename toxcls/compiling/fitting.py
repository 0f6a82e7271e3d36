"""Trains the student. A text's score is its highest at the end of any word, so that is what is fitted."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from tqdm import tqdm

from toxcls.compiling.network import Student

LONGEST_TEXT = 1000  # pieces
_BATCH_PIECES, _LEAST_STEPS = 4096, 1000
_LEARNING_RATE, _DECAY = 4e-3, 0.03
_JOINED_SHARE = 0.7  # of the texts that end a sentence
_STRONG = 0.75  # a word's score on its own
_OTHER_LABELS, _LOGITS, _QUIET, _NAMING = 0.2, 0.03, 0.01, 0.1  # weights in the loss


class Examples(NamedTuple):
    texts: Sequence[NDArray[np.uint32]]  # as `PieceTable.pieces_of` gives them
    targets: NDArray[np.float32]  # [texts, outputs]
    ends_sentence: NDArray[np.bool_]
    alone: NDArray[np.float32]  # each piece's score as a text of its own


class _Batch(NamedTuple):
    pieces: Tensor  # [length, rows]
    owners: Tensor  # the same shape: which of `targets` a word's last piece belongs to, and -1 for any other
    targets: Tensor


def fit(examples: Examples, features: Tensor, epochs: int, seed: int, progress: bool) -> Student:
    random, size = np.random.default_rng(seed), sum(map(len, examples.texts))
    budget = int(np.clip(epochs * size / _LEAST_STEPS, 256, _BATCH_PIECES))  # a small corpus needs small batches
    with _without_denormals(), torch.random.fork_rng(devices=[]), torch.inference_mode(False), torch.enable_grad():
        torch.manual_seed(seed)
        student, alone = Student(features, examples.targets.shape[1]), torch.from_numpy(examples.alone)
        optimiser = torch.optim.AdamW(student.parameters(), betas=(0.9, 0.98), weight_decay=_DECAY, fused=True)
        done = 0
        with tqdm(
            desc="Training", total=epochs * size, unit=" pieces", unit_scale=True, leave=False, disable=not progress
        ) as meter:
            for _ in range(epochs):
                for rows in _rows_of_batches(examples, budget, random):
                    done += (read := sum(len(examples.texts[text]) for row in rows for text in row))
                    share = done / (epochs * size)
                    optimiser.param_groups[0]["lr"] = _LEARNING_RATE * min(share * 30, 1.01 - share)
                    optimiser.zero_grad()
                    batch = _batch(examples, rows)
                    (_loss(student(batch.pieces), batch, alone) * 16 / budget).backward()
                    nn.utils.clip_grad_norm_(student.parameters(), 1)
                    optimiser.step()
                    meter.update(read)
    return student


@contextmanager
def _without_denormals() -> Iterator[None]:
    """The optimiser's averages for a rare piece fade into such numbers, which are very slow."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)


def _rows_of_batches(examples: Examples, budget: int, random: np.random.Generator) -> Iterator[list[list[int]]]:
    """A row is one text, or several in a row, from which the student learns to find an insult late in a document."""
    order = random.permutation(len(examples.texts))
    goes_on = examples.ends_sentence[order] & (random.random(len(order)) < _JOINED_SHARE)
    starts = np.flatnonzero(np.r_[True, ~goes_on[:-1]])
    lengths = np.add.reduceat(np.array([len(examples.texts[text]) for text in order]), starts)
    rows, batches = np.split(order, starts[1:]), [list[list[int]]()]
    for at in np.argsort(lengths, kind="stable").tolist():
        if batches[-1] and (len(batches[-1]) + 1) * max(lengths[at], 8) > budget:
            batches.append([])
        batches[-1].append(rows[at].tolist())
    return (batches[at] for at in random.permutation(len(batches)))


def _batch(examples: Examples, rows: list[list[int]]) -> _Batch:
    texts = [text for row in rows for text in row]
    lengths = np.array([len(examples.texts[text]) for text in texts])
    row_lengths = np.add.reduceat(lengths, np.cumsum([0, *map(len, rows[:-1])]))
    filled = np.arange(row_lengths.max()) < row_lengths[:, None]
    pieces, owners = np.zeros(filled.shape, np.int64), np.zeros(filled.shape, np.int64)
    pieces[filled] = np.concatenate([examples.texts[text] for text in texts])
    owners[filled] = np.repeat(np.arange(len(texts)), lengths)
    arrays = (pieces >> 1).T, np.where(pieces & 1, owners, -1).T, examples.targets[texts]
    return _Batch(*(torch.from_numpy(np.ascontiguousarray(array)) for array in arrays))


def _loss(logits: Tensor, batch: _Batch, alone: Tensor) -> Tensor:
    asked, targets = batch.owners >= 0, batch.targets
    logits, owners = logits[asked], batch.owners[asked]
    peaks = torch.full_like(targets, -20).scatter_reduce(0, owners[:, None].expand_as(logits), logits, "amax")
    misses = nn.functional.binary_cross_entropy_with_logits(peaks, targets, reduction="none")
    # The order among low scores decides a gate's band, and cross-entropy hardly sees it. A plain label has no logit.
    distances = nn.functional.huber_loss(peaks, targets.logit(1e-4), reduction="none", delta=2)
    misses = misses + _LOGITS * distances * ((targets > 0) & (targets < 1))

    # So that matches name the right words: each strong word raises the score, and it falls again after them.
    scores, strength = logits[:, 0], alone[batch.pieces[asked]]
    is_strong, least = strength >= _STRONG, torch.minimum(strength, targets[owners, 0]).logit(0.1)
    unnamed = (least - scores).relu()[is_strong & (least > 0)]
    lingering = nn.functional.softplus(scores + 2)[~is_strong & (scores < peaks[owners, 0])]
    return misses[:, 0].sum() + _OTHER_LABELS * misses[:, 1:].sum() + _NAMING * unnamed.sum() + _QUIET * lingering.sum()
