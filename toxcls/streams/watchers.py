"""What reads a stream by the character, and how allowed phrases are kept from it."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple, Protocol

from toxcls.text.masking import masked, outside
from toxcls.text.words import Span


class Finding(NamedTuple):
    """A toxic word, which has an `entry`, or a toxic sentence."""

    start: int
    end: int
    labels: Collection[str]
    entry: str | None = None
    sentence: str = ""
    """The one that was judged, if any."""
    is_toxic_without: Callable[[Sequence[Span]], bool] | None = None
    """Whether a sentence is still toxic when these parts of it are left out."""
    is_spared: bool = False
    """It is reported, and not masked."""
    is_faint: bool = False
    """It does not count in code, which is full of odd names that a classifier takes for insults."""


class Watcher(Protocol):
    """A scorer with a state, which reads each character once. Offsets are into the whole text."""

    @property
    def unread(self) -> bool:
        """Whether the text so far is in a language that it does not read, whatever the script."""

    def read(self, chunk: str, is_last: bool) -> tuple[int, list[Finding]]:
        """Where later findings may start, and those that the chunk made certain."""


class Cover:
    """Passes a stream on with `fill` in place of what `phrases` finds, and holds back what may yet be one."""

    def __init__(self, phrases: Watcher, fill: str) -> None:
        self._phrases, self._fill = phrases, fill
        self._held, self._passed = "", 0

    def read(self, chunk: str, is_last: bool) -> tuple[str, list[Span]]:
        """The text that is now certain, and the places of the phrases in it."""
        settled, findings = self._phrases.read(chunk, is_last)
        first, held, found = self._passed, self._held + chunk, [(each.start, each.end) for each in findings]
        self._passed = max(first, settled, *(end for _, end in found))
        text, self._held = held[: self._passed - first], held[self._passed - first :]
        return masked(text, [(start - first, end - first) for start, end in found], self._fill), found


class Wrapping:
    """The base of a watcher that changes another's findings."""

    def __init__(self, watcher: Watcher) -> None:
        self._watcher = watcher

    @property
    def unread(self) -> bool:
        return self._watcher.unread


class AllowingWatcher(Wrapping):
    def __init__(self, watcher: Watcher, cover: Cover) -> None:
        super().__init__(watcher)
        self._cover, self._allowed = cover, list[Span]()

    def read(self, chunk: str, is_last: bool) -> tuple[int, list[Finding]]:
        text, phrases = self._cover.read(chunk, is_last)
        settled, found = self._watcher.read(text, is_last)
        allowed = self._allowed + phrases
        self._allowed = [span for span in allowed if span[1] > settled]
        return settled, [it._replace(start=a, end=b) for it in found for a, b in outside((it.start, it.end), allowed)]
