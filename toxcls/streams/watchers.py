"""What reads a stream by the character, and how allowed phrases are kept from it."""

from typing import Protocol

from toxcls.text.masking import masked, outside
from toxcls.text.words import Span


class Watcher(Protocol):
    """A scorer with a state, which reads each character once. Offsets are into the whole text."""

    @property
    def unread(self) -> bool:
        """Whether the text so far is in a language that it does not read, whatever the script."""

    def read(self, chunk: str, is_last: bool) -> tuple[int, list[Span]]:
        """Where later toxic spans may start, and those that the chunk made certain."""


class Cover:
    """Passes a stream on with `fill` in place of what `phrases` finds, and holds back what may yet be one."""

    def __init__(self, phrases: Watcher, fill: str) -> None:
        self._phrases, self._fill = phrases, fill
        self._held, self._passed = "", 0

    def read(self, chunk: str, is_last: bool) -> tuple[str, list[Span]]:
        """The text that is now certain, and the places of the phrases in it."""
        settled, found = self._phrases.read(chunk, is_last)
        first, held = self._passed, self._held + chunk
        self._passed = max(first, settled, *(end for _, end in found))
        text, self._held = held[: self._passed - first], held[self._passed - first :]
        return masked(text, [(start - first, end - first) for start, end in found], self._fill), found


class AllowingWatcher:
    def __init__(self, watcher: Watcher, cover: Cover) -> None:
        self._watcher, self._cover = watcher, cover
        self._allowed: list[Span] = []

    @property
    def unread(self) -> bool:
        return self._watcher.unread

    def read(self, chunk: str, is_last: bool) -> tuple[int, list[Span]]:
        text, found = self._cover.read(chunk, is_last)
        settled, spans = self._watcher.read(text, is_last)
        allowed = self._allowed + found
        self._allowed = [span for span in allowed if span[1] > settled]
        return settled, [part for span in spans for part in outside(span, allowed)]
