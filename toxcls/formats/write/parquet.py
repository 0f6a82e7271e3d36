"""Parquet. It cannot be appended to, so rows wait in a spool that can."""

from collections.abc import Iterator, Sequence
from io import BufferedReader
from pathlib import Path
from typing import Any, BinaryIO

from toxcls.errors import InputError, first_line
from toxcls.formats.table import Record, Table
from toxcls.formats.write.encoder import Encoder, require_columns, well_formed


def _tables(spool: BufferedReader) -> Iterator[Any]:
    import pyarrow as pa

    while spool.peek(1):
        yield pa.ipc.open_stream(spool).read_all()


def _column(values: list[Any], kind: Any) -> Any:
    import pyarrow as pa

    try:
        return pa.array(values, kind)
    except UnicodeError:
        return pa.array(well_formed(values), kind)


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
                columns[well_formed(name)] = _column([record.get(name) for record in records], self._types.get(name))
            except (pa.ArrowException, OverflowError) as error:
                raise InputError(f"the column {name!r} does not fit one Parquet type: {first_line(error)}") from None
        table, stream = pa.table(columns), pa.BufferOutputStream()
        with pa.ipc.new_stream(stream, table.schema) as writer:
            writer.write_table(table)
        return bytes(stream.getvalue())

    def records(self, file: BufferedReader) -> Iterator[Record]:
        return (record for table in _tables(file) for record in table.to_pylist())

    def finish(self, spool: Path, file: BinaryIO) -> None:
        import pyarrow as pa
        import pyarrow.parquet

        schema = pa.schema([(well_formed(name), self._types.get(name, pa.null())) for name in self._names])
        try:
            with spool.open("rb") as saved:
                for table in _tables(saved):  # a column that is empty in one batch shows its type in another
                    schema = pa.unify_schemas([schema, table.schema], promote_options="permissive")
            with spool.open("rb") as saved, pyarrow.parquet.ParquetWriter(file, schema) as writer:
                for table in _tables(saved):
                    writer.write_table(table.cast(schema))
        except pa.ArrowException as error:
            raise InputError(f"the rows do not fit Parquet's types: {first_line(error)}") from None
