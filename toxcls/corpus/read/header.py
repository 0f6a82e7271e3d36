"""Finds the header in rows of cells, as CSV, TSV and spreadsheets have them, below any title.

Headings are words that any row may hold, and what is taken for a header or a title is never scored. So a row is data
unless it shows otherwise.
"""

import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from toxcls.corpus.read.cells import USUAL_HEADINGS, are_known_headings, folded, is_filled, is_number, is_prose, is_word
from toxcls.corpus.table import Column, Reading, Row, Table, unique_names
from toxcls.errors import InputError

SAMPLE_ROWS = 200
_HEADER_ROWS = 30
_ANY_HEADING = Column(usual=USUAL_HEADINGS)

_Grid = Sequence[Sequence[Any]]


class Cells(NamedTuple):
    line: int
    values: list[Any]
    error: str | None = None


def headings(values: Sequence[Any]) -> list[str]:
    return ["" if value is None else str(value) for value in values]


def usual_width(rows: Iterable[Sequence[Any]]) -> tuple[int, float]:
    """The commonest number of cells, and its share of the rows."""
    widths = Counter(len(row) for row in rows if any(map(is_filled, row)))
    width, count = max(widths.items(), key=lambda each: each[::-1], default=(1, 1))
    return width, count / max(widths.total(), 1)


def filled_rows(rows: _Grid) -> list[int]:
    """The places where a header may be."""
    return [at for at, row in enumerate(rows) if any(map(is_filled, row))][:_HEADER_ROWS]


def naming_rows(rows: _Grid, columns: Sequence[Column]) -> list[int]:
    """Those that name what is asked for. One that is narrower than the table may be a title, and comes last."""
    found = [at for at in filled_rows(rows) if all(each.among(headings(rows[at])) for each in _named(columns))]
    width = usual_width(rows)[0]
    return sorted(found, key=lambda at: len(rows[at]) < width)


def find_header(rows: _Grid, columns: Sequence[Column], is_promised: bool = False) -> int | None:
    """`is_promised` if the user says that there is one."""
    is_named = is_promised and any(column.given for column in _named(columns))
    for at in naming_rows(rows, columns):
        is_first = at == filled_rows(rows)[0]
        if is_first and is_promised:
            return at
        if not _seems_data(rows, at, columns) and (is_first or _is_below_titles(rows, at, columns, is_named)):
            return at
    return None


def _named(columns: Sequence[Column]) -> list[Column]:
    return [column for column in columns if not (column.given or "").isdecimal()] or [_ANY_HEADING]


def _below(rows: _Grid, at: int) -> list[list[Any]]:
    """Each column's filled cells. Files that were joined repeat their header."""
    own = list(map(folded, rows[at]))
    body = [row for row in rows[at + 1 :] if not (row and folded(row[0]) == own[0] and list(map(folded, row)) == own)]
    return [[row[place] for row in body if place < len(row) and is_filled(row[place])] for place in range(len(own))]


def _places(row: Sequence[Any], columns: Sequence[Column]) -> list[int]:
    """Of the columns that are read, if `row` is the header."""
    names = unique_names(headings(row))
    numbers = [int(column.given) - 1 for column in columns if column.given and column.given.isdecimal()]
    return numbers + [names.index(name) for column in columns if (name := column.among(names))]


def _heads_numbers(rows: _Grid, at: int, columns: Sequence[Column]) -> bool:
    texts = _places(rows[at], columns[:1])
    for place, (cell, cells) in enumerate(zip(rows[at], _below(rows, at), strict=True)):
        numbers = sum(map(is_number, cells))
        # One text may be followed by another that is only a number.
        is_shown = numbers >= (2 if is_prose(cell) else 1) and not any(map(is_word, cells))
        if is_shown and place not in texts and is_word(cell):
            return True
    return False


def _is_surely_a_header(rows: _Grid, at: int, columns: Sequence[Column]) -> bool:
    return are_known_headings(rows[at]) or _heads_numbers(rows, at, columns)


def _seems_data(rows: _Grid, at: int, columns: Sequence[Column]) -> bool:
    """Whether a row has a heading only by chance: as a value of a column such as `type`, or the end of a sentence."""
    row, below, names = rows[at], _below(rows, at), headings(rows[at])
    if len(row) == 1 or _heads_numbers(rows, at, columns):
        return False
    column, is_first, is_known = _named(columns)[0], at == filled_rows(rows)[0], are_known_headings(row)
    place = names.index(column.among(names) or "")
    pairs = zip(row, below, strict=True)
    is_numbered = any(is_number(cell) and all(map(is_number, cells[:3])) for cell, cells in pairs)
    if column is _ANY_HEADING and not is_known:  # a text would be lost, and not only a heading
        texts = [folded(cell) for each, cell in enumerate(row) if each in _places(row, columns)]
        if is_numbered or not set(texts).issubset(USUAL_HEADINGS):
            return True
    if any(map(is_prose, below[place])):
        return is_numbered and not is_first
    if is_numbered or folded(row[place]) in map(folded, below[place]):
        return True
    if is_known:
        return False
    if is_first and (column.given or not below[place]):
        is_chance = column in columns[:1] and folded(row[place]) in USUAL_HEADINGS
        is_alone = not any(below) and not all(re.fullmatch(r"[\w.-]*", name) for name in names)
        return is_chance and (is_alone or any(map(is_prose, row)))
    return not below[place] or any(map(is_prose, chain(row, *below)))


def _is_below_titles(rows: _Grid, at: int, columns: Sequence[Column], is_named: bool = False) -> bool:
    """A title has fewer cells than the header, and starts no further right. In one column, none can be told.

    `is_named` if the user says that there is a header, and what it has.
    """
    *above, own = ([place for place, cell in enumerate(row) if is_filled(cell)] for row in rows[: at + 1])
    titles, is_sure = list(filter(None, above)), _is_surely_a_header(rows, at, columns)
    are_narrow = all(len(each) < len(own) and each[0] <= own[0] for each in titles)
    if is_named:
        return are_narrow or is_sure or not above[-1]
    may_be_texts = any(len(each) > 1 or each[0] in _places(rows[at], columns[:1]) for each in titles)
    is_set_apart = not above[-1] and _named(columns)[0] is not _ANY_HEADING
    return are_narrow and (is_sure or is_set_apart or not may_be_texts)


def _header_of(table: Table, sample: list[Cells], width: int, columns: Sequence[Column], said: bool) -> int | None:
    """`said` if the user says that there is one."""
    rows = [[each.error] if each.error else each.values for each in sample]
    if (at := find_header(rows, columns, said)) is not None or not (filled := filled_rows(rows)):
        return at
    at = next((at for at in filled if sum(map(is_filled, rows[at])) >= min(width, 2)), filled[0])
    column, naming = _named(columns)[0], naming_rows(rows, columns)
    needs_names = column is not _ANY_HEADING and (width > 1 or any(each.given for each in _named(columns)))
    doubted = [each for each in naming if each == at or not _seems_data(rows, each, columns)]
    if not needs_names and said:
        is_set_apart = at > filled[0] and (at - 1 not in filled or _is_surely_a_header(rows, at, columns))
        return at if is_set_apart and _is_below_titles(rows, at, columns) else filled[0]
    if not doubted:
        return at if needs_names else None  # its names will be offered
    name = (column.among(headings(rows[doubted[0]])) or "").strip()
    doubt = f"{'row' if table.kind == 'xlsx' else 'line'} {sample[doubted[0]].line} has {name!r}, but may be data"
    flags = "--header" if doubted[0] == filled[0] else f"--header {column.flag} {name!r}"
    if needs_names:
        problem = f"has no column {column.given!r}" if column.given else "does not show which column to read"
        way = f"if it is the header, give {flags}" if not said or not column.given else "take out the rows above it"
        raise InputError(f"{table.origin} {problem}: {doubt}; {way}, or give {column.flag} a number")
    warnings.warn(f"{table.origin}: {doubt}, and is read as a row; if it is the header, give {flags}", stacklevel=1)
    return None


def table_of(
    origin: str, kind: str, cells: Iterator[Cells], columns: Sequence[Column], reading: Reading, ragged: bool = False
) -> Table:
    """`ragged` rows leave out the empty cells at their ends."""
    table, sample = Table(origin, kind, [], iter(())), list(islice(cells, SAMPLE_ROWS))
    rows = [each.values for each in sample]
    width = max(map(len, rows), default=1) if ragged else usual_width(rows)[0]
    at = None if reading.header is False else _header_of(table, sample, width, columns, bool(reading.header))
    table.header = None if at is None else headings(rows[at])
    table.names = unique_names(table.header or [""] * width) if any(map(is_filled, chain(*rows))) else []
    if all(column.among(table.names) or len(table.names) == 1 for column in columns):
        _warn_of_titles(table, sample[: at or 0])
    body = chain(sample[0 if at is None else at + 1 :], cells)
    table.rows = _rows(table, body, () if ragged else columns, None if ragged else "")
    return table


def _warn_of_titles(table: Table, above: list[Cells]) -> None:
    if titles := [each for each in above if each.error or any(map(is_filled, each.values))]:
        shown = " ".join(headings(list(filter(is_filled, titles[0].values))))[:40]
        more = f", with {len(titles) - 1} more above the header," if titles[1:] else ""
        problem = f"{shown!r}{more} is taken for a title and left out"
        warnings.warn(f"{table.place(titles[0].line)}: {problem}; --no-header reads every row", stacklevel=1)


def _rows(table: Table, body: Iterable[Cells], columns: Sequence[Column], empty: Any) -> Iterator[Row]:
    names, header = table.names or ["1"], list(map(folded, table.header or ()))
    needed = max((names.index(name) + 1 for column in columns if (name := column.among(names))), default=0)
    for line, values, error in body:
        if len(header) > 1 and len(values) > 1 and folded(values[0]) in header:
            _refuse_another_order(list(map(folded, values)), header, table.place(line))
        # With one column, an empty row is an empty text, and keeps a parallel file aligned.
        is_filler = not error and len(names) > 1 and not any(map(is_filled, values))
        if len(values) < len(names) and any(str(each).startswith('"') and str(each).count('"') % 2 for each in values):
            error = "a quoted cell seems to go on in the next line; --quoting reads it so"
        if (
            not error
            and not is_filler
            and (any(map(is_filled, values[len(names) :])) or (values and len(values) < needed))
        ):
            error = f"{len(values)} cells, where the file has {len(names)} columns; see --separator and --quoting"
        yield Row(line, dict(zip(names, chain(values, [empty] * len(names)), strict=False)), error, is_filler=is_filler)


def _refuse_another_order(row: list[str], header: list[str], place: str) -> None:
    if row != header and sorted(row) == sorted(header):
        raise InputError(f"{place} repeats the header in another order; give the files that were joined one by one")
