"""Shares a list of texts among threads, for the scorers that release the GIL."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import TypeVar

from toxcls.errors import InputError

T = TypeVar("T")
Item = TypeVar("Item")

_MOST_USEFUL = 16  # one thread reads and writes for them all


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


def in_order(work: Callable[[Item], T], items: Iterable[Item]) -> Iterator[T]:
    """`map` on all cores, or on $OMP_NUM_THREADS, which is also a worker's share. It reads a few items ahead."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    stated = os.environ.get("OMP_NUM_THREADS", "")
    if (threads := min(int(stated) if stated.isdecimal() else cores, _MOST_USEFUL)) < 2:
        yield from map(work, items)
        return
    from concurrent.futures import Future, ThreadPoolExecutor

    with ThreadPoolExecutor(threads) as pool:
        pending = deque[Future[T]]()
        try:
            for item in items:
                pending.append(pool.submit(work, item))
                if len(pending) > threads:
                    yield pending.popleft().result()
        except InputError:  # what was read before it is still good
            yield from map(Future.result, pending)
            raise
        yield from map(Future.result, pending)
