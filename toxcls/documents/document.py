"""What every format is read into: units of text with their places, and the edits that put other texts there."""

import re
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np

from toxcls.documents.escapes import Escapes
from toxcls.documents.inline import Inline, Part
from toxcls.documents.locales import UNSTATED, Direction, in_latin_letters
from toxcls.documents.pieces import Edit, Piece, Role, spliced, text_pieces
from toxcls.errors import InputError, as_texts
from toxcls.text.words import Span

# Ordinary text takes up to 60 bytes of memory for each byte, and a mark up to 2,000.
MAX_LENGTH, MAX_MARKS = 50_000_000, 5_000_000
MAX_DEPTH = 200
LINE_END = re.compile(r"\r\n|\r|\n")
_ADDRESS = r"[a-z]++://[!#-&(-;=?-[\]-~]*+|\.{0,2}/[\w.-]++/[\w./-]*+|[\w./-]*/[\w-]++\.[a-z]{2,4}\b"
_ADDRESSES = re.compile(rf"(?<![\w./\\-])(?:{_ADDRESS})", re.ASCII)
_HAS_WORDS = re.compile(r"[A-Za-z]|[^\0-\x7f\s]").search


@dataclass(eq=False, slots=True)
class Unit:
    """In a bilingual file `text` is the translation of `source`, and is None where there is none yet."""

    key: str
    text: Inline | None
    source: Inline | None = None
    language: str | None = None  # of `text`, where the file says
    source_language: str | None = None
    doubt: str | None = None  # why a person should check any new text here
    is_locked: bool = False  # it is read, and never translated
    escaped: Callable[[str], str] = str
    is_note: bool = False  # it is scored and masked, and no more
    place: Any = None  # what the format needs to write it, or to match it with its source

    @property
    def original(self) -> Inline:
        """The side whose markup a new text has."""
        side = self.text or self.source
        assert side
        return side

    @property
    def wants_translation(self) -> bool:
        return not self.is_locked and not (self.source and self.text) and self.original.has_text


class Change(NamedTuple):
    """`text` is a marked text; `masked` is the plain one, with some characters hidden."""

    text: str | None = None
    masked: str | None = None
    is_doubtful: bool = False


class Rewriting(NamedTuple):
    unit: Unit
    parts: list[Part] | None  # None if the text stays
    is_doubtful: bool

    @property
    def spelt(self) -> list[str | Piece]:
        return spelt(self.parts or (), self.unit.escaped)


class Document:
    noun: ClassVar[str]
    """What a key is the name of."""
    is_bilingual: ClassVar[bool] = False
    """Such a format also has a mark for doubt."""
    has_keys_for_sources: ClassVar[bool] = False
    """A program finds its texts by their sources, which therefore may not change."""
    marks: ClassVar[str] = '\r\n<{"'
    """The characters that may start another part."""

    def __init__(self, content: str, direction: Direction = UNSTATED) -> None:
        if len(content) > MAX_LENGTH or sum(map(content.count, self.marks)) > MAX_MARKS:
            limits = f"{MAX_LENGTH:,} characters, of which {MAX_MARKS:,} may be line ends and marks of its syntax"
            raise InputError(f"a document may have at most {limits}; split it")
        self.content, self.direction = content, direction
        self.newline = first[0] if (first := LINE_END.search(content)) else "\n"
        self.units = list(self._read())

    def _read(self) -> Iterable[Unit]:
        raise NotImplementedError

    def notes(self) -> Iterator[Unit]:
        """All the text that is in no unit: comments, speakers, directives. What is not known to be code is text."""
        raise NotImplementedError

    def _note(self, pieces: Sequence[Piece], escaped: Callable[[str], str] = str) -> Iterator[Unit]:
        if _HAS_WORDS((text := Inline(self.content, pieces)).plain):
            yield Unit(f"line {self.line_of(text.start)}", text, escaped=escaped, is_note=True)

    def _notes_in(self, spans: Iterable[Span], escapes: Escapes | None = None) -> Iterator[Unit]:
        for span in spans:
            yield from self._note(self._worded(*span, escapes))

    def _worded(self, start: int, end: int, escapes: Escapes | None = None) -> list[Piece]:
        """Text that is not translated, without its addresses and the space at its ends."""
        pieces = []
        for left, right in self._outside(_ADDRESSES, start, end):
            words = (each for each in text_pieces(self.content, left, right, escapes) if each.shown.strip())
            pieces += [*(each._replace(role=Role.VERBATIM) for each in words), Piece(Role.VERBATIM, right, right, " ")]
        return pieces[:-1]

    def _outside(self, pattern: re.Pattern[str], start: int, end: int) -> Iterator[Span]:
        return between((found.span() for found in pattern.finditer(self.content, start, end)), start, end)

    def _rest(self, taken: Iterable[Span], syntax: re.Pattern[str]) -> Iterator[Span]:
        """What is left of the document without these spans and the format's own syntax."""
        return (span for gap in between(sorted(taken), 0, len(self.content)) for span in self._outside(syntax, *gap))

    @cached_property
    def _unit_starts(self) -> set[int]:
        return {side.start for unit in self.units for side in (unit.text, unit.source) if side}

    @staticmethod
    def declared_encoding(start: bytes) -> str | None:
        """What a file that begins so says of itself."""
        return None

    @property
    def texts(self) -> list[str]:
        """What there is to translate, with `<g1>…</g1>` and `<x2/>` for its markup."""
        return [unit.original.marked for unit in self.units if unit.wants_translation]

    def translated(self, translations: Iterable[str]) -> str:
        """The document, with these in the places of `texts`."""
        given, units = as_texts(translations), [unit for unit in self.units if unit.wants_translation]
        if len(given) != len(units):
            raise InputError(f"the document has {len(units)} texts, and there are {len(given)} translations")
        pairs = zip(units, given, strict=True)
        return self.written({unit: Change(text, None, bool(self.doubts(unit, text))) for unit, text in pairs})

    def doubts(self, unit: Unit, text: str) -> list[str]:
        """Why a person should check this text in that place."""
        if text == unit.original.marked:
            return []
        return [*filter(None, [unit.doubt]), *unit.original.restored(text, unit.source)[1]]

    def written(self, changes: Mapping[Unit, Change]) -> str:
        edits, rewritings, has_news = list[Edit](), list[Rewriting](), False
        for unit, change in changes.items():
            parts = None
            is_new = change.text is not None and change.text != unit.original.marked
            if change.text is not None and (is_new or unit.text is None):
                parts = unit.original.restored(change.text, unit.source)[0]
                if self.direction.locale_for(unit.language).is_latin_serbian:
                    parts = [in_latin_letters(part) if isinstance(part, str) else part for part in parts]
            if change.masked is not None and unit.text:
                edits += self._masks(unit, unit.text.masks(change.masked))
            is_doubtful = self.is_bilingual and change.is_doubtful and not unit.is_note
            if parts is not None or is_doubtful:
                rewritings.append(Rewriting(unit, parts, is_doubtful))
            has_news |= is_new or is_doubtful
        if has_news:  # a file of nothing but copies would only look translated
            edits += self._edits(rewritings)
        return spliced(self.content, edits)

    def reencoded(self, content: str, encoding: str) -> bytes:
        """For a text that the file's own encoding cannot hold."""
        return content.encode()

    def _edits(self, rewritings: Sequence[Rewriting]) -> Iterator[Edit]:
        return (Edit(*each.unit.original.span, each.spelt) for each in rewritings)

    def _masks(self, unit: Unit, letters: Iterable[Piece]) -> Iterator[Edit]:
        return (Edit(*each.span, each.shown) for each in letters)

    def matched(self, source: "Document") -> list[tuple[Unit | None, Unit | None]]:
        """Each unit of the source beside its translation here. Either may be missing."""
        theirs = {unit.key: unit for unit in source.units}
        ours = {unit.key for unit in self.units}
        return [
            *((theirs.get(unit.key), unit) for unit in self.units),
            *((unit, None) for unit in source.units if unit.key not in ours),
        ]

    @cached_property
    def line_starts(self) -> Sequence[int]:
        return line_starts(self.content)

    def line_of(self, offset: int) -> int:
        return bisect_right(self.line_starts, offset)

    def error(self, offset: int, problem: str) -> InputError:
        return InputError(f"line {self.line_of(offset)}: {problem}")


def line_starts(text: str) -> Sequence[int]:
    return array("l", [0]) + array("l", (end.end() for end in LINE_END.finditer(text)))


def between(spans: Iterable[Span], start: int, end: int) -> Iterator[Span]:
    """The gaps that sorted spans leave."""
    for left, right in spans:
        if start < left:
            yield start, left
        start = max(start, right)
    if start < end:
        yield start, end


def spelt(parts: Iterable[Part], escaped: Callable[[str], str]) -> list[str | Piece]:
    return [each for part in parts for each in ([escaped(part)] if isinstance(part, str) else part.pieces)]


def character_offsets(data: bytes) -> Callable[[int], int]:
    """For a parser that counts the bytes of UTF-8."""
    continuations = np.flatnonzero(np.frombuffer(data, np.int8) < -64).data
    return lambda at: at - bisect_left(continuations, at)
