"""Groups a stream of texts, so that memory stays flat."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from toxcls.errors import InputError

T = TypeVar("T")
_BATCH_CHARACTERS = 4_000_000


def batches(items: Iterable[T], size: int = 8192, length: Callable[[Any], int] = len) -> Iterator[list[T]]:
    batch, characters = [], 0
    try:
        for item in items:
            batch.append(item)
            characters += length(item)
            if len(batch) == size or characters > _BATCH_CHARACTERS:
                yield batch
                batch, characters = [], 0
    except InputError:
        if batch:
            yield batch  # the rows before a bad one are not lost
        raise
    if batch:
        yield batch
