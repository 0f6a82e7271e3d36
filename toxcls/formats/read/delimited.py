"""CSV and TSV."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from toxcls.errors import InputError
from toxcls.formats.names import format_of
from toxcls.formats.read.header import SAMPLE_ROWS, Cells, filled_rows, find_header, table_of, usual_width
from toxcls.formats.read.text_file import MAX_LINE_LENGTH
from toxcls.formats.table import Column, Reading, Table

_SEPARATORS = {"csv": ",;\t|", "tsv": "\t,;"}
_QUOTED = re.compile(r'"(?:[^"]|"")*"')


def read_delimited(origin: str, kind: str, lines: Iterator[str], columns: Sequence[Column], reading: Reading) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_LENGTH))
    sample = list(islice(lines, SAMPLE_ROWS))
    separator = {"tab": "\t", "\\t": "\t"}.get(reading.separator or "", reading.separator)
    if separator is None:
        separator = _likeliest_separator(sample, _SEPARATORS[kind], columns)
    if len(separator) != 1 or separator in '"\r\n':
        raise InputError(f"the separator must be one character, or `tab`, not {separator!r}")
    quoting = _is_quoted(sample, separator) if reading.quoting is None else reading.quoting
    table = table_of(origin, kind, cells_of(chain(sample, lines), separator, quoting, origin), columns, reading)
    if table.header is None and reading.separator is None and any(column.given for column in columns):
        _doubt_separator(origin, kind, separator, sample, columns)
    table.layout = {"separator": separator, "quoting": quoting}
    return table


def _likeliest_separator(lines: list[str], candidates: str, columns: Sequence[Column]) -> str:
    """The one that shows a header with these columns, or else splits the rows evenly. The first wins a tie.

    `csv.Sniffer` goes by the shape of the rows alone, and so splits sentences at their commas.
    """

    def evidence(separator: str) -> tuple[float, ...]:
        rows = [each.values for each in cells_of(lines, separator, _is_quoted(lines, separator))]
        at, (width, share) = find_header(rows, columns), usual_width(rows)
        is_even = width > 1 and share == 1 and (len(rows) > 1 or list(columns) != [Column("1")])
        if at is None:
            return 0, is_even, 0, width > 1 and ((share > 0.9 and len(rows) > 1) or separator == candidates[0])
        # A heading further down may be a word of a sentence, cut off by the wrong separator.
        return len(rows[at]) * (at == filled_rows(rows)[0]), is_even, len(rows[at]), share

    return max(candidates, key=evidence)


def _doubt_separator(origin: str, kind: str, separator: str, sample: list[str], columns: Sequence[Column]) -> None:
    """With no header, only the shape of the rows speaks for it. Sentences have commas, but no tabs."""
    for other in () if separator == "\t" else _SEPARATORS[kind].replace(separator, ""):
        rows = list(cells_of(sample, other, _is_quoted(sample, other)))
        (width, share), is_split = usual_width(each.values for each in rows), separator in "".join(sample)
        if is_split and width > 1 and share == 1 and not any(each.error for each in rows):
            raise InputError(f"{origin} splits evenly at {separator!r} and at {other!r}; say which with --separator")
    usual = _SEPARATORS[kind][0] if format_of(origin) == kind else ",\t"
    if separator not in usual and list(columns) == [Column("1")]:
        raise InputError(f"{origin} may have one column, or several between {separator!r}; say which with --separator")


def cells_of(
    lines: Iterable[str], separator: str, quoting: bool, origin: str | None = None, is_typed: bool = False
) -> Iterator[Cells]:
    """With an `origin`, a fault that swallows several lines stops the run, as it cannot be marked on one row.

    `is_typed` by a person, who may put spaces around quotes.
    """
    if not quoting:
        for number, line in enumerate(lines, 1):
            yield Cells(number, line.rstrip("\r\n").split(separator))
        return
    reader = csv.reader(lines, delimiter=separator, strict=not is_typed, skipinitialspace=is_typed)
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
    parsed = list(cells_of(sample, separator, True))[: -1 if len(sample) == SAMPLE_ROWS else None]
    (width, share), (raw_width, raw_share) = usual_width(each.values for each in parsed), usual_width(rows)
    mended = share > raw_share or (share == 1 and width < raw_width and len(parsed) == len(rows))
    return mended and not any(each.error for each in parsed)
