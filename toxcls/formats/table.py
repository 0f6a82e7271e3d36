"""What every input format is read into: named columns, and a stream of rows."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any, NamedTuple, Self, TypedDict

from toxcls.errors import InputError
from toxcls.formats.names import DOCUMENTS, FORMATS
from toxcls.options import split_options

Record = dict[str, Any]


TEXT_NAMES = "text", "comment", "comment_text", "content", "sentence", "message", "body", "tweet", "prompt"
_SAMPLE_ROWS = 100


class BadRowError(InputError):
    """A fault of one row, which `on_error="mark"` goes past."""


class ReadingOptions(TypedDict, total=False):
    input_format: str | None
    encoding: str | None
    separator: str | None
    header: bool | None
    quoting: bool | None
    sheet: str | None
    on_error: str


@dataclass(frozen=True, kw_only=True)
class Reading:
    """How to read a file. None means: tell from the file."""

    input_format: str | None = None
    encoding: str | None = None
    separator: str | None = None
    header: bool | None = None
    quoting: bool | None = None
    sheet: str | None = None
    on_error: str = "stop"
    languages: tuple[str, ...] = field(default=(), repr=False)  # no option: they help to tell the encoding

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> Self:
        """From a command's keywords."""
        named = (options.get(name) or () for name in ("lang", "src_lang", "tgt_lang"))
        languages = tuple(code for each in named for code in ([each] if isinstance(each, str) else each))
        reading = cls(**split_options(ReadingOptions, options)[0], languages=languages)
        if reading.input_format not in (None, *FORMATS, *DOCUMENTS) or reading.on_error not in ("stop", "mark"):
            raise InputError(
                f"input_format must be one of {', '.join([*FORMATS, *DOCUMENTS])}, and on_error stop or mark"
            )
        return reading


class Column(NamedTuple):
    """A name, a number from 1, or a nested key such as `prompt.text`; else the first of the `usual` names."""

    given: str | None = None
    flag: str = "--column"
    usual: Sequence[str] = TEXT_NAMES

    def among(self, names: Sequence[str]) -> str | None:
        folded = {name.strip().casefold(): name for name in reversed(names)}
        if self.given is None:
            return next((folded[name] for name in self.usual if name in folded), None)
        if self.given in names:
            return self.given
        if self.given.isdecimal() and 1 <= int(self.given) <= len(names):
            return names[int(self.given) - 1]
        return folded.get(self.given.strip().casefold())


def optional_column(given: str | None, flag: str) -> list[Column]:
    return [Column(given, flag)] if given else []


class Row(NamedTuple):
    line: int
    record: dict[str, Any]
    error: str | None = None
    ending: str = "\n"  # of a line of plain text
    is_filler: bool = False  # a table's empty row
    raw: str | None = None  # a line of JSON, whose numbers would not survive being written again


class LeftOut(NamedTuple):
    """Text that a guess keeps out of the rows, such as a title."""

    place: str
    text: str
    advice: str  # what it was taken for, and the flag that has it read
    read_instead: str = ""  # if that is toxic too, nothing passes for clean


@dataclass
class Table:
    origin: str
    kind: str
    names: list[str]
    rows: Iterator[Row]
    header: list[str] | None = None  # as the file spells it, where it has one
    layout: dict[str, Any] = field(default_factory=dict)  # what a writer needs to give the same form back
    within: str = ""  # the keys that lead to the rows of JSON, with which a column may start
    left_out: list[LeftOut] = field(default_factory=list)
    _sample: list[Row] | None = field(default=None, init=False, repr=False)

    def sample(self) -> list[Row]:
        """The first rows, which stay in `rows`."""
        if self._sample is None:
            self._sample, rest = [], self.rows
            try:
                self._sample.extend(islice(rest, _SAMPLE_ROWS))
            except InputError as error:
                rest = _failing(error)
            self.rows = chain(self._sample, rest)
        return self._sample

    def own(self, column: Column) -> Column:
        """As a row knows it."""
        given, path = f"{column.given}.", f"{self.within}."
        if column.given and column.given not in self.names and given.startswith(path):
            return column._replace(given=given.removeprefix(path).removesuffix(".") or None)
        return column

    def place(self, line: int) -> str:
        return f"{self.origin}, {'row' if self.kind in ('json', 'parquet', 'xlsx') else 'line'} {line}"

    def getter(self, column: Column) -> Callable[[dict[str, Any]], Any]:
        """The function raises KeyError for a row that lacks the column."""
        column = self.own(column)
        name = column.among(self.names)
        if name is None and column.given is None and len(self.names) == 1 and column.usual is TEXT_NAMES:
            name = self.names[0]
        if name is not None:
            return lambda record: record[name] if name in record else _dig(record, [name])
        keys = (column.given or "").split(".")
        if len(keys) > 1 and Column(keys[0]).among(self.names):
            return lambda record: _dig(record, keys)
        if not self.names:
            return lambda record: _dig(record, keys if column.given else list(column.usual[:1]))
        problem = f"has no column {column.given!r}" if column.given else "does not show which column to read"
        choices = f"one of: {', '.join(self.names)[:200]}"
        if self.header is None and self.kind in ("csv", "tsv", "xlsx"):
            first = next((row.record for row in self.sample() if not (row.error or row.is_filler)), {})
            cells = ", ".join(" ".join(str(cell or number).split())[:40] for number, cell in first.items())
            choices = f"a number, or one of: {cells[:200]}"
        raise InputError(f"{self.origin} {problem}; give {column.flag} {choices}")


def _failing(error: InputError) -> Iterator[Row]:
    """The rows before a fault are still given."""
    yield from ()
    raise error


def _dig(value: Any, keys: list[str]) -> Any:
    for key in keys:
        if isinstance(value, list) and key.isdecimal() and int(key) < len(value):
            value = value[int(key)]
        elif isinstance(value, dict) and (name := Column(key).among(list(value))) is not None:
            value = value[name]
        else:
            raise KeyError(".".join(keys))
    return value


def unique_names(header: Sequence[str]) -> list[str]:
    """An empty or repeated heading is known by its number."""
    names: dict[str, None] = {}
    for number, name in enumerate(header, 1):
        while not name.strip() or name in names:
            name = f"{name}.{number}" if name.strip() else str(number)
        names[name] = None
    return list(names)
