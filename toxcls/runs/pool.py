"""The one way to work in parallel: each process loads a worker once, and gets an item whenever it is free."""

import re
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any, Protocol

from toxcls.errors import InputError, first_line

_TRIES = 3
_worker: Any  # in each process of a pool


class Process(Protocol):
    """An executor with one process, on this machine or on Ray."""

    def submit(self, function: Callable[..., Any], /, *arguments: Any) -> Future[Any]: ...

    def shutdown(self, *, wait: bool, kill_workers: bool) -> None: ...


def on_any_device(signature: str) -> str:
    """Without the precision that `auto` chose for the device at hand."""
    return re.sub(r"\|precision:[^|]*", "", signature)


class Pool:
    """Up to `size` processes, each with a copy of `worker`. Asking for its `signature` loads it.

    All must have the `signature` that is given, or else that of the first. A process gets an item only once it has
    loaded, so that none waits for a node that is lost. With `works_here`, none is started for a single item.
    """

    def __init__(self, worker: Any, spawn: Callable[[], Process], size: int, signature: str, works_here: bool) -> None:
        self.size, self.signature = size, signature
        self._worker, self._spawn, self._works_here = worker, spawn, works_here
        self._comparable: Callable[[str], str] = str if signature else on_any_device
        self._busy: dict[Future[Any], tuple[Process, int | None]] = {}  # with no item's place, it is starting
        self._free: list[Process] = []
        self._failed_starts = 0
        while not self.signature:
            self._grow(1)
            self._next()

    def map(self, function: Callable[[Any, Any], Any], items: Sequence[Any]) -> Iterator[tuple[int, Any]]:
        """Each item's place and `function(worker, item)`, as they end; or a RuntimeError, if its workers keep dying."""
        if self._works_here and min(self.size, len(items)) < 2:
            yield from enumerate(function(self._worker, item) for item in items)
            return
        waiting, left, deaths = deque(range(len(items))), len(items), Counter[int]()
        while left:
            self._grow(min(self.size, left))
            while waiting and self._free:
                process, due = self._free.pop(), waiting.popleft()
                self._busy[process.submit(_caught, _call, function, items[due])] = process, due
            at, result = self._next()
            if at is None:
                continue
            deaths[at] += result is None
            if result is None and deaths[at] < _TRIES:
                waiting.appendleft(at)
            else:
                left -= 1
                yield at, RuntimeError(f"{_TRIES} workers died over it") if result is None else result

    def close(self) -> None:
        for process in self._free:
            process.shutdown(wait=False, kill_workers=False)
        for process, _ in self._busy.values():
            process.shutdown(wait=True, kill_workers=True)

    def _grow(self, size: int) -> None:
        for _ in range(size - len(self._free) - len(self._busy)):
            process = self._spawn()
            self._busy[process.submit(_caught, _start, self._worker)] = process, None

    def _next(self) -> tuple[int | None, Any]:
        """The place and result of the next call to end. The result is None if its process died."""
        future = wait(self._busy, return_when=FIRST_COMPLETED).done.pop()
        process, at = self._busy.pop(future)
        if death := future.exception():
            process.shutdown(wait=True, kill_workers=True)  # it may only be out of reach
            self._failed_starts += at is None
            if self._failed_starts >= _TRIES * self.size:
                raise RuntimeError(f"the workers die as they start: {first_line(death)}")
            return at, None
        self._free.append(process)
        if isinstance(result := future.result(), Exception):
            raise result
        if at is None:
            self.signature = self.signature or result
            if self._comparable(result) != self._comparable(self.signature):
                raise InputError(f"a worker has other lists, models or --precision: {result}, not {self.signature}")
        return at, result


def _start(worker: Any) -> Any:
    global _worker
    _worker = worker
    return worker.signature


def _call(function: Callable[[Any, Any], Any], item: Any) -> Any:
    return function(_worker, item)


def _caught(function: Callable[..., Any], *arguments: Any) -> Any:
    """An error comes back as a result, so that a future fails only if its process has died."""
    try:
        return function(*arguments)
    except Exception as error:
        return (InputError if isinstance(error, InputError) else RuntimeError)(f"on a worker: {first_line(error)}")
