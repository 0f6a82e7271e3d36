"""JSON Lines."""

import json
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from toxcls.corpus.table import Row, Table

_SAMPLE_ROWS = 100


def read_json_lines(origin: str, lines: Iterator[str]) -> Table:
    return _table(origin, "jsonl", (_parsed(number, line) for number, line in enumerate(lines, 1) if line.strip()))


def _table(origin: str, kind: str, rows: Iterator[Row]) -> Table:
    sample = list(islice(rows, _SAMPLE_ROWS))
    return Table(origin, kind, list(dict.fromkeys(key for row in sample for key in row.record)), chain(sample, rows))


def _parsed(number: int, line: str) -> Row:
    try:
        return _row(number, json.loads(line))
    except ValueError as error:
        return Row(number, {}, f"not JSON: {getattr(error, 'msg', error)}")
    except RecursionError:
        return Row(number, {}, "nested too deeply")


def _row(number: int, value: Any) -> Row:
    if isinstance(value, dict | str):
        return Row(number, {"text": value} if isinstance(value, str) else value)
    return Row(number, {}, f"expected an object or a string, not {type(value).__name__}")
