"""Lets threads share one model fairly, so that a short job never waits for the whole of a long one."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Condition

SHARED_WORK: ContextVar[Callable[[], bool] | None] = ContextVar("shared_work", default=None)
"""A server sets this to say whether the work is still wanted. A model then runs in small batches, and asks often."""
_OFFER_TURN: ContextVar[Callable[[], None] | None] = ContextVar("offer_turn", default=None)


class AbandonedError(Exception):
    pass


def check_wanted() -> None:
    if (is_wanted := SHARED_WORK.get()) and not is_wanted():
        raise AbandonedError


def give_way() -> None:
    """For a long job to call wherever it could be dropped, or another thread could use its models for a while."""
    if offer := _OFFER_TURN.get():
        offer()
    check_wanted()


class FairLock:
    """A lock that serves in the order of asking. A plain one goes back to the thread that has just released it."""

    def __init__(self) -> None:
        self._changed = Condition()
        self._line: list[object] = []

    def __reduce__(self) -> tuple[object, ...]:
        return FairLock, ()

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

    @contextmanager
    def in_slices(self, seconds: float) -> Iterator[None]:
        """Holds the turn, but goes to the end of the line at the first `give_way` after each slice of time."""
        since = 0.0

        def offer() -> None:
            nonlocal since
            if time.monotonic() - since >= seconds:
                self.__exit__()
                self.__enter__()
                since = time.monotonic()

        with self:
            since, before = time.monotonic(), _OFFER_TURN.set(offer)
            try:
                yield
            finally:
                _OFFER_TURN.reset(before)
