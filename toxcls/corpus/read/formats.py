"""Opens a file with the reader for its format."""

from collections.abc import Sequence

from toxcls.corpus.formats import format_of
from toxcls.corpus.read.delimited import read_delimited
from toxcls.corpus.read.json import is_json_lines, read_json, read_json_lines
from toxcls.corpus.read.parquet import read_parquet
from toxcls.corpus.read.text import read_text
from toxcls.corpus.read.text_file import TextFile
from toxcls.corpus.read.xlsx import read_workbook
from toxcls.corpus.table import Column, Reading, Table


def kind_of(name: str, columns: Sequence[Column], reading: Reading) -> str:
    kind = reading.input_format or format_of(name)
    wants_columns = reading.separator or len(columns) > 1 or any(column.given for column in columns)
    return "csv" if kind in (None, "text") and wants_columns and not reading.input_format else kind or "text"


def open_table(name: str, columns: Sequence[Column], reading: Reading) -> Table:
    kind = kind_of(name, columns, reading)
    if kind == "parquet":
        return read_parquet(name)
    if kind == "xlsx":
        return read_workbook(name, columns, reading)
    file = TextFile(name, reading.encoding)
    is_unnamed = not (reading.input_format or format_of(name))
    if kind == "jsonl" or (is_unnamed and is_json_lines(file.start)):  # as text, its escapes would hide words
        return read_json_lines(file.origin, file.lines())
    if kind == "json":
        return read_json(file.origin, file.lines())
    if kind == "text":
        return read_text(file)
    return read_delimited(file.origin, kind, file.lines(), columns, reading)
