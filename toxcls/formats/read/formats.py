"""Opens a file with the reader for its format."""

from collections.abc import Sequence
from itertools import count

from toxcls.errors import InputError
from toxcls.formats.names import (
    DOCUMENTS,
    UNREAD_ENDINGS,
    document_format_of,
    ending_of,
    format_of,
    is_compressed,
    sniffed,
)
from toxcls.formats.read.delimited import read_delimited
from toxcls.formats.read.json import MAX_JSON_LENGTH, looks_like_json, read_json, read_json_lines
from toxcls.formats.read.parquet import read_parquet
from toxcls.formats.read.text_file import TextFile
from toxcls.formats.read.xlsx import read_workbook
from toxcls.formats.table import Column, Reading, Row, Table


def kind_of(name: str, columns: Sequence[Column], reading: Reading) -> str:
    kind = reading.input_format or format_of(name)
    wants_columns = reading.separator or len(columns) > 1 or any(column.given for column in columns)
    return "csv" if kind in (None, "text") and wants_columns and not reading.input_format else kind or "text"


def open_table(name: str, columns: Sequence[Column], reading: Reading) -> Table:
    kind = kind_of(name, columns, reading)
    if kind in DOCUMENTS:
        raise InputError(f"{kind} is read only by score, compare, translate and repair")
    if kind == "parquet":
        return read_parquet(name)
    if kind == "xlsx":
        return read_workbook(name, columns, reading)
    return read_rows(TextFile(name, reading.encoding, reading.languages), name, columns, reading)


def read_rows(file: TextFile, name: str, columns: Sequence[Column], reading: Reading) -> Table:
    kind = kind_of(name, columns, reading)
    named = reading.input_format or format_of(name)
    if not named:
        _refuse_markup(file, name)
    if named in (None, "text") and not reading.input_format and looks_like_json(file.start):
        if named and kind == "text":  # as text, its escapes would hide words
            raise InputError(f"{file.origin} seems to be JSON; give --input-format json or text")
        kind, named = "json", None
    if kind == "jsonl" and not (file.start.startswith("[") and looks_like_json(file.start)):
        table = read_json_lines(file.origin, file.lines())
    elif kind in ("json", "jsonl"):
        table = read_json(file.origin, file.lines(MAX_JSON_LENGTH), columns, not named or is_compressed(name))
    elif kind == "text":
        table = Table(file.origin, "text", ["text"], map(_text_row, count(1), file.lines()), layout={"file": file})
    else:
        table = read_delimited(file.origin, kind, file.lines(), columns, reading)
    table.left_out += file.other_readings()
    return table


def _text_row(number: int, line: str) -> Row:
    text = line.rstrip("\r\n")
    return Row(number, {"text": text}, None, line[len(text) :] or "\n")


def _refuse_markup(file: TextFile, name: str) -> None:
    """As plain lines, its syntax would hide words, and would be broken on the way out."""
    if kind := document_format_of(name) or sniffed(file.start):
        problem = (
            f"is a document ({kind}), which only score (with or without --censor), compare, translate and repair read"
        )
    elif ending_of(name) in UNREAD_ENDINGS or file.start.startswith("<?xml"):
        problem = "is in a format that cannot be read whole here"
    else:
        return
    raise InputError(f"{file.origin} {problem}; --input-format text reads it as plain lines")
