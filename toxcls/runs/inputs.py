"""The rows of a command's input: typed texts, files one after another, or two files side by side."""

import glob
import os
from collections.abc import Callable, Iterator, Sequence
from itertools import compress, zip_longest
from pathlib import Path
from typing import NamedTuple

from toxcls.documents.files import DocumentFile, open_table_or_document
from toxcls.documents.locales import Direction
from toxcls.documents.rows import DocumentTable, Purpose, table_of, table_of_pair
from toxcls.errors import InputError
from toxcls.formats.names import format_of
from toxcls.formats.read.columns import check_choice, other_texts, text_getter
from toxcls.formats.read.formats import open_table
from toxcls.formats.table import BadRowError, Column, LeftOut, Reading, Row, Table
from toxcls.storage import local

_SCREENED_AT_ONCE = 1024


class Item(NamedTuple):
    """One row of input, with the texts that were asked for. If it has an error, they are blank."""

    tables: tuple[Table, ...]
    rows: tuple[Row, ...]  # two, from a pair of aligned files
    texts: tuple[str, ...]
    error: str | None = None

    @property
    def place(self) -> str:
        return self.tables[0].place(self.rows[0].line)

    @property
    def is_of_a_document(self) -> bool:
        return isinstance(self.tables[0], DocumentTable)


def expanded(names: Sequence[str]) -> list[str]:
    """Patterns are expanded here too, for shells that do not, and for more files than a command line holds."""
    found = []
    for name in names:
        is_literal = name == "-" or os.path.lexists(name)
        matches = [name] if is_literal else sorted(glob.glob(os.path.expanduser(name), recursive=True))  # noqa: PTH111, PTH207
        if not matches:
            raise InputError(f"cannot read {local(Path(name))}: there is no such file")
        found += matches
    return found


def _checked(table: Table, columns: Sequence[Column]) -> Table:
    for column in columns:
        check_choice(table, column, columns)
    return table


def _renamed(rows: Iterator[Row], names: dict[str, str]) -> Iterator[Row]:
    for row in rows:
        yield row._replace(record={names.get(name, name): value for name, value in row.record.items()})


def refused(item: Item, error: str, reading: Reading) -> Item:
    if reading.on_error == "stop":
        raise BadRowError(error) from None
    return item._replace(error=error)


class Input:
    """`--text` values, then files, one after another. `tables` are the first ones, already open.

    Documents are read as such only for a `purpose`.
    """

    files_in_a_table = 1
    _flags: Callable[[list[str]], list[bool]] | None = None

    def __init__(
        self,
        names: Sequence[str],
        columns: Sequence[Column],
        reading: Reading,
        texts: Sequence[str] = (),
        purpose: Purpose | None = None,
    ) -> None:
        self.names, self.columns, self.reading, self.texts = expanded(names), columns, reading, list(texts)
        self._purpose = purpose
        if not self.names and not texts:
            raise InputError("there is no input; give a text or a file")
        typed = (Row(number, {"text": text}) for number, text in enumerate(texts, 1))
        first = Table("--text", "text", ["text"], typed) if texts else self._opened(self.names[0])
        self.tables: tuple[Table, ...] = (first,)
        for column in columns:
            first.getter(column)  # a wrong name is refused before a model loads

    def _opened(self, name: str) -> Table:
        if not (purpose := self._purpose):
            return _checked(open_table(name, self.columns, self.reading), self.columns)
        found = open_table_or_document(
            name, self.columns, self.reading, purpose.direction, may_be_locale=not purpose.takes_pairs
        )
        if isinstance(found, Table):
            return _checked(found, self.columns)
        table = table_of(found, purpose, self.columns[0])
        table.left_out += found.other_readings
        return table

    def screen_with(self, flags: Callable[[list[str]], list[bool]]) -> None:
        """From now on, a table is refused if `flags` finds toxicity in what was left out of its rows."""
        self._flags = flags
        for table in self.tables:
            self._screen(table.left_out)

    def _screen(self, left_out: list[LeftOut]) -> None:
        if self._flags and left_out:
            toxic = list(compress(left_out, self._flags([each.text for each in left_out])))
            for each, is_seen in zip(toxic, self._flags([each.read_instead for each in toxic]), strict=True):
                if not is_seen:
                    raise InputError(f"{each.place}: {each.text[:40]!r} is toxic, but {each.advice}")

    def later_table(self, name: str) -> Table:
        self._screen((table := self._opened(name)).left_out)
        return table

    def _items(self, table: Table, columns: Sequence[Column], fillers: bool = False) -> Iterator[Item]:
        getters, tables = [text_getter(table, column, columns) for column in columns], (table,)
        beside = other_texts(table, columns) if self._flags and not isinstance(table, DocumentTable) else None
        left_out: list[LeftOut] = []
        for row in table.rows:
            if row.is_filler and not fillers:
                continue
            try:
                if row.error:
                    raise InputError(row.error)
                item = Item(tables, (row,), tuple([get(row) for get in getters]))
            except (InputError, KeyError) as problem:
                cause = f"there is no {problem}" if isinstance(problem, KeyError) else problem
                error = f"{table.place(row.line)}: {cause}"
                item = refused(Item(tables, (row,), ("",) * len(columns)), error, self.reading)
            if beside and not item.error:
                left_out += beside(row, item.texts[0])
                if len(left_out) >= _SCREENED_AT_ONCE:
                    self._screen(left_out)
                    left_out = []
            yield item
        self._screen(left_out)

    def __iter__(self) -> Iterator[Item]:
        yield from self._items(self.tables[0], self.columns)
        for name in self.names[0 if self.texts else 1 :]:
            table, first = self.later_table(name), self.tables[0].names
            if table.names != first and list(map(str.casefold, table.names)) == list(map(str.casefold, first)):
                table.names, table.rows = first, _renamed(table.rows, dict(zip(table.names, first, strict=True)))
            yield from self._items(table, self.columns)

    def format_for(self, path: Path | None) -> str | None:
        """That of an output's name. Where the input is JSON Lines named `.json`, the ending means the same."""
        named = format_of(path) if path else None
        is_misnamed = self.tables[0].kind == "jsonl" and format_of(self.tables[0].origin) == "json"
        return "jsonl" if named == "json" and is_misnamed else named


class PairedInput(Input):
    """Two aligned files, side by side, or two documents as one table. The second file has only the second column."""

    files_in_a_table = 2

    def __init__(
        self, names: Sequence[str], columns: Sequence[Column], reading: Reading, purpose: Purpose | None = None
    ) -> None:
        self.names, self.columns, self.reading, self.texts = expanded(names), columns, reading, []
        if len(self.names) != 2 or self.names == ["-", "-"]:
            raise InputError("give two aligned files, or one file with two columns")
        self._sides = [[columns[0], *columns[2:]], [columns[1]]]
        source, target = (
            open_table_or_document(name, side, reading, Direction(None, language), may_be_locale=True)
            if purpose
            else open_table(name, side, reading)
            for name, side, language in zip(
                self.names, self._sides, purpose.direction if purpose else Direction(), strict=True
            )
        )
        if isinstance(source, Table) and isinstance(target, Table):
            self.tables = tuple(map(_checked, (source, target), self._sides))
        elif purpose and isinstance(source, DocumentFile) and isinstance(target, DocumentFile):
            self.tables = (table_of_pair(source, target, purpose),)
            self.tables[0].left_out += target.other_readings
            self.columns = [*_pair_columns(None, None), *columns[2:]]
        else:
            problem = f"{source.origin} is read as {source.kind}, and {target.origin} as {target.kind}"
            raise InputError(f"{problem}; name the format of both with --input-format")

    def __iter__(self) -> Iterator[Item]:
        return self._side_by_side() if len(self.tables) == 2 else self._items(self.tables[0], self.columns)

    def _side_by_side(self) -> Iterator[Item]:
        sides = [self._items(table, side, fillers=True) for table, side in zip(self.tables, self._sides, strict=True)]
        for done, (left, right) in enumerate(zip_longest(*sides)):
            if all(side is None or side.rows[0].is_filler for side in (left, right)):
                continue
            if left is None or right is None:
                shorter, longer = (table.origin for table in self.tables[:: 1 if left is None else -1])
                raise InputError(f"the files are not aligned: {shorter} ends after {done} rows, and {longer} goes on")
            texts = left.texts[0], right.texts[0], *left.texts[1:]
            yield Item(self.tables, left.rows + right.rows, texts, left.error or right.error)


def open_pairs(
    names: Sequence[str],
    source: str | None,
    target: str | None,
    reading: Reading,
    *more: Column,
    purpose: Purpose | None = None,
) -> Input:
    """Two files, or two columns of one."""
    if len(expanded(names)) == 1:
        return Input(names, [*_pair_columns(source, target), *more], reading, purpose=purpose)
    columns = [Column(source, "--source-column"), Column(target, "--target-column"), *more]
    return PairedInput(names, columns, reading, purpose)


def _pair_columns(source: str | None, target: str | None) -> list[Column]:
    usual = ("source", "src", "text"), ("target", "translation", "tgt", "mt", "reference")
    return [Column(source, "--source-column", usual[0]), Column(target, "--target-column", usual[1])]
