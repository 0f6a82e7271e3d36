"""Finds the header in rows of cells, as CSV, TSV and spreadsheets have them, below any title."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from toxcls.corpus.table import TEXT_NAMES, Column, Reading, Row, Table, unique_names

SAMPLE_ROWS = 200
_HEADER_ROWS = 30
_USUAL_HEADINGS = Column(usual=(*TEXT_NAMES, "id", "label", "source", "target", "translation", "lang", "language"))


class Cells(NamedTuple):
    line: int
    values: list[Any]
    error: str | None = None


def is_filled(value: Any) -> bool:
    return value is not None and (not isinstance(value, str) or bool(value.strip()))


def headings(values: Sequence[Any]) -> list[str]:
    return ["" if value is None else str(value) for value in values]


def usual_width(rows: Iterable[Sequence[Any]]) -> tuple[int, float]:
    """The commonest number of cells, and its share of the rows."""
    widths = Counter(len(row) for row in rows if any(map(is_filled, row)))
    width, count = max(widths.items(), key=lambda each: each[::-1], default=(1, 1))
    return width, count / max(widths.total(), 1)


def find_header(rows: Sequence[Sequence[Any]], columns: Sequence[Column]) -> int | None:
    """The first row that names what is asked for, and is no title: rows below it are not wider."""
    named = [column for column in columns if not (column.given or "").isdecimal()] or [_USUAL_HEADINGS]
    found = [at for at, row in enumerate(rows[:_HEADER_ROWS]) if all(each.among(headings(row)) for each in named)]
    if not any(column.given for column in named):  # a usual name is also a word that any row may hold
        found = [at for at in found if _is_below_a_title(rows, at)]
    width = usual_width(rows)[0]
    return next((at for at in found if len(rows[at]) >= width), next(iter(found), None))


def _is_below_a_title(rows: Sequence[Sequence[Any]], at: int) -> bool:
    *above, own = (sum(map(is_filled, row)) for row in rows[: at + 1])
    return all(count < own for count in above) or (len(above) == 2 and not above[1])


def table_of(
    origin: str, kind: str, cells: Iterator[Cells], columns: Sequence[Column], reading: Reading, ragged: bool = False
) -> Table:
    """`ragged` rows leave out the empty cells at their ends."""
    sample = list(islice(cells, SAMPLE_ROWS))
    rows = [each.values for each in sample]
    width = max(map(len, rows), default=1) if ragged else usual_width(rows)[0]
    at = None if reading.header is False else find_header(rows, columns)
    by_name = any(column.given and not column.given.isdecimal() for column in columns)
    by_default = width > 1 and any(column.given is None for column in columns)
    if at is None and (reading.header or (reading.header is None and (by_name or by_default))):
        at = next((at for at, row in enumerate(rows) if sum(map(is_filled, row)) >= min(width, 2)), None)
    header = None if at is None else headings(rows[at])
    names = unique_names(header or [""] * width) if any(map(is_filled, chain(*rows))) else []
    body = chain(sample[0 if at is None else at + 1 :], cells)
    return Table(
        origin, kind, names, _rows(body, names or ["1"], () if ragged else columns, None if ragged else ""), header
    )


def _rows(body: Iterable[Cells], names: list[str], columns: Sequence[Column], empty: Any) -> Iterator[Row]:
    needed = max((names.index(name) + 1 for column in columns if (name := column.among(names))), default=0)
    for line, values, error in body:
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
