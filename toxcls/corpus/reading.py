"""The one reader of users' files."""

from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import Any

from toxcls.corpus.delimited import read_delimited
from toxcls.corpus.lines import read_lines
from toxcls.corpus.records import read_json_lines
from toxcls.corpus.table import Column, Reading, Row, Table
from toxcls.errors import InputError

_SUFFIXES = {".csv": "csv", ".tsv": "tsv", ".tab": "tsv", ".jsonl": "jsonl", ".ndjson": "jsonl"}
FORMATS = "text", *dict.fromkeys(_SUFFIXES.values())


def open_table(name: str, columns: Sequence[Column], reading: Reading) -> Table:
    origin = "standard input" if name == "-" else name
    kind = reading.input_format or _SUFFIXES.get(PurePath(name).suffix.lower())
    if kind is None:
        is_table = reading.separator or len(columns) > 1 or any(column.given for column in columns)
        kind = "csv" if is_table else "text"
    lines = read_lines(name, reading.encoding or "utf-8")
    if kind == "text":
        rows = (Row(number, {"text": line.rstrip("\r\n")}) for number, line in enumerate(lines, 1))
        return Table(origin, kind, ["text"], rows)
    return read_json_lines(origin, lines) if kind == "jsonl" else read_delimited(origin, kind, lines, columns, reading)


def read_columns(names: Sequence[str], columns: Sequence[Column], reading: Reading) -> Iterator[tuple[str, list[Any]]]:
    """Each row's place, for a message, and its values in these columns."""
    for name in names:
        table = open_table(name, columns, reading)
        getters = [table.getter(column) for column in columns]
        for line, record, error in table.rows:
            place = f"{table.origin}, line {line}"
            if error:
                raise InputError(f"{place}: {error}")
            try:
                yield place, [get(record) for get in getters]
            except KeyError as missing:
                raise InputError(f"{place}: there is no {missing}") from None


def as_text(value: Any, place: str) -> str:
    if isinstance(value, dict | list | bytes):
        raise InputError(f"{place}: the column holds a {type(value).__name__}, not text; a nested key is written a.b")
    return "" if value is None else str(value)
