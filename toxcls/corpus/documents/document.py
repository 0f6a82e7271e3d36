"""What every format is read into: units of text with their places, and the edits that put other texts there."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple

from toxcls.corpus.documents.inline import Inline, Part, Piece
from toxcls.errors import InputError, as_texts
from toxcls.text.languages import find_language, language_table, resolve_language, short_code

MAX_LENGTH = 100_000_000
MAX_DEPTH = 200
LINE_END = re.compile(r"\r\n|\r|\n")


class Direction(NamedTuple):
    """The languages that the user named, as typed."""

    source: str | None = None
    target: str | None = None

    @property
    def target_tag(self) -> str:
        """As files spell a language: `fr`, `pt-BR`, `zh-TW`."""
        typed = (self.target or "").strip().replace("_", "-")
        code = resolve_language(typed)
        if re.fullmatch(r"[a-z]{2}(-[A-Z][a-z]{3})?-[A-Z]{2}", typed):
            return typed
        tags = short_code(code), *language_table()[code].aliases
        return next((tag for tag in tags if tag[:2].islower() and find_language(tag) == code), code.replace("_", "-"))


UNSTATED = Direction()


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

    @property
    def model(self) -> Inline:
        """The side whose markup a new text has."""
        model = self.text or self.source
        assert model
        return model

    @property
    def wants_translation(self) -> bool:
        return not self.is_locked and not (self.source and self.text) and self.model.has_text


class Change(NamedTuple):
    """`text` is a marked text; `masked` is the plain one, with some characters hidden."""

    text: str | None = None
    masked: str | None = None
    is_doubtful: bool = False


class Rewriting(NamedTuple):
    parts: list[Part] | None  # None if the text stays
    is_doubtful: bool


class Edit(NamedTuple):
    """A piece among the `parts` is copied from the document, with the edits that lie inside it."""

    start: int
    end: int
    parts: Sequence[str | Piece]


class Document:
    noun: ClassVar[str]
    """What a key is the name of."""
    is_bilingual: ClassVar[bool] = False
    """Such a format also has a mark for doubt."""

    def __init__(self, content: str, direction: Direction = UNSTATED) -> None:
        if len(content) > MAX_LENGTH:
            raise InputError(f"a document may have at most {MAX_LENGTH:,} characters")
        self.content, self.direction = content, direction
        self.newline = first[0] if (first := LINE_END.search(content)) else "\n"
        self.units = list(self._read())

    def _read(self) -> Iterable[Unit]:
        raise NotImplementedError

    @staticmethod
    def declared_encoding(start: bytes) -> str | None:
        """What a file that begins so says of itself."""
        return None

    @property
    def texts(self) -> list[str]:
        """What there is to translate, with `<g1>…</g1>` and `<x2/>` for its markup."""
        return [unit.model.marked for unit in self.units if unit.wants_translation]

    def translated(self, translations: Iterable[str]) -> str:
        """The document, with these in the places of `texts`."""
        given, units = as_texts(translations), [unit for unit in self.units if unit.wants_translation]
        if len(given) != len(units):
            raise InputError(f"the document has {len(units)} texts, and there are {len(given)} translations")
        pairs = zip(units, given, strict=True)
        return self.written({unit: Change(text, None, bool(self.doubts(unit, text))) for unit, text in pairs})

    def doubts(self, unit: Unit, text: str) -> list[str]:
        """Why a person should check this text in that place."""
        if text == unit.model.marked:
            return []
        lost = None if unit.model.restored(text)[1] else "the markup could not be put back around its words"
        return list(filter(None, [unit.doubt, lost]))

    def written(self, changes: Mapping[Unit, Change]) -> str:
        edits: list[Edit] = []
        rewritings: dict[Unit, Rewriting] = {}
        has_news = False
        for unit, change in changes.items():
            parts = None
            is_new = change.text is not None and change.text != unit.model.marked
            if change.text is not None and (is_new or unit.text is None):
                parts = unit.model.restored(change.text)[0]
            if change.masked is not None and unit.text:
                edits += (self._mask(unit, piece) for piece in unit.text.masks(change.masked))
            is_doubtful = self.is_bilingual and change.is_doubtful
            if parts is not None or is_doubtful:
                rewritings[unit] = Rewriting(parts, is_doubtful)
            has_news |= is_new or is_doubtful
        if has_news:  # a file of nothing but copies would only look translated
            edits += self._edits(rewritings)
        return _spliced(self.content, sorted(edits, key=lambda edit: edit.start), 0, len(self.content))

    def respelt(self, content: str, encoding: str) -> bytes:
        """For a text that the file's own encoding cannot hold."""
        return content.encode()

    def _edits(self, rewritings: Mapping[Unit, Rewriting]) -> Iterator[Edit]:
        for unit, (parts, _) in rewritings.items():
            if parts is not None:
                yield Edit(unit.model.start, unit.model.end, spelt(parts, unit.escaped))

    def _mask(self, unit: Unit, piece: Piece) -> Edit:
        return Edit(piece.start, piece.end, [unit.escaped(piece.shown)])

    def matched(self, source: "Document") -> list[tuple[Unit | None, Unit | None]]:
        """Each unit of the source beside its translation here. Either may be missing."""
        theirs = {unit.key: unit for unit in source.units}
        ours = {unit.key for unit in self.units}
        return [
            *((theirs.get(unit.key), unit) for unit in self.units),
            *((unit, None) for unit in source.units if unit.key not in ours),
        ]

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(end.end() for end in LINE_END.finditer(self.content))]

    def line_of(self, offset: int) -> int:
        return bisect_right(self.line_starts, offset)

    def error(self, offset: int, problem: str) -> InputError:
        return InputError(f"line {self.line_of(offset)}: {problem}")


def spelt(parts: Iterable[Part], escaped: Callable[[str], str]) -> list[str | Piece]:
    return [each for part in parts for each in ([escaped(part)] if isinstance(part, str) else part.pieces)]


def _spliced(content: str, edits: list[Edit], start: int, end: int, is_inner: bool = False) -> str:
    spliced, done = [], start
    for at in range(bisect_left(edits, start + is_inner, key=lambda edit: edit.start), len(edits)):
        edit = edits[at]
        if edit.start > end - is_inner:
            break
        if edit.start >= done:
            spliced.append(content[done : edit.start])
            for part in edit.parts:
                spliced.append(part if isinstance(part, str) else _spliced(content, edits, part.start, part.end, True))
            done = edit.end
    return "".join(spliced) + content[done:end]


def character_offsets(data: bytes) -> Callable[[int], int]:
    """For a parser that counts the bytes of UTF-8. It is quick while each offset is near the one before."""
    if data.isascii():
        return int
    last = characters = 0

    def offset(at: int) -> int:
        nonlocal last, characters
        characters += len(data[last:at].decode()) if at >= last else -len(data[at:last].decode())
        last = at
        return characters

    return offset
