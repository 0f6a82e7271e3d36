"""Excel's workbooks. One cannot be appended to, so rows wait in a spool that can."""

import datetime
import json
import math
from collections.abc import Iterator, Sequence
from io import BufferedReader, BytesIO
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

from toxcls.errors import InputError
from toxcls.formats.table import Record
from toxcls.formats.write.encoder import Encoder, require_columns, well_formed
from toxcls.formats.write.json import flat

_SHEET_ROWS, _CELL_CHARACTERS = 1_048_576, 32_767
_TIMES = {"datetime": "yyyy-mm-dd hh:mm:ss", "date": "yyyy-mm-dd", "time": "hh:mm:ss"}


class Workbook(Encoder):
    """The spool is a JSON array of cells on each line."""

    is_spooled = True

    def __init__(self, names: list[str], header: list[str] | None) -> None:
        self._names, self._header = names, header

    def opening(self) -> bytes:
        return _spooled(self._header) if self._header else b""

    def batch(self, records: Sequence[Record], is_first: bool) -> bytes:
        require_columns(records, self._names)
        return b"".join(_spooled([record.get(name) for name in self._names]) for record in records)

    def records(self, file: BufferedReader) -> Iterator[Record]:
        lines = islice(file, bool(self._header), None)
        return (dict(zip(self._names, _unspooled(line), strict=False)) for line in lines)

    def finish(self, spool: Path, file: BinaryIO) -> None:
        from xlsxwriter import Workbook

        packed = BytesIO()  # a zip file that meets a full disk fails once more when it is collected
        with Workbook(packed, {"constant_memory": True, "use_zip64": True}) as book, spool.open("rb") as lines:
            sheet = book.add_worksheet()
            styles = {kind: book.add_format({"num_format": form}) for kind, form in _TIMES.items()}
            for row, line in enumerate(lines):
                if row == _SHEET_ROWS:
                    raise InputError(f"a sheet holds at most {_SHEET_ROWS:,} rows; write CSV or Parquet")
                for column, value in enumerate(_unspooled(line)):
                    if isinstance(value, str):
                        sheet.write_string(row, column, value)  # never a formula or a link
                    elif style := styles.get(type(value).__name__):
                        sheet.write_datetime(row, column, value, style)
                    else:
                        sheet.write(row, column, value)
        file.write(packed.getbuffer())


def _spooled(values: Sequence[Any]) -> bytes:
    return json.dumps([_cell(flat(value)) for value in values]).encode() + b"\n"


def _unspooled(line: bytes) -> list[Any]:
    cells = json.loads(line)
    return [getattr(datetime, each[0]).fromisoformat(each[1]) if isinstance(each, list) else each for each in cells]


def _cell(value: Any) -> Any:
    if type(value).__name__ in _TIMES and getattr(value, "tzinfo", None) is None:
        return [type(value).__name__, value.isoformat()]
    # A sheet keeps 15 digits of a number, which would spoil a long id.
    is_short = isinstance(value, int) and abs(value) < 10**15
    if value is None or is_short or (isinstance(value, float) and math.isfinite(value)):
        return value
    if len(text := str(value)) > _CELL_CHARACTERS:
        raise InputError(f"a sheet's cell holds at most {_CELL_CHARACTERS:,} characters; write CSV or JSON Lines")
    return well_formed(text)
