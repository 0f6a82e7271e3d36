"""CSV and TSV."""

import csv
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import Any

from toxcls.corpus.read.header import SAMPLE_ROWS, Cells, filled_rows, find_header, naming_rows, table_of, usual_width
from toxcls.corpus.read.text_file import MAX_LINE_LENGTH
from toxcls.corpus.table import Column, Reading, Table
from toxcls.errors import InputError

Evidence = Callable[[str, list[list[str]]], Any]

_SEPARATORS = {"csv": ",;\t|", "tsv": "\t,;"}
_QUOTED = re.compile(r'"(?:[^"]|"")*"')


def read_delimited(origin: str, kind: str, lines: Iterator[str], columns: Sequence[Column], reading: Reading) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_LENGTH))
    sample = list(islice(lines, SAMPLE_ROWS))
    separator = {"tab": "\t", "\\t": "\t"}.get(reading.separator or "", reading.separator)
    if separator is None:
        separator = (
            sniff_separator(sample, _SEPARATORS[kind], partial(_evidence, kind, columns)) or _SEPARATORS[kind][0]
        )
    if len(separator) != 1 or separator in '"\r\n':
        raise InputError(f"the separator must be one character, or `tab`, not {separator!r}")
    quoting = _is_quoted(sample, separator) if reading.quoting is None else reading.quoting
    table = table_of(origin, kind, _cells(chain(sample, lines), separator, quoting, origin), columns, reading)
    if table.header is None and reading.separator is None and any(column.given for column in columns):
        _doubt_separator(origin, kind, separator, sample, columns)
    table.layout = {"separator": separator, "quoting": quoting}
    return table


def _doubt_separator(origin: str, kind: str, separator: str, sample: list[str], columns: Sequence[Column]) -> None:
    """With no header, only the shape of the rows speaks for it. Sentences have commas, but no tabs."""
    for other in () if separator == "\t" else _SEPARATORS[kind].replace(separator, ""):
        rows = list(_cells(sample, other, _is_quoted(sample, other)))
        (width, share), is_split = usual_width(each.values for each in rows), separator in "".join(sample)
        if is_split and width > 1 and share == 1 and not any(each.error for each in rows):
            raise InputError(f"{origin} splits evenly at {separator!r} and at {other!r}; say which with --separator")
    if separator != _SEPARATORS[kind][0] and Column("1") in columns:
        warnings.warn(f"{origin}: only what is before the first {separator!r} is read; see --separator", stacklevel=1)


def _cells(lines: Iterable[str], separator: str, quoting: bool, origin: str | None = None) -> Iterator[Cells]:
    """With an `origin`, a fault that swallows several lines stops the run, as it cannot be marked on one row."""
    if not quoting:
        for number, line in enumerate(lines, 1):
            yield Cells(number, line.rstrip("\r\n").split(separator))
        return
    reader = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=False)
    while True:
        number = reader.line_num + 1
        try:
            yield Cells(number, next(reader))
        except StopIteration:
            return
        except csv.Error as error:
            fault = f"bad quotes: {error}; --no-quoting reads them as text"
            if origin and reader.line_num > number:
                raise InputError(f"{origin}, line {number}: {fault}") from None
            yield Cells(number, [], fault)


def sniff_separator(lines: list[str], candidates: str, evidence: Evidence) -> str | None:
    """The candidate whose rows best show the columns that the caller wants: the first on a tie, None if none does.

    `csv.Sniffer` goes by the shape of the rows alone, and so splits sentences at their commas.
    """

    def rows_by(separator: str) -> list[list[str]]:
        return [each.values for each in _cells(lines, separator, _is_quoted(lines, separator))]

    found = {separator: shown for separator in candidates if (shown := evidence(separator, rows_by(separator)))}
    return max(found, key=found.__getitem__, default=None)


def _evidence(kind: str, columns: Sequence[Column], separator: str, rows: list[list[str]]) -> tuple[float, ...]:
    naming, (width, share) = naming_rows(rows, columns), usual_width(rows)
    if naming and naming[0] == filled_rows(rows)[0] == find_header(rows, columns):
        return 3, len(rows[naming[0]]), share
    # A heading further down may be a word of a sentence, cut off by the wrong separator.
    if width > 1 and share == 1 and (len(filled_rows(rows)) > 1 or separator == _SEPARATORS[kind][0]):
        return 2, find_header(rows, columns) is not None, separator == _SEPARATORS[kind][0], bool(naming)
    if naming:
        return 1, len(rows[naming[0]]), share
    # Sentences have commas too, so without a header another separator must be in nearly every row.
    is_needed = len(filled_rows(rows)) > 1 or list(columns) != [Column("1")]
    is_convincing = width > 1 and ((share > 0.9 and is_needed) or separator == _SEPARATORS[kind][0])
    return (0, 1, share) if is_convincing else ()


def _is_quoted(sample: list[str], separator: str) -> bool:
    """Tab-separated sentences are usually raw, with stray quotes; a spreadsheet's export quotes its cells."""
    if separator != "\t":
        return True
    rows = [line.rstrip("\r\n").split("\t") for line in sample]
    with_quotes = [cell for row in rows for cell in row if '"' in cell]
    if not with_quotes:
        return False
    if all(map(_QUOTED.fullmatch, with_quotes)):
        return any('""' in cell for cell in with_quotes) or len(with_quotes) >= len(rows)
    parsed = list(_cells(sample, separator, True))[: -1 if len(sample) == SAMPLE_ROWS else None]
    (width, share), (raw_width, raw_share) = usual_width(each.values for each in parsed), usual_width(rows)
    mended = share > raw_share or (share == 1 and width < raw_width and len(parsed) == len(rows))
    return mended and not any(each.error for each in parsed)
