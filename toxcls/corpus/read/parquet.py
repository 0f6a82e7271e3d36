"""Parquet."""

from collections.abc import Iterator

from toxcls.corpus.read.binary import check_unpacked_size, reading_as
from toxcls.corpus.table import Row, Table


def read_parquet(name: str) -> Table:
    import pyarrow.parquet

    with reading_as("Parquet", name):
        file = pyarrow.parquet.ParquetFile(name)
    check_unpacked_size(
        name, max((file.metadata.row_group(at).total_byte_size for at in range(file.num_row_groups)), default=0)
    )

    def rows() -> Iterator[Row]:
        with reading_as("Parquet", name), file:
            records = (record for batch in file.iter_batches(1024) for record in batch.to_pylist())
            yield from (Row(number, record) for number, record in enumerate(records, 1))

    names = file.schema_arrow.names
    return Table(name, "parquet", names, rows(), names, {"schema": file.schema_arrow})
