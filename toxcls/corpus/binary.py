"""Parquet and xlsx, which are read from their ends, so never from a pipe."""

import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from toxcls.corpus import grid
from toxcls.corpus.table import Column, Reading, Row, Table
from toxcls.errors import InputError, first_line

MAX_UNPACKED_BYTES = 2 << 30  # of a workbook, or of one of Parquet's row groups


@contextmanager
def _as(kind: str, name: str) -> Iterator[None]:
    """Both libraries let their parsers' own exceptions through."""
    if name == "-":
        raise InputError(f"{kind} cannot be read from standard input; name the file")
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        raise InputError(f"cannot read {name} as {kind}: {first_line(error)}") from None


def _check_size(name: str, size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InputError(f"{name} unpacks to more than {MAX_UNPACKED_BYTES >> 30} GB in one piece, which is the limit")


def read_parquet(name: str) -> Table:
    import pyarrow.parquet

    with _as("Parquet", name):
        file = pyarrow.parquet.ParquetFile(name)
    _check_size(
        name, max((file.metadata.row_group(at).total_byte_size for at in range(file.num_row_groups)), default=0)
    )

    def rows() -> Iterator[Row]:
        with _as("Parquet", name), file:
            records = (record for batch in file.iter_batches(1024) for record in batch.to_pylist())
            yield from (Row(number, record) for number, record in enumerate(records, 1))

    names = file.schema_arrow.names
    return Table(name, "parquet", names, rows(), names, {"schema": file.schema_arrow})


def read_workbook(name: str, columns: Sequence[Column], reading: Reading) -> Table:
    from openpyxl import load_workbook
    from openpyxl.utils.escape import unescape

    with _as("xlsx", name):
        with zipfile.ZipFile(name) as archive:
            _check_size(name, sum(member.file_size for member in archive.infolist()))
        # A formula that was never calculated has no value; its text is scored, rather than nothing.
        books = [load_workbook(name, read_only=True, data_only=data_only) for data_only in (True, False)]
        for sheet in (sheet for book in books for sheet in book.worksheets):
            sheet.reset_dimensions()  # some programs state them wrongly
        title = _chosen_sheet(name, books[1], reading.sheet)

    def cells() -> Iterator[grid.Cells]:
        with _as("xlsx", name):
            for number, pair in enumerate(zip(*(book[title].values for book in books), strict=True), 1):
                values = [written if value is None else value for value, written in zip(*pair, strict=True)]
                yield grid.Cells(number, [unescape(each) if isinstance(each, str) else each for each in values])
        for book in books:
            book.close()

    return grid.table_of(name, "xlsx", cells(), columns, reading, ragged=True)


def _chosen_sheet(name: str, book: Any, asked: str | None) -> str:
    if asked is None:
        titles = [
            sheet.title for sheet in book.worksheets if any(any(map(grid.is_filled, row)) for row in sheet.values)
        ]
    else:
        titles = [title for title in book.sheetnames if title.casefold() == asked.casefold()]
    if len(titles) > 1 or (asked is not None and not titles):
        raise InputError(f"say which sheet of {name} to read with --sheet: {', '.join(book.sheetnames)}")
    return str((titles or book.sheetnames)[0])
