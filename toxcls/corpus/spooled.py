"""Writes Parquet and xlsx. Neither can be appended to, so rows wait in a spool that can."""

import datetime
import json
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO

from toxcls.corpus.encoders import Encoder, Record, flat, require_columns
from toxcls.corpus.table import Table
from toxcls.errors import InputError, first_line

_SHEET_ROWS, _CELL_CHARACTERS = 1_048_576, 32_767
_TIMES = {"datetime": "yyyy-mm-dd hh:mm:ss", "date": "yyyy-mm-dd", "time": "hh:mm:ss"}


class Parquet(Encoder):
    """The spool is a run of Arrow streams. Columns that came from Parquet keep their types."""

    is_spooled = True

    def __init__(self, names: list[str], like: Table, renamed: dict[str, str]) -> None:
        self._names = names
        self._types = {renamed.get(field.name, field.name): field.type for field in like.layout.get("schema", ())}

    def batch(self, records: Sequence[Record], is_first: bool) -> bytes:
        import pyarrow as pa

        require_columns(records, self._names)
        columns = {}
        for name in self._names:
            try:
                columns[name] = pa.array([record.get(name) for record in records], self._types.get(name))
            except (pa.ArrowException, OverflowError, UnicodeError) as error:
                raise InputError(f"the column {name!r} does not fit one Parquet type: {first_line(error)}") from None
        table, stream = pa.table(columns), pa.BufferOutputStream()
        with pa.ipc.new_stream(stream, table.schema) as writer:
            writer.write_table(table)
        return bytes(stream.getvalue())

    def finish(self, spool: Path, file: BinaryIO) -> None:
        import pyarrow as pa
        import pyarrow.parquet

        def tables() -> Iterator[Any]:
            with pa.OSFile(str(spool)) as source:
                while source.tell() < source.size():
                    yield pa.ipc.open_stream(source).read_all()

        schema = pa.schema([(name, self._types.get(name, pa.null())) for name in self._names])
        try:
            for table in tables():  # a column that is empty in one batch shows its type in another
                schema = pa.unify_schemas([schema, table.schema], promote_options="permissive")
            with pyarrow.parquet.ParquetWriter(file, schema) as writer:
                for table in tables():
                    writer.write_table(table.cast(schema))
        except pa.ArrowException as error:
            raise InputError(f"the rows do not fit Parquet's types: {first_line(error)}") from None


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

    def finish(self, spool: Path, file: BinaryIO) -> None:
        from xlsxwriter import Workbook

        with Workbook(file, {"constant_memory": True, "use_zip64": True}) as book, spool.open("rb") as lines:
            sheet = book.add_worksheet()
            styles = {kind: book.add_format({"num_format": form}) for kind, form in _TIMES.items()}
            for row, line in enumerate(lines):
                if row == _SHEET_ROWS:
                    raise InputError(f"a sheet holds at most {_SHEET_ROWS:,} rows; write CSV or Parquet")
                for column, value in enumerate(json.loads(line)):
                    if isinstance(value, str):
                        sheet.write_string(row, column, value)  # never a formula or a link
                    elif isinstance(value, list):
                        moment = getattr(datetime, value[0]).fromisoformat(value[1])
                        sheet.write_datetime(row, column, moment, styles[value[0]])
                    else:
                        sheet.write(row, column, value)


def _spooled(values: Sequence[Any]) -> bytes:
    return json.dumps([_cell(flat(value)) for value in values]).encode() + b"\n"


def _cell(value: Any) -> Any:
    if type(value).__name__ in _TIMES and getattr(value, "tzinfo", None) is None:
        return [type(value).__name__, value.isoformat()]
    # A sheet keeps 15 digits of a number, which would spoil a long id.
    if (
        value is None
        or (isinstance(value, int) and abs(value) < 10**15)
        or (isinstance(value, float) and math.isfinite(value))
    ):
        return value
    if len(text := str(value)) > _CELL_CHARACTERS:
        raise InputError(f"a sheet's cell holds at most {_CELL_CHARACTERS:,} characters; write CSV or JSON Lines")
    return text.encode(errors="replace").decode()
