"""Finds the rows in a JSON object, which may be a row itself or a reply wrapped around an array of them."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from toxcls.corpus.table import Column, Record
from toxcls.errors import InputError

_STATUS = re.compile(r"\W*(?:\d{3}\W*)?(?:ok|success(?:ful)?|done|complete(?:d)?)?\W*", re.IGNORECASE)
_DEEPEST = 4


class Found(NamedTuple):
    rows: list[Any]
    path: str | None = None  # the keys that lead to them; None if they are the whole


def is_status(value: Any) -> bool:
    return value is None or (isinstance(value, str) and len(value) < 40 and bool(_STATUS.fullmatch(value)))


def has_words(value: Any) -> bool:
    waiting = [value]
    while waiting:
        each = waiting.pop()
        if isinstance(each, str) and any(map(str.isalpha, each)):
            return True
        waiting += each.values() if isinstance(each, dict) else each if isinstance(each, list) else ()
    return False


def arrays_in(value: Record, above: str = "", depth: int = 1) -> Iterator[Found]:
    for key, each in value.items():
        if isinstance(each, list) and has_words(each):
            yield Found(each, f"{above}{key}")
        elif isinstance(each, dict) and depth < _DEEPEST:
            yield from arrays_in(each, f"{above}{key}.", depth + 1)


def rows_in(origin: str, value: Any, column: Column) -> Found:
    if not isinstance(value, dict):
        return Found(value if isinstance(value, list) else [value])
    arrays, whole = list(arrays_in(value)), Found([value])
    given, own = column.given or "", column.among(list(value))
    for found in arrays:
        rest = f"{given}.".removeprefix(f"{found.path}.")
        if rest != f"{given}." and (rest[:1].isdigit() or not _is_beside_another(found, value)):
            return whole if rest[:1].isdigit() else found
    if given.startswith("."):
        return whole
    tables = [found for found in arrays if isinstance(found.rows[0], dict | list)]
    having = [found for found in tables if _column_in(found, column)]
    if given:
        has_own = bool(own or Column(given.partition(".")[0]).among(list(value))) and not given.isdecimal()
        if not having or (len(having) == 1 and (not has_own or (own and is_status(value[own])))):
            return having[0] if having else whole if has_own or len(tables) != 1 else tables[0]
        raise _either(origin, column, having, given if has_own else None)
    if own is not None and isinstance(value[own], list):
        own = None
    if own is None or is_status(value[own]):
        if len(choices := tables or arrays) > 1:
            raise _either(origin, column, choices, None)
        if choices and not _is_beside_another(choices[0], value):
            return choices[0]
        refuse_a_status(origin, [value], column)
        return whole
    # A row may have tags or spans, but "message" is also what a reply says of itself.
    choices = arrays if own.casefold() == "message" else having if own.casefold() == "text" else tables
    if choices:
        raise _either(origin, column, choices, own)
    return whole


def refuse_a_status(origin: str, records: Sequence[Record], column: Column) -> None:
    """For replies taken as rows: they all say the same, and hold more within."""
    name = column.among(list(records[0])) if records and column.given is None else None
    if name is None or not isinstance(said := records[0][name], str) or any(each.get(name) != said for each in records):
        return
    is_message = name.casefold() == "message"
    for key, inner in (pair for record in records for pair in record.items()):
        is_table = isinstance(inner, list) and bool(inner) and isinstance(inner[0], dict)
        signs = is_status(said) + is_message + is_table
        if signs >= 2 and isinstance(inner, dict | list) and has_words(inner):
            raise InputError(
                f"{origin}: {name!r} only says {said[:40]!r}, and the texts may be in {key!r}; "
                f"say which with {column.flag}, or give --input-format json if this is one reply with rows"
            )


def _is_beside_another(found: Found, value: Record) -> bool:
    """Arrays of one length are a table's columns, and one alone would lose the others."""
    others = [each for each in value.values() if isinstance(each, list) and each is not found.rows]
    return isinstance(found.rows[0], str) and len(found.rows) in map(len, others)


def _column_in(found: Found, column: Column) -> str | None:
    names = list(dict.fromkeys(key for row in found.rows[:100] if isinstance(row, dict) for key in row))
    return column.among(names) or (Column(column.given.partition(".")[0]).among(names) if column.given else None)


def _either(origin: str, column: Column, arrays: list[Found], own: str | None) -> InputError:
    def way(found: Found) -> str:
        if isinstance(found.rows[0], str):
            return str(found.path)
        return f"{found.path}.{column.given or _column_in(found, column) or 'KEY'}"

    ways = ", ".join([*([f".{own}"] if own else []), *map(way, arrays)])[:200]
    return InputError(f"{origin} has texts in more than one place; give {column.flag} one of: {ways}")
