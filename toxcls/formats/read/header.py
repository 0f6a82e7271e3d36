"""Finds the header in rows of cells, as CSV, TSV and spreadsheets have them: of a corpus, a word list or a glossary.

The rule is plain, and so can be wrong. What it keeps out of the rows is therefore scored too.
"""

import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, takewhile
from typing import Any, NamedTuple

from toxcls.errors import InputError
from toxcls.formats.read.cells import folded, is_filled, is_number
from toxcls.formats.table import TEXT_NAMES, Column, LeftOut, Reading, Row, Table, unique_names

SAMPLE_ROWS = 200
_HEADER_ROWS = 30
_USUAL_HEADINGS = {*TEXT_NAMES, "id", "label", "source", "target", "translation", "lang", "language"}

Grid = Sequence[Sequence[Any]]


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


def filled_rows(rows: Grid) -> list[int]:
    """The places where a header may be."""
    return [at for at, row in enumerate(rows) if any(map(is_filled, row))][:_HEADER_ROWS]


def find_header(rows: Grid, columns: Sequence[Column], is_promised: bool = False) -> int | None:
    """The first row that names the columns, with only titles above it, which have fewer cells.

    `is_promised` if the user says that there is one. Then an empty row sets any title apart.
    """
    filled, widest = filled_rows(rows), 0
    for at in filled:
        width = max(place for place, cell in enumerate(rows[at], 1) if is_filled(cell))
        is_below_titles = width > widest or (is_promised and at - 1 not in filled)
        if is_below_titles and _names(rows[at], columns) and (is_promised or not is_number(rows[at][0])):
            return at
        widest = max(widest, width)
    if not is_promised:
        return None
    least = min(usual_width(rows)[0], 2)
    return next((at for at in filled if len(rows[at]) >= least), None)


def _names(row: Sequence[Any], columns: Sequence[Column]) -> bool:
    names = headings(row)
    if named := [column for column in columns if not (column.given or "").isdecimal()]:
        return all(column.among(names) for column in named)
    return any(folded(each) in _USUAL_HEADINGS for each in (names[0], *(column.among(names) for column in columns)))


def table_of(
    origin: str, kind: str, cells: Iterator[Cells], columns: Sequence[Column], reading: Reading, ragged: bool = False
) -> Table:
    """`ragged` rows leave out the empty cells at their ends."""
    table, sample = Table(origin, kind, [], iter(())), list(islice(cells, SAMPLE_ROWS))
    rows = [[each.error] if each.error else each.values for each in sample]
    width = max(map(len, rows), default=1) if ragged else usual_width(rows)[0]
    at = None if reading.header is False else find_header(rows, columns, bool(reading.header))
    if at is not None:
        table.header = headings(rows[at]) + [""] * (width - len(rows[at])) * ragged
        for title in (sample[each] for each in filled_rows(rows[:at])):
            _leave_out_title(table, title)
        if not reading.header and not _is_surely_a_header(rows[at:]):
            advice = "it is taken for a heading; give --header if it is one, or else --no-header"
            table.left_out += (LeftOut(table.place(sample[at].line), each, advice) for each in table.header)
    elif ragged and reading.header is None and all(each.given not in (None, "1") for each in columns):
        # In a sheet, a title is a row like any other, and its one cell lies outside the columns that are read.
        titles = takewhile(lambda each: not any(map(is_filled, each.values[1:])), sample)
        advice = "it is not in a column that is read; delete it, or give --no-header"
        table.left_out += (LeftOut(table.place(each.line), "".join(headings(each.values)), advice) for each in titles)
    table.names = unique_names(table.header or [""] * width) if filled_rows(rows) else []
    body = chain(sample[0 if at is None else at + 1 :], cells)
    table.rows = _rows(table, body, () if ragged else columns, None if ragged else "")
    return table


def _leave_out_title(table: Table, title: Cells) -> None:
    place, text = table.place(title.line), " ".join(headings(list(filter(is_filled, title.values))))
    if title.error:
        raise InputError(f"{place}: {title.error}")
    table.left_out.append(LeftOut(place, text, "it is taken for a title; delete it, or give --no-header"))
    warnings.warn(f"{place}: {text[:40]!r} is taken for a title, and is left out", stacklevel=1)


def _is_surely_a_header(rows: Grid) -> bool:
    """Headings such as `sex` and `insult` are no texts. It has only single words, and one is above numbers."""
    header, *body = rows
    below = ([row[at] for row in body if at < len(row) and is_filled(row[at])] for at in range(len(header)))
    heads_numbers = any(
        folded(name) in _USUAL_HEADINGS - {*TEXT_NAMES} or (len(cells) > 1 and not is_number(name))
        for name, cells in zip(header, below, strict=True)
        if cells and all(map(is_number, cells))
    )
    return heads_numbers and all(len(each.split()) < 2 for each in headings(header))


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
        is_misshapen = (
            any(map(is_filled, values[len(names) :])) if len(values) > len(names) else 0 < len(values) < needed
        )
        if is_misshapen and not error and not is_filler:
            error = f"{len(values)} cells, where the file has {len(names)} columns; see --separator and --quoting"
        cells = values if len(values) >= len(names) else chain(values, [empty] * len(names))
        yield Row(line, dict(zip(names, cells, strict=False)), error, is_filler=is_filler)


def _refuse_another_order(row: list[str], header: list[str], place: str) -> None:
    if row != header and sorted(row) == sorted(header):
        raise InputError(f"{place} repeats the header in another order; give the files that were joined one by one")
