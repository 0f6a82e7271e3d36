"""The handle that `scorer.stream()` gives."""

from collections.abc import Callable

from toxcls.streams.guard import Answer, Guard


class Stream:
    """One text, in chunks that may be cut anywhere. One thread at a time."""

    def __init__(self, guard: Guard, judge: Callable[[list[str]], list[Answer]]) -> None:
        self._guard, self._judge = guard, judge

    @property
    def toxic(self) -> bool:
        """Whether anything has been masked or cut off."""
        return self._guard.toxic

    @property
    def unread(self) -> bool:
        """Whether the text so far, or a sentence that was judged alone, is unread. It is passed on all the same."""
        return self._guard.unread

    @property
    def stopped(self) -> bool:
        """Whether `on_toxic="stop"` has ended the text. Nothing more will come out."""
        return self._guard.stopped

    def feed(self, chunk: str) -> str:
        """The text that is now safe to show, which may be none."""
        return self._pass(chunk, False)

    def close(self) -> str:
        """Ends the text, and gives what was held back."""
        return "" if self._guard.is_closed else self._pass("", True)

    def _pass(self, chunk: str, is_last: bool) -> str:
        sentences = self._guard.take(chunk, is_last)
        return self._guard.release(self._judge(sentences) if sentences else [])


def guard_of(stream: Stream) -> Guard:
    """For a server, which has sentences judged in its own batches."""
    return stream._guard
