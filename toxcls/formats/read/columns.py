"""Takes a column's texts from rows, and refuses to choose in silence between columns that could each be meant."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from toxcls.errors import InputError, is_valid_unicode
from toxcls.formats.read.cells import folded, is_filled, is_prose, strings_in
from toxcls.formats.read.json import Repeated
from toxcls.formats.read.text_file import ENCODING_HINT, MAX_LINE_LENGTH
from toxcls.formats.table import Column, LeftOut, Row, Table

_FLAGS_OF_TEXTS = "--column", "--source-column", "--target-column", "--text-column"


def text_getter(table: Table, column: Column, others: Sequence[Column]) -> Callable[[Row], str]:
    """The function raises KeyError or InputError for a bad row. `others` are all that the command reads."""
    get, column = table.getter(column), table.own(column)
    name = column.among(table.names)
    rivals = _rivals(table, column, name, others) if name else []
    # A sheet has no null, only empty cells; and a row may lack a language or a group.
    refuses_null = column.flag in _FLAGS_OF_TEXTS and table.kind != "xlsx"

    def text_of(row: Row) -> str:
        value = get(row.record)
        if rivals and (rival := _differing(row, value, rivals)):
            raise InputError(_either(table, column, name or "", rival))
        if refuses_null and (value is None or value != value):  # pandas writes NaN
            raise InputError("the text is null, so it cannot be judged")
        text = _as_text(value)
        # A lone surrogate is a byte that did not decode, unless JSON spelt it out: that is half an emoji.
        if not is_valid_unicode(text) and table.kind != "json" and not is_valid_unicode(row.raw or text):
            raise InputError(f"the text is not valid in its encoding; {ENCODING_HINT}")
        return text

    return text_of


def check_choice(table: Table, column: Column, others: Sequence[Column]) -> None:
    """From the first rows, so that it is refused before a model loads."""
    table.getter(column)
    column = table.own(column)
    name = column.among(table.names)
    rivals = _rivals(table, column, name, others) if name else []
    if name is None or len(table.names) == 1 or (column.given is not None and not rivals):
        return
    rows = [row for row in table.sample() if not row.error]
    if rival := next(filter(None, (_differing(row, row.record.get(name), rivals) for row in rows)), None):
        raise InputError(f"{table.origin}: {_either(table, column, name, rival)}")
    if column == Column():
        sizes = _sizes_of_prose(table, others)
        longest = max(sizes, key=sizes.__getitem__, default="")
        own = sum(len(str(row.record[name])) for row in rows if is_filled(row.record.get(name)))
        if sizes.get(longest, 0) > 2 * own and not (own and folded(name) == "text"):
            raise InputError(f"{table.origin}: {_either(table, column, name, longest)}")


def other_texts(table: Table, columns: Sequence[Column]) -> Callable[[Row, str], Iterator[LeftOut]] | None:
    """Where the column of texts is a guess, a function from a row and its text to its prose in the others."""
    if table.kind == "text" or table.own(columns[0]) != Column() or not Column().among(table.names):
        return None
    read = {column.among(table.names) for column in (Column(), *columns)}
    may_be_sentences = any(name.startswith(" ") for name in table.names)  # cut at their commas
    wordy = {name for name, size in _sizes_of_prose(table, columns).items() if size or may_be_sentences}

    def beside(row: Row, own: str) -> Iterator[LeftOut]:
        for name, value in row.record.items():
            if name in read or (name not in wordy and isinstance(value, str) and not is_prose(value)):
                continue
            for text in strings_in(value):
                if text != own and (name in wordy or is_prose(text) or Column().among(_keys_in(value))):
                    advice = f"it is in {name!r}, which is not read; say which column has the texts with --column"
                    yield LeftOut(table.place(row.line), text, advice, own)

    return beside


def _keys_in(value: Any) -> list[str]:
    first = value[0] if isinstance(value, list) else value
    return list(first) if isinstance(first, dict) else []


def _sizes_of_prose(table: Table, read: Sequence[Column]) -> dict[str, int]:
    """In the first rows, of each column that is not read. Results that a table holds as JSON are no prose."""
    sizes = dict.fromkeys(table.names, 0)
    for name, cell in (pair for row in table.sample() for pair in row.record.items()):
        if isinstance(cell, str) and is_prose(cell) and not cell.startswith(("[", "{")):
            sizes[name] += len(cell)
    for column in read:
        sizes.pop(column.among(table.names) or "", None)
    return sizes


def _rivals(table: Table, column: Column, name: str, others: Sequence[Column]) -> list[str]:
    """The other columns with the same heading or, if none was asked for, with a usual one."""
    taken = {name, *(other.among(table.names) for other in others)}
    pairs = zip(table.names, table.header or table.names, strict=True)
    headings = {each: heading for each, heading in pairs if each not in taken}
    if column.given is None:
        usual = column.usual if column.flag in _FLAGS_OF_TEXTS else [folded(name)]
        return [each for each, heading in headings.items() if folded(heading) in usual]
    if column.given in table.names:
        return [each for each, heading in headings.items() if heading == column.given]
    return [each for each, heading in headings.items() if folded(heading) == folded(column.given)]


def _differing(row: Row, value: Any, rivals: list[str]) -> str | None:
    cells = ((each, row.record.get(each)) for each in rivals)
    return next((each for each, other in cells if isinstance(other, str) and other.strip() and other != value), None)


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
    return text
