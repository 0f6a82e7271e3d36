"""Parquet. It cannot be appended to, so rows wait in a spool that can."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO

from toxcls.corpus.table import Record, Table
from toxcls.corpus.write.encoder import Encoder, require_columns
from toxcls.errors import InputError, first_line


def _tables(spool: str) -> Iterator[Any]:
    import pyarrow as pa

    with pa.OSFile(spool) as source:
        while source.tell() < source.size():
            yield pa.ipc.open_stream(source).read_all()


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

    def records(self, file: BinaryIO, names: Sequence[str]) -> Iterator[Record]:
        return (record for table in _tables(file.name) for record in table.to_pylist())

    def finish(self, spool: Path, file: BinaryIO) -> None:
        import pyarrow as pa
        import pyarrow.parquet

        schema = pa.schema([(name, self._types.get(name, pa.null())) for name in self._names])
        try:
            for table in _tables(str(spool)):  # a column that is empty in one batch shows its type in another
                schema = pa.unify_schemas([schema, table.schema], promote_options="permissive")
            with pyarrow.parquet.ParquetWriter(file, schema) as writer:
                for table in _tables(str(spool)):
                    writer.write_table(table.cast(schema))
        except pa.ArrowException as error:
            raise InputError(f"the rows do not fit Parquet's types: {first_line(error)}") from None
