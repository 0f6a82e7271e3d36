"""The model of inline markup that documents and the translator share: a text is a list of pieces."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from toxcls.documents.escapes import Escapes
from toxcls.text.words import Span

SPACE = " \t\r\n\f"


class Role(Enum):
    TEXT = auto()
    OPEN = auto()
    CLOSE = auto()
    VERBATIM = auto()  # markup that stands alone, or text that is not to be translated
    PLACEHOLDER = auto()  # the same, where the sentence needs a word in its place
    BREAK = auto()


class Piece(NamedTuple):
    """A span of the content. `shown` is what a reader sees of it, and `name` says which pieces pair up."""

    role: Role
    start: int
    end: int
    shown: str = ""
    name: str = ""
    spelling: "Escapes | list[Piece] | None" = None  # how the span gives `shown`, or the pieces in it that do
    partner: Span | None = None  # the other half of a pair

    @property
    def span(self) -> Span:
        return self.start, self.end

    def letters(self, content: str) -> Iterator["Piece"]:
        """Each character of `shown` with its own place. An escape is not divided."""
        role, start, end, shown, name, spelling, _ = self
        if isinstance(spelling, list):
            yield from (letter for piece in spelling for letter in piece.letters(content))
        elif content[start:end] == shown:
            yield from (Piece(role, at, at + 1, char, name) for at, char in enumerate(shown, start))
        elif spelling:
            done = start
            for found in spelling.pattern.finditer(content[start:end]):
                left, right = start + found.start(), start + found.end()
                yield from piece_of(content, done, left, None, role, name).letters(content)
                yield from Piece(role, left, right, spelling.meaning(found[0]), name).letters(content)
                done = right
            yield from piece_of(content, done, end, None, role, name).letters(content)
        else:
            yield self


class Edit(NamedTuple):
    """What replaces a span. A piece in it is copied from the content, with the edits that lie inside that."""

    start: int
    end: int
    new: str | Sequence[str | Piece]


def piece_of(
    content: str, start: int, end: int, escapes: Escapes | None = None, role: Role = Role.TEXT, name: str = ""
) -> Piece:
    raw = content[start:end]
    return Piece(role, start, end, escapes.decoded(raw) if escapes else raw, name, escapes)


def piece_around(role: Role, start: int, end: int, inner: list[Piece], name: str = "") -> Piece:
    return Piece(role, start, end, "".join(each.shown for each in inner), name, inner)


def text_pieces(content: str, start: int, end: int, escapes: Escapes | None = None) -> Iterator[Piece]:
    """Space at either end is a piece of its own, so that it can stay where it is."""
    raw = content[start:end]
    first = end - len(raw.lstrip(SPACE))
    last = max(start + len(raw.rstrip(SPACE)), first)
    for left, right in ((start, first), (first, last), (last, end)):
        if left < right:
            yield piece_of(content, left, right, escapes)


def paired(pieces: Sequence[Piece]) -> list[Piece]:
    """Gives each tag its partner. One whose partner is missing, or lies across another pair, stands alone."""
    found = list(pieces)
    partners: dict[int, Span | None] = {}
    waiting: list[int] = []
    names: Counter[str] = Counter()
    for at, piece in enumerate(pieces):
        if piece.role is Role.OPEN:
            partners[at] = None
            waiting.append(at)
            names[piece.name] += 1
        elif piece.role is Role.CLOSE:
            partners[at] = None
            while names[piece.name] and not partners[at]:
                opening = waiting.pop()
                names[pieces[opening].name] -= 1
                if pieces[opening].name == piece.name:
                    partners[opening], partners[at] = piece.span, pieces[opening].span
    for at, partner in partners.items():
        found[at] = Piece(pieces[at].role if partner else Role.VERBATIM, *pieces[at][1:6], partner)
    return found


def spliced(content: str, edits: Iterable[Edit]) -> str:
    """Of two edits that overlap, the first holds."""
    ordered = sorted(edits, key=lambda edit: edit.start)

    def copied(start: int, end: int, is_inner: bool) -> Iterator[str]:
        done = start
        for at in range(bisect_left(ordered, start + is_inner, key=lambda edit: edit.start), len(ordered)):
            left, right, new = ordered[at]
            if left > end - is_inner:
                break
            if left >= done:
                yield content[done:left]
                for part in [new] if isinstance(new, str) else new:
                    yield from [part] if isinstance(part, str) else copied(part.start, part.end, is_inner=True)
                done = right
        yield content[done:end]

    return "".join(copied(0, len(content), is_inner=False))
