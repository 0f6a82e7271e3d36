"""JSON and JSON Lines."""

import json
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from toxcls.corpus.table import Column, Row, Table
from toxcls.errors import InputError

_SAMPLE_ROWS = 100
MAX_JSON_LENGTH = 500_000_000


def read_json_lines(origin: str, lines: Iterator[str]) -> Table:
    return _table(origin, "jsonl", (_parsed(number, line) for number, line in enumerate(lines, 1) if line.strip()))


def read_json(origin: str, lines: Iterator[str]) -> Table:
    """An array of rows, bare or as the only array of objects in an object."""
    read, length = [], 0
    for line in lines:
        read.append(line)
        if (length := length + len(line)) > MAX_JSON_LENGTH:
            raise InputError(f"{origin} is longer than {MAX_JSON_LENGTH:,} characters; use JSON Lines, which streams")
    try:
        value = json.loads("".join(read).strip() or "[]")
    except (ValueError, RecursionError) as error:
        if getattr(error, "msg", None) == "Extra data":
            return read_json_lines(origin, iter(read))
        place = f"{origin}, line {error.lineno}" if isinstance(error, json.JSONDecodeError) else origin
        raise InputError(
            f"{place}: not JSON: {getattr(error, 'msg', 'nested too deeply, or a number too long')}"
        ) from None
    return _table(origin, "json", (_row(number, row) for number, row in enumerate(rows_in(value), 1)))


def rows_in(value: Any) -> list[Any]:
    if isinstance(value, dict):
        inner = [each for each in value.values() if isinstance(each, list) and each and isinstance(each[0], dict)]
        value = (
            inner[0]
            if len(inner) == 1 and (Column().among(list(inner[0][0])) or not Column().among(list(value)))
            else value
        )
    return value if isinstance(value, list) else [value]


def is_json_lines(start: str) -> bool:
    first = start.lstrip("\ufeff \r\n").partition("\n")[0].rstrip()
    return first.startswith('{"') and (len(first) > 1000 or not _parsed(1, first).error)


def _table(origin: str, kind: str, rows: Iterator[Row]) -> Table:
    sample = list(islice(rows, _SAMPLE_ROWS))
    return Table(origin, kind, list(dict.fromkeys(key for row in sample for key in row.record)), chain(sample, rows))


def _parsed(number: int, line: str) -> Row:
    try:
        return _row(number, json.loads(line))._replace(raw=line.rstrip("\r\n"))
    except ValueError as error:
        return Row(number, {}, f"not JSON: {getattr(error, 'msg', error)}")
    except RecursionError:
        return Row(number, {}, "nested too deeply")


def _row(number: int, value: Any) -> Row:
    if isinstance(value, dict | str):
        return Row(number, {"text": value} if isinstance(value, str) else value)
    return Row(number, {}, f"expected an object or a string, not {type(value).__name__}")
