"""JSON and JSON Lines."""

import json
import re
import warnings
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from toxcls.corpus.read.wrappers import Found, arrays_in, refuse_a_status, rows_in
from toxcls.corpus.table import Column, Record, Row, Table
from toxcls.errors import InputError

MAX_JSON_LENGTH = 500_000_000
_STRING = r'"(?:[^"\\]|\\.)*+(?:"|\\?\Z)'
_OPENING = re.compile(
    rf'\{{\s*{_STRING}\s*(?::|\Z)|\[\s*(?:\]\s*\Z|null\s*,|\{{\s*["}}]|\[\s*["\d]|{_STRING}\s*(?:[,\]]|\Z))'
)


class Repeated(list[Any]):
    """The different values of a key that an object has more than once. A dict would keep only the last."""


def _object(pairs: list[tuple[str, Any]]) -> Record:
    found = dict(pairs)
    if len(found) < len(pairs):
        values: dict[str, Repeated] = {}
        for key, value in pairs:
            values.setdefault(key, Repeated()).append(value)
        found |= {key: each for key, each in values.items() if each.count(each[0]) < len(each)}
    return found


_DECODER = json.JSONDecoder(object_pairs_hook=_object)


def looks_like_json(start: str) -> bool:
    """A line of text may start with a bracket too, but then goes on after it closes."""
    start = start.lstrip("\ufeff \t\r\n")
    if not _OPENING.match(start):
        return False
    try:
        return not start[_DECODER.raw_decode(start)[1] :].partition("\n")[0].strip(" \t\r,")[:1].isalnum()
    except (ValueError, RecursionError):  # it is cut short, or its reader will name the fault
        return True


def read_json_lines(origin: str, lines: Iterator[str], columns: Sequence[Column]) -> Table:
    table = _table(origin, "jsonl", (_parsed(number, line) for number, line in enumerate(lines, 1) if line.strip()))
    for column in columns[:1]:
        refuse_a_status(origin, [row.record for row in table.sample() if not row.error], column)
    return table


def read_json(origin: str, lines: Iterator[str], columns: Sequence[Column], is_stream: bool) -> Table:
    """An array of rows, bare or in an object, or else JSON Lines. `is_stream` if one row or none is that too."""
    read: list[str] = []
    filled: list[str] = []
    while len(filled) < 2 and (line := next(lines, "")):
        read.append(line)
        filled += [line] if line.strip() else []
    if (len(filled) == 2 and _are_rows(*filled)) or (is_stream and not filled):
        return read_json_lines(origin, chain(read, lines), columns)
    length = sum(map(len, read))
    for line in lines:
        read.append(line)
        if (length := length + len(line)) > MAX_JSON_LENGTH:
            raise InputError(f"{origin} is longer than {MAX_JSON_LENGTH:,} characters; use JSON Lines, which streams")
    try:
        value: Any = _DECODER.decode("".join(read)) if filled else []
    except (ValueError, RecursionError) as error:
        place = f"{origin}, line {error.lineno}" if isinstance(error, json.JSONDecodeError) else origin
        cause = getattr(error, "msg", "nested too deeply, or a number too long")
        raise InputError(f"{place}: not JSON: {cause}; see --input-format") from None
    found = rows_in(origin, value, next(iter(columns), Column()))
    if is_stream and len(filled) == 1 and isinstance(value, dict) and found.path is None:
        return read_json_lines(origin, iter(read), columns)
    table = _table(origin, "json", (_row(number, row) for number, row in enumerate(found.rows, 1)))
    table.within = found.path or ""
    if found.path is not None and not any(each.given and each.given.startswith(found.path) for each in columns):
        _warn_of_the_rest(origin, value, found)
    return table


def _are_rows(first: str, second: str) -> bool:
    """The first line of JSON Lines is a whole row, unless it is a bad one."""
    is_first_cut = first.startswith('{"') and not first.rstrip().endswith((":", "[", ",")) and second.startswith("{")
    return not _parsed(1, first).error or (is_first_cut and not _parsed(2, second).error)


def _warn_of_the_rest(origin: str, value: Record, found: Found) -> None:
    others = [Column().among(list(value)), *(each.path for each in arrays_in(value))]
    if others := [each for each in others if each not in (None, found.path)]:
        warnings.warn(f"{origin}: the rows are those of {found.path!r}, not {others[0]!r}; see --column", stacklevel=1)


def _table(origin: str, kind: str, rows: Iterator[Row]) -> Table:
    table = Table(origin, kind, [], rows)
    table.names = list(dict.fromkeys(key for row in table.sample() for key in row.record))
    return table


def _parsed(number: int, line: str) -> Row:
    try:
        return _row(number, _DECODER.decode(line))._replace(raw=line.rstrip("\r\n"))
    except ValueError as error:
        return Row(number, {}, f"not JSON: {getattr(error, 'msg', error)}")
    except RecursionError:
        return Row(number, {}, "nested too deeply")


def _row(number: int, value: Any) -> Row:
    if isinstance(value, dict | str):
        return Row(number, {"text": value} if isinstance(value, str) else value)
    return Row(number, {}, f"expected an object or a string, not {'null' if value is None else type(value).__name__}")
