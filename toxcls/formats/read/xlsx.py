"""Excel's workbooks."""

import zipfile
from collections.abc import Iterator, Sequence
from typing import Any

from toxcls.errors import InputError
from toxcls.formats.read.binary import check_unpacked_size, reading_as
from toxcls.formats.read.cells import is_filled
from toxcls.formats.read.header import Cells, table_of
from toxcls.formats.table import Column, Reading, Table


def read_workbook(name: str, columns: Sequence[Column], reading: Reading) -> Table:
    from openpyxl import load_workbook
    from openpyxl.utils.escape import unescape

    with reading_as("xlsx", name):
        with zipfile.ZipFile(name) as archive:
            check_unpacked_size(name, sum(member.file_size for member in archive.infolist()))
        # A formula that was never calculated has no value; its text is scored, rather than nothing.
        books = [load_workbook(name, read_only=True, data_only=data_only) for data_only in (True, False)]
        for sheet in (sheet for book in books for sheet in book.worksheets):
            sheet.reset_dimensions()  # some programs state them wrongly
        title = _chosen_sheet(name, books[1], reading.sheet)

    def cells() -> Iterator[Cells]:
        with reading_as("xlsx", name):
            for number, pair in enumerate(zip(*(book[title].values for book in books), strict=True), 1):
                values = [written if value is None else value for value, written in zip(*pair, strict=True)]
                yield Cells(number, [unescape(each) if isinstance(each, str) else each for each in values])
        for book in books:
            book.close()

    return table_of(name, "xlsx", cells(), columns, reading, ragged=True)


def _chosen_sheet(name: str, book: Any, asked: str | None) -> str:
    if asked is None:
        titles = [sheet.title for sheet in book.worksheets if any(any(map(is_filled, row)) for row in sheet.values)]
    else:
        titles = [title for title in book.sheetnames if title.casefold() == asked.casefold()]
    if len(titles) > 1 or (asked is not None and not titles):
        raise InputError(f"say which sheet of {name} to read with --sheet: {', '.join(book.sheetnames)}")
    return str((titles or book.sheetnames)[0])
