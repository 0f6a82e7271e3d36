"""Parquet."""

from collections.abc import Iterator

from toxcls.formats.read.binary import check_unpacked_size, reading_as
from toxcls.formats.table import Row, Table, unique_names


def read_parquet(name: str) -> Table:
    import pyarrow.parquet

    with reading_as("Parquet", name):
        file = pyarrow.parquet.ParquetFile(name)
    for at in range(file.num_row_groups):
        check_unpacked_size(name, file.metadata.row_group(at).total_byte_size)

    def rows() -> Iterator[Row]:
        with reading_as("Parquet", name), file:
            records = (row for batch in file.iter_batches(1024) for row in batch.rename_columns(names).to_pylist())
            yield from (Row(number, record) for number, record in enumerate(records, 1))

    header = file.schema_arrow.names
    names = header if len(set(header)) == len(header) else unique_names(header)
    schema = [each.with_name(name) for each, name in zip(file.schema_arrow, names, strict=True)]
    return Table(name, "parquet", names, rows(), header, {"schema": schema})
