"""Texts with their labels, for anything that is trained."""

import warnings
from collections.abc import Iterable
from itertools import compress

import numpy as np
from numpy.typing import ArrayLike, NDArray

from toxcls.errors import InputError, as_texts
from toxcls.scorer import Scorer


def labelled(texts: Iterable[str], labels: ArrayLike | Scorer) -> tuple[list[str], NDArray[np.float32]]:
    """`labels` are numbers from 0 to 1, or a teacher."""
    rows = as_texts(texts)
    if isinstance(labels, Scorer):
        results = labels.analyze(rows)
        read = check_read([not each.unread for each in results])
        rows, labels = list(compress(rows, read)), [each.score for each in compress(results, read)]
    scores = np.asarray(labels, np.float32)
    if scores.shape != (len(rows),) or not ((scores >= 0) & (scores <= 1)).all():
        raise InputError("there must be one label from 0 to 1 for each text")
    return rows, scores


def check_read(read: list[bool]) -> list[bool]:
    """A text that the teacher did not read must not be learnt as clean. Any large corpus has a few."""
    problem = f"the scorer cannot read {read.count(False):,} of the {len(read):,} texts"
    if 2 * sum(read) < len(read):
        raise InputError(f"{problem}; name their language with --lang, or a --scorer that reads it")
    if not all(read):
        warnings.warn(f"{problem}, so they are left out", stacklevel=2)
    return read


def count_toxic(is_toxic: NDArray[np.bool_], least: int) -> int:
    """There must be `least` rows of each class."""
    toxic, clean = int(is_toxic.sum()), int((~is_toxic).sum())
    if min(toxic, clean) < least:
        raise InputError(f"training needs at least {least} toxic and {least} clean rows, not {toxic} and {clean}")
    return toxic


def held_out(is_toxic: NDArray[np.bool_], every: int, seed: int = 0) -> NDArray[np.bool_]:
    """One in `every` rows of each class, drawn at random."""
    order, held = np.random.default_rng(seed).permutation(len(is_toxic)), np.zeros(len(is_toxic), np.bool_)
    for in_class in is_toxic, ~is_toxic:
        held[order[in_class[order]][::every]] = True
    return held
