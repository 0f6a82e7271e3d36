"""Trains the student. A text's score is that of its worst sentence, so that is what is fitted."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from tqdm import tqdm

from toxcls.compiled.stored import OUTPUTS
from toxcls.compiling.network import Student
from toxcls.storage import replacing

LONGEST_TEXT = 1000  # pieces
_ASKED, _OPENS_SENTENCE = 1, 2  # a piece's flags
_BATCH_PIECES, _LEAST_STEPS = 8192, 1000
_LEARNING_RATE, _SPARSE_RATE, _DECAY = 4e-3, 0.1, 0.03
_JOINED_SHARE = 0.3
_OTHER_LABELS, _DOUBT, _VIEWS = 0.15, 0.01, 0.1  # weights in the loss


class Examples(NamedTuple):
    texts: Sequence[NDArray[np.uint32]]  # as `PieceTable.pieces_of` gives them, and none empty
    targets: NDArray[np.float32]  # [texts, outputs]; NaN where it is not known
    weights: NDArray[np.float32]
    # Each source but 0 has its own intercept and weights on the outputs, which are dropped afterwards. Otherwise a
    # corpus that is mostly toxic would make its language toxic, and one about hate would excuse all other abuse.
    sources: NDArray[np.int64]


def fit(
    make: Callable[[], Student],
    lessons: Callable[[int], Examples],
    epochs: int,
    doubt: int = 0,
    seed: int = 0,
    progress: bool = False,
    saved: Path | None = None,
    pace: float = 1,
    closeness: float = 0.02,
) -> Student:
    """`lessons` gives each epoch's examples, and `doubt` is that output. It goes on from the last epoch in `saved`.

    `pace` scales the learning rates, and `closeness` weighs the distance from a graded target's logit.
    """
    with _without_denormals(), torch.random.fork_rng(devices=[]), torch.inference_mode(False), torch.enable_grad():
        torch.default_generator.manual_seed(seed)
        student = make()
        views = nn.Embedding(256, 1 + OUTPUTS, padding_idx=0, _weight=torch.zeros(256, 1 + OUTPUTS))
        tables = [each.weight for each in student.modules() if isinstance(each, nn.Embedding | nn.EmbeddingBag)]
        dense = [each for each in student.parameters() if all(each is not table for table in tables)]
        adam = torch.optim.AdamW([*dense, views.weight], betas=(0.9, 0.98), weight_decay=_DECAY, fused=True)
        adagrad = torch.optim.Adagrad(tables, initial_accumulator_value=1e-7)
        parts: list[nn.Module | torch.optim.Optimizer] = [student, views, adam, adagrad]
        first = 0
        if saved and saved.exists():
            first, *states = torch.load(saved, weights_only=True)
            for part, state in zip(parts, states, strict=True):
                part.load_state_dict(state)
        for epoch in tqdm(range(first, epochs), "Training", unit=" epochs", leave=False, disable=not progress):
            examples, random = lessons(epoch), np.random.default_rng([seed, epoch])
            torch.default_generator.manual_seed(int(random.integers(2**32)))
            # A small corpus needs small batches.
            budget = int(np.clip(epochs * sum(map(len, examples.texts)) / _LEAST_STEPS, 256, _BATCH_PIECES))
            batches = _rows_of_batches(examples, budget, random)
            for at, rows in enumerate(batches, 1):
                share = (epoch + at / len(batches)) / epochs
                for optimiser, rate in (adam, _LEARNING_RATE), (adagrad, _SPARSE_RATE):
                    optimiser.param_groups[0]["lr"] = pace * rate * min(share * 30, 1.01 - share)
                    optimiser.zero_grad()
                (_loss(student, views, examples, rows, doubt, closeness) * 16 / budget).backward()
                nn.utils.clip_grad_norm_(dense, 1)
                adam.step()
                with torch.sparse.check_sparse_tensor_invariants(False):
                    adagrad.step()
            if saved:
                with replacing(saved) as draft:
                    torch.save([epoch + 1, *(part.state_dict() for part in parts)], draft)
    return student


@contextmanager
def _without_denormals() -> Iterator[None]:
    """The optimiser's averages fade into such numbers, which are very slow."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)


def _rows_of_batches(examples: Examples, budget: int, random: np.random.Generator) -> list[list[list[int]]]:
    """A row is one text, or several in a row, from which the student learns that each sentence answers for itself."""
    order = random.permutation(len(examples.texts))
    starts = np.flatnonzero(np.r_[True, random.random(len(order) - 1) >= _JOINED_SHARE])
    lengths = np.add.reduceat(np.array(list(map(len, examples.texts)))[order], starts).tolist()
    edges, texts, batches = [*starts.tolist(), len(order)], order.tolist(), [list[list[int]]()]
    for at in np.argsort(lengths, kind="stable").tolist():
        if batches[-1] and (len(batches[-1]) + 1) * max(lengths[at], 8) > budget:
            batches.append([])
        batches[-1].append(texts[edges[at] : edges[at + 1]])
    return [batches[at] for at in random.permutation(len(batches))]


def _read(student: Student, examples: Examples, rows: list[list[int]]) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """The logits of each text, sentence and word, and each sentence's number of words."""
    texts = [examples.texts[text] for row in rows for text in row]
    pieces, starts = np.concatenate(texts).astype(np.int64), np.cumsum([0, *map(len, texts)])
    pieces[starts[:-1]] |= _OPENS_SENTENCE
    row_lengths = np.diff(starts[np.cumsum([0, *map(len, rows)])])
    row, column = np.nonzero(np.arange(row_lengths.max()) < row_lengths[:, None])
    grid = np.zeros((row_lengths.max(), len(rows)), np.int64)
    grid[column, row] = pieces >> 2
    opens = (pieces & _OPENS_SENTENCE) > 0
    asked = ((pieces & _ASKED) > 0) | np.roll(opens, -1)  # a long text may have been cut within a word
    lengths = torch.from_numpy(np.add.reduceat(asked, np.flatnonzero(opens), dtype=np.int64))
    words, sentences = student(torch.from_numpy(grid), torch.from_numpy((column * len(rows) + row)[asked]), lengths)
    counts = torch.from_numpy(np.add.reduceat(opens, starts[:-1], dtype=np.int64))
    return torch.segment_reduce(sentences, "max", lengths=counts), sentences, words, lengths


def _loss(
    student: Student, views: nn.Embedding, examples: Examples, rows: list[list[int]], doubt: int, closeness: float
) -> Tensor:
    own = [text for row in rows for text in row]
    targets, weights, sources = (torch.from_numpy(each[own]) for each in examples[1:])
    logits, sentences, words, lengths = _read(student, examples, rows)
    is_score = torch.arange(targets.shape[1]) == 0
    intercept, view = views(sources).split([1, OUTPUTS], 1)
    is_free = torch.tensor([not at or (at >= len(is_score) and at != doubt) for at in range(OUTPUTS)])
    shift = 4 * intercept + (view * logits * is_free).sum(1, keepdim=True)
    logits, is_known = logits[:, : len(is_score)] + shift * is_score, ~targets.isnan()
    targets, cross_entropy = targets.nan_to_num(), nn.functional.binary_cross_entropy_with_logits
    # The order among low scores decides a gate's band, and cross-entropy hardly sees it. A plain label has no logit.
    distances = nn.functional.huber_loss(logits, targets.logit(1e-4), reduction="none", delta=2)
    misses = cross_entropy(logits, targets, reduction="none") + closeness * distances * ((targets > 0) & (targets < 1))
    penalty: Tensor = _VIEWS * view.square().sum()
    loss: Tensor = weights @ (misses * is_known) @ torch.where(is_score, 1, _OTHER_LABELS) + penalty
    if not doubt:
        return loss
    outcomes = sentences[:, 0].detach().sigmoid().repeat_interleave(lengths)
    return loss + _DOUBT * cross_entropy(words[:, doubt], outcomes, reduction="sum")
