"""Lets threads share one model fairly, so that a short job never waits for the whole of a long one."""

from collections.abc import Callable
from contextvars import ContextVar
from threading import Condition

SHARED_WORK: ContextVar[Callable[[], bool] | None] = ContextVar("shared_work", default=None)
"""A server sets this to say whether the work is still wanted. A model then runs in small batches, and asks often."""


class AbandonedError(Exception):
    pass


def check_wanted() -> None:
    if (is_wanted := SHARED_WORK.get()) and not is_wanted():
        raise AbandonedError


class Turns:
    """A lock that serves in the order of asking. A plain one goes back to the thread that has just released it."""

    def __init__(self) -> None:
        self._changed = Condition()
        self._line: list[object] = []

    def __enter__(self) -> None:
        ticket = object()
        with self._changed:
            self._line.append(ticket)
            try:
                self._changed.wait_for(lambda: self._line[0] is ticket)
            except BaseException:  # an interrupt must not leave its place in the line
                self._line.remove(ticket)
                self._changed.notify_all()
                raise

    def __exit__(self, *_: object) -> None:
        with self._changed:
            del self._line[0]
            self._changed.notify_all()
