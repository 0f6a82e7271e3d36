"""Takes a column's texts from rows, and refuses to choose in silence between columns that could each be meant."""

import warnings
from collections.abc import Callable, Sequence
from typing import Any

from toxcls.corpus.read.cells import folded, is_filled, is_prose
from toxcls.corpus.read.json import Repeated
from toxcls.corpus.read.text_file import ENCODING_HINT, MAX_LINE_LENGTH
from toxcls.corpus.table import TEXT_NAMES, Column, Record, Table
from toxcls.errors import InputError, is_valid_unicode

_FLAGS_OF_TEXTS = "--column", "--source-column", "--target-column", "--text-column"


def text_getter(table: Table, column: Column, others: Sequence[Column]) -> Callable[[Record], str]:
    """The function raises KeyError or InputError for a bad row. `others` are all that the command reads."""
    get, column = table.getter(column), table.own(column)
    name = column.among(table.names)
    rivals = _rivals(table, column, name, others) if name else []
    # A sheet has no null, only empty cells; and a row may lack a language or a group.
    refuses_null = column.flag in _FLAGS_OF_TEXTS and table.kind != "xlsx"

    def text_of(record: Record) -> str:
        value = get(record)
        if rivals and (rival := _differing(record, value, rivals)):
            raise InputError(_either(table, column, name or "", rival))
        if refuses_null and (value is None or value != value):  # pandas writes NaN
            raise InputError("the text is null, so it cannot be judged; see --on-error")
        return _as_text(value)

    return text_of


def check_choice(table: Table, column: Column, others: Sequence[Column]) -> None:
    """From the first rows, so that it is refused before a model loads."""
    table.getter(column)
    column = table.own(column)
    name = column.among(table.names)
    rivals = _rivals(table, column, name, others) if name else []
    if name is None or len(table.names) == 1 or (column.given is not None and not rivals):
        return
    records = [row.record for row in table.sample() if not row.error]
    if rival := next(filter(None, (_differing(each, each.get(name), rivals) for each in records)), None):
        raise InputError(f"{table.origin}: {_either(table, column, name, rival)}")
    if column.given is not None:
        return
    unread = [each for each in table.names if each not in (*rivals, *(other.among(table.names) for other in others))]
    if column.usual is not TEXT_NAMES:
        if (second := column.among(unread)) and column.flag in _FLAGS_OF_TEXTS:
            warnings.warn(f"{table.origin}: {name!r} is read, and not {second!r}; see {column.flag}", stacklevel=1)
        return
    sizes = {each: sum(len(row[each]) for row in records if is_prose(row.get(each))) for each in unread}
    longest = max(sizes, key=sizes.__getitem__, default="")
    own = sum(len(str(row[name])) for row in records if is_filled(row.get(name)))
    if sizes.get(longest, 0) > 2 * own:
        if not own:
            raise InputError(f"{table.origin}: {_either(table, column, name, longest)}")
        problem = f"{name!r} is read, though {longest!r} has more text"
        warnings.warn(f"{table.origin}: {problem}; say which with {column.flag}", stacklevel=1)


def _rivals(table: Table, column: Column, name: str, others: Sequence[Column]) -> list[str]:
    """The other columns with the same heading or, if none was asked for, with a usual one."""
    taken = {name, *(other.among(table.names) for other in others)}
    pairs = zip(table.names, table.header or table.names, strict=True)
    headings = {each: heading for each, heading in pairs if each not in taken}
    if column.given is None:
        usual = column.usual if column.usual is TEXT_NAMES else [folded(name)]
        return [each for each, heading in headings.items() if folded(heading) in usual]
    if column.given in table.names:
        return [each for each, heading in headings.items() if heading == column.given]
    return [each for each, heading in headings.items() if folded(heading) == folded(column.given)]


def _differing(record: Record, value: Any, rivals: list[str]) -> str | None:
    return next(
        (each for each in rivals if isinstance(other := record.get(each), str) and other.strip() and other != value),
        None,
    )


def _either(table: Table, column: Column, *names: str) -> str:
    numbers = sorted(table.names.index(name) + 1 for name in names)
    first, second = ((table.header or table.names)[number - 1] for number in numbers)
    if first == second:
        return f"two columns are named {first!r}; give {column.flag} {numbers[0]} or {numbers[1]}"
    return f"both {first!r} and {second!r} could be meant; say which with {column.flag}"


def _as_text(value: Any) -> str:
    if isinstance(value, Repeated):
        raise InputError("the column's key is there twice, with different values")
    if isinstance(value, dict | list | bytes):
        raise InputError(f"the column holds a {type(value).__name__}, not text; a nested key is written a.b")
    text = "" if value is None else str(value)
    if len(text) > MAX_LINE_LENGTH:
        raise InputError(f"longer than {MAX_LINE_LENGTH:,} characters")
    if not is_valid_unicode(text):
        raise InputError(f"the text is not valid in its encoding; {ENCODING_HINT}")
    return text
