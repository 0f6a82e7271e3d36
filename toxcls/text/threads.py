"""Shares a list of texts among threads, for the scorers that release the GIL."""

from collections.abc import Callable
from itertools import pairwise
from typing import TypeVar

from toxcls.errors import InputError

T = TypeVar("T")


def check_threads(threads: int) -> int:
    if not 1 <= threads <= 1024:
        raise InputError(f"threads must be from 1 to 1024, not {threads}")
    return threads


def in_parts(count: int, threads: int, work: Callable[[int, int], T]) -> list[T]:
    """Calls `work(begin, end)` for each part."""
    if threads < 2:
        return [work(0, count)]
    from concurrent.futures import ThreadPoolExecutor

    first, *others = pairwise(count * part // threads for part in range(threads + 1))
    with ThreadPoolExecutor(threads - 1) as pool:
        rest = [pool.submit(work, *span) for span in others]
        return [work(*first), *(future.result() for future in rest)]
