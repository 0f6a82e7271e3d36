"""The format of a word list: an entry on each line, with an optional weight and category."""

import csv
import re
from pathlib import Path
from typing import NamedTuple

from toxcls._native import is_blank
from toxcls.corpus.read.delimited import sniff_separator
from toxcls.errors import InputError, is_valid_unicode
from toxcls.scorer import TOXICITY

MAX_LIST_BYTES = 64 << 20
MAX_ENTRY_LENGTH = 1000

_COLUMN_NAMES = {"entry", "word", "term", "phrase"}, {"weight", "score"}, {"category", "label"}
_NUMBER = r"[-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:%|[eE][-+]?\d+)?"
_WORD_ALONE = re.compile(r"[^,;]*[^\W\d]")


class Entry(NamedTuple):
    text: str
    weight: float = 1.0
    category: str = TOXICITY
    turkic: bool = False


def checked(entry: Entry) -> Entry:
    if not isinstance(entry.text, str):
        raise TypeError(f"an entry is a string, not {entry.text!r}")
    if not (entry.text.isprintable() or is_valid_unicode(entry.text)):  # the first is far quicker
        raise InputError(f"the entry {entry.text!a} has a lone surrogate, so it is not valid Unicode")
    if is_blank(entry.text):
        raise InputError(f"the entry {entry.text!r} has no visible character")
    if len(entry.text) > MAX_ENTRY_LENGTH:
        raise InputError(f"an entry may have at most {MAX_ENTRY_LENGTH} characters: {entry.text[:20]!r}…")
    if not 1e-6 <= entry.weight <= 1:
        raise InputError(f"the weight of {entry.text!r} must be above 0 and at most 1, not {entry.weight:g}")
    return entry


def decode_list(data: bytes, origin: str) -> str:
    if len(data) > MAX_LIST_BYTES:
        raise InputError(f"{origin} is larger than {MAX_LIST_BYTES >> 20} MB, the limit for a word list")
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = None
    if text is None or "\0" in text:
        raise InputError(f"{origin} is not UTF-8 text; save it as UTF-8")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_list(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return decode_list(file.read(MAX_LIST_BYTES + 1), str(path))
    except OSError as error:
        raise InputError(f"cannot read the list {path}: {error.strerror}") from None


def is_comment(line: str) -> bool:
    return line.startswith("# ")  # with the space, so that a hashtag can be an entry


def parse(text: str, origin: str, turkic: bool = False) -> list[Entry]:
    entries: list[Entry] = []
    order = [0, 1, 2]
    for number, cells in _rows(text, origin):
        try:
            if len(cells) > 1 and (header := _header(cells)):
                entries, order = [], header  # whatever stood above a header was a title
            elif len(cells) == 1 and order[0] == 0:
                if not is_blank(cells[0]):
                    entries.append(checked(Entry(cells[0], 1.0, TOXICITY, turkic)))
            elif cells:
                entries.append(_entry(cells, order, turkic))
        except InputError as error:
            raise InputError(f"{origin}, line {number}: {error}") from None
    return entries


def _rows(text: str, origin: str) -> list[tuple[int, list[str]]]:
    separator, rows = _separator(text, origin), []
    for number, line in enumerate(text.split("\n"), 1):
        if is_comment(line):
            continue
        if len(line) > 100 * MAX_ENTRY_LENGTH or (not separator and line.count(",") + line.count(";") > 1):
            raise InputError(f"{origin}, line {number}: put each entry on a line of its own")
        if separator:
            cells = [cell.strip() for cell in next(csv.reader([line], delimiter=separator), [])]
            while cells and not cells[-1]:
                cells.pop()
        else:
            cells = [line.strip()]
        rows.append((number, cells))
    return rows


def _separator(text: str, origin: str) -> str:
    """Commas and semicolons may be part of an entry, so they split only in a .csv, or where weights show columns."""
    if "\t" in text:
        return "\t"
    lines = [line for line in text.split("\n") if "," in line or ";" in line]
    if separator := sniff_separator(lines, ";,", _has_weights):
        return separator
    if origin.lower().endswith(".csv"):
        return ";" if ";" in text else ","
    return ""


def _has_weights(_: str, rows: list[list[str]]) -> bool:
    """Whether some row has a word, and then a number or a heading."""
    second_cell = re.compile(f"{_NUMBER}|weight|category", re.IGNORECASE)
    return any(_WORD_ALONE.fullmatch(row[0]) and second_cell.fullmatch(row[1].strip(' "')) for row in rows if row[1:])


def _header(cells: list[str]) -> list[int] | None:
    """Where the entry, weight and category stand; -1 for one that is absent."""
    order = [next((at for at, cell in enumerate(cells) if cell.lower() in names), -1) for names in _COLUMN_NAMES]
    return order if order[0] >= 0 and max(order[1:]) >= 0 else None


def _entry(cells: list[str], order: list[int], turkic: bool) -> Entry:
    text, weight, category = (cells[at] if 0 <= at < len(cells) else "" for at in order)
    if weight and not re.fullmatch(_NUMBER, weight):
        raise InputError(f"{weight!r} is not a weight; a line is an entry, then optionally a weight and a category")
    number = float(weight.replace(",", ".").replace("%", "e-2") or 1)
    return checked(Entry(text, number, category or TOXICITY, turkic))
