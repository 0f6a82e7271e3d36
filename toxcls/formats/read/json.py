"""JSON and JSON Lines."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import Any

from toxcls.errors import InputError, is_valid_unicode
from toxcls.formats.read.cells import is_prose, strings_in
from toxcls.formats.read.text_file import ENCODING_HINT
from toxcls.formats.table import Column, LeftOut, Record, Row, Table

Keys = tuple[str, ...]

MAX_JSON_LENGTH = 500_000_000
_STRING = r'"(?:[^"\\]|\\.)*+(?:"|\\?\Z)'
_OPENING = re.compile(
    rf'\{{\s*{_STRING}\s*(?::|\Z)|\[\s*(?:\]\s*\Z|null\s*,|\{{\s*["}}]|\[\s*["\d]|{_STRING}\s*(?:[,\]]|\Z))'
)


class Repeated(list[Any]):
    """The different values of a key that an object has more than once. A dict would keep only the last."""


def as_object(pairs: list[tuple[str, Any]]) -> Record:
    found = dict(pairs)
    if len(found) < len(pairs):
        values: dict[str, Repeated] = {}
        for key, value in pairs:
            values.setdefault(key, Repeated()).append(value)
        found |= {key: each for key, each in values.items() if each.count(each[0]) < len(each)}
    return found


_DECODER = json.JSONDecoder(object_pairs_hook=as_object)


def looks_like_json(start: str) -> bool:
    """A line of text may start with a bracket too, but then goes on after it closes."""
    if not _OPENING.match(start):
        return False
    try:
        return not start[_DECODER.raw_decode(start)[1] :].partition("\n")[0].strip(" \t\r,")[:1].isalnum()
    except (ValueError, RecursionError):  # it is cut short, or its reader will name the fault
        return True


def branches(value: Any, is_row: Callable[[Keys, Record], bool] = lambda *_: False) -> Iterator[tuple[Keys, Any]]:
    """Each array, row and plain value within the objects of a file, in order, with the keys that lead to it."""
    waiting: list[tuple[Keys, Any]] = [((), value)]
    while waiting:
        keys, each = waiting.pop()
        if isinstance(each, dict) and not is_row(keys, each):
            waiting += (((*keys, key), each[key]) for key in reversed(each))
        else:
            yield keys, each


def read_json_lines(origin: str, lines: Iterator[str]) -> Table:
    return _table(origin, "jsonl", (_parsed(number, line) for number, line in enumerate(lines, 1) if line.strip()))


def read_json(origin: str, lines: Iterator[str], columns: Sequence[Column], is_stream: bool) -> Table:
    """An array of rows, bare or in an object, or else JSON Lines. `is_stream` if one row or none is that too."""
    read: list[str] = []
    filled: list[str] = []
    while len(filled) < 2 and (line := next(lines, "")):
        read.append(line)
        filled += [line] if line.strip() else []
    if (len(filled) == 2 and _are_rows(*filled)) or (is_stream and not filled):
        return read_json_lines(origin, chain(read, lines))
    length = sum(map(len, read))
    for line in lines:
        read.append(line)
        if (length := length + len(line)) > MAX_JSON_LENGTH:
            raise InputError(f"{origin} is longer than {MAX_JSON_LENGTH:,} characters; use JSON Lines, which streams")
    if not all(map(is_valid_unicode, read)):
        raise InputError(f"{origin} is not valid in its encoding; {ENCODING_HINT}")
    try:
        value: Any = _DECODER.decode("".join(read)) if filled else []
    except (ValueError, RecursionError) as error:
        place = f"{origin}, line {error.lineno}" if isinstance(error, json.JSONDecodeError) else origin
        cause = getattr(error, "msg", "nested too deeply, or a number too long")
        raise InputError(f"{place}: not JSON: {cause}; see --input-format") from None
    column = next(iter(columns), Column())
    path, rows = _rows_in(origin, value, column)
    if is_stream and len(filled) == 1 and isinstance(value, dict) and path is None:
        table = read_json_lines(origin, iter(read))
    else:
        table = _table(origin, "json", (_row(number, row) for number, row in enumerate(rows, 1)))
    if path is not None:
        table.within = path
        if table.own(column) == column:  # the user did not name the array
            advice = f"the rows are those of {path!r}; give {column.flag} the keys that lead to the texts"
            beside = ((keys, each) for keys, each in branches(value) if each is not rows)
            table.left_out += (
                LeftOut(f"{origin}, at {'.'.join(keys)[:60]}", text, advice)
                for keys, each in beside
                for text in strings_in(each)
            )
    return table


def _rows_in(origin: str, value: Any, column: Column) -> tuple[str | None, list[Any]]:
    """The rows, and the keys that lead to them. An object is one row itself, or a reply around an array of them."""
    if not isinstance(value, dict):
        return None, value if isinstance(value, list) else [value]
    arrays = {
        ".".join(keys): each for keys, each in branches(value) if isinstance(each, list) and any(strings_in(each))
    }
    given = column.given or ""
    if path := next((each for each in arrays if f"{given}.".startswith(f"{each}.")), None):
        return (None, [value]) if given[len(path) + 1 :][:1].isdigit() else (path, arrays[path])
    wanted = Column(given.partition(".")[0]) if given else column
    own = wanted.among([key for key, each in value.items() if not isinstance(each, list)])
    if own and own.casefold() == "message" and arrays and not is_prose(str(value[own])):
        own = None  # it is a reply's status
    names = {path: wanted.among(list(rows[0])) for path, rows in arrays.items() if isinstance(rows[0], dict)}
    choices = [path for path in names if names[path]] or ([] if own or given.startswith(".") else list(names or arrays))
    if given.startswith(".") or not choices:
        return None, [value]
    if own or choices[1:]:
        ways = [f"{path}.{given or names[path] or 'KEY'}" if path in names else path for path in choices]
        shown = ", ".join([f".{given or own}", *ways] if own else ways)[:200]
        raise InputError(f"{origin} has texts in more than one place; give {column.flag} one of: {shown}")
    return choices[0], arrays[choices[0]]


def _are_rows(first: str, second: str) -> bool:
    """The first line of JSON Lines is a whole row, unless it is a bad one."""
    is_first_cut = first.startswith('{"') and not first.rstrip().endswith((":", "[", ",")) and second.startswith("{")
    return not _parsed(1, first).error or (is_first_cut and not _parsed(2, second).error)


def _table(origin: str, kind: str, rows: Iterator[Row]) -> Table:
    table = Table(origin, kind, [], rows)
    table.names = list(dict.fromkeys(key for row in table.sample() for key in row.record))
    return table


def _parsed(number: int, line: str) -> Row:
    try:
        return _row(number, _DECODER.decode(line), line.rstrip("\r\n"))
    except ValueError as error:
        return Row(number, {}, f"not JSON: {getattr(error, 'msg', error)}")
    except RecursionError:
        return Row(number, {}, "nested too deeply")


def _row(number: int, value: Any, raw: str | None = None) -> Row:
    if isinstance(value, dict | str):
        return Row(number, {"text": value} if isinstance(value, str) else value, raw=raw)
    kind = "null" if value is None else type(value).__name__
    return Row(number, {}, f"expected an object or a string, not {kind}", raw=raw)
