"""Lists with columns: CSV, TSV and Markdown, with a header or without, and several such files joined."""

import csv
import re
from collections.abc import Sequence
from typing import NamedTuple

from toxcls._native import is_blank
from toxcls.wordlist.read.gathered import Gathered
from toxcls.wordlist.read.headings import ENTRY, Layout, is_kind_of_abuse, is_known, key_of, layout_of, only_unknown
from toxcls.wordlist.read.severities import Rated, add_rated, is_rating, number_in
from toxcls.wordlist.read.typed import Line, read_typed, unquoted

_SAMPLE_LINES, _TITLE_LINES, _LONGEST_HEADING = 200, 3, 40
_RULE = re.compile(r":?-{2,}:?")


class _Row(NamedTuple):
    line: Line
    cells: list[str]


def separator_of(found: Gathered, lines: Sequence[Line], is_table: bool) -> str | None:
    """Commas and semicolons may be part of an entry, or stand between entries, so columns must show themselves."""
    samples = {}
    for separator in "\t;,|":
        sample = [line for line in lines if separator in line.text.strip()][:_SAMPLE_LINES]
        samples[separator] = [row for row in _rows(found, sample, separator) if len(row.cells) > 1]
    for separator, rows in samples.items():
        if any(_header(row.cells, at == 0 and len(rows) > 1) for at, row in enumerate(rows)):
            return separator
    if any("\t" in line.text.strip() for line in lines):
        return "\t"
    for separator in ";,":
        if _has_columns([row.cells for row in samples[separator]], len(lines), is_table):
            return separator
    return None


def _has_columns(rows: list[list[str]], lines: int, is_table: bool) -> bool:
    """Whether rows with no header are more than entries side by side."""
    if any(any(map(str.isalpha, row[0])) and 0 < (number_in(row[1]) or 0) <= 1 for row in rows):
        return True
    if not rows or 2 * len(rows) < lines or (len(rows) == 1 and len(rows[0]) > 3):
        return False
    if len(rows) == 1 and len(rows[0]) == 3 and number_in(rows[0][1]) is None and not is_kind_of_abuse(rows[0][2]):
        return False
    firsts, seconds = [row[0] for row in rows], [row[1] for row in rows]
    if all(is_rating(cell) or is_kind_of_abuse(cell) or not cell for cell in seconds):
        return True
    is_even = len(rows) > 1 and len(set(map(len, rows))) == 1
    repeats = len(set(seconds)) <= 0.8 * len(rows)
    return is_even and (is_table or repeats or all(map(str.isdecimal, firsts)))


def read_table(found: Gathered, lines: Sequence[Line], separator: str, is_table: bool) -> None:
    rows = _rows(found, lines, separator)
    first = next((row for row in rows if len(row.cells) > 1), None)
    sections: list[tuple[Layout | None, list[_Row]]] = [(None, [])]
    header: list[str] = []
    for row in rows:
        if [cell.lower() for cell in row.cells] == header:
            continue
        if layout := _header(row.cells, row is first and row is not rows[-1]):
            header = [cell.lower() for cell in row.cells]
            sections.append((layout, []))
            if not is_table and separator in ",;" and sum(map(is_known, header)) < 2:
                found.doubt(row.line.place, f"this is taken for a header, and only {header[layout.entry]!r} is read")
        else:
            sections[-1][1].append(row)
    above = sections[0][1]
    if header and len(above) <= _TITLE_LINES:
        for row in [row for row in above if not any(map(is_rating, row.cells[1:]))]:
            found.doubt(row.line.place, f"{row.cells[0][:40]!r} is above the header, and is taken for a title")
            above.remove(row)
    start = rows.index(first) if first and not header else 0
    if 0 < start <= _TITLE_LINES and all(row.cells[1:] for row in rows[start:]):
        found.doubt(rows[0].line.place, f"{rows[0].cells[0][:40]!r} may be a title, but is read as an entry")
    for layout, section in sections:
        _read_section(found, section, layout)


def _read_section(found: Gathered, rows: list[_Row], layout: Layout | None) -> None:
    *places, heading = layout or Layout()
    rated = []
    for line, cells in rows:
        if any(cell.count("\n") for cell in cells):
            found.doubt(line.place, "a quoted cell goes on in the next line, which is therefore no entry")
        text, rating, category = (cells[at] if 0 <= at < len(cells) else "" for at in places)
        if is_blank(text):
            if not is_blank("".join(cells)):
                raise found.fault(line.place, "the entry's cell is empty")
            continue
        if "\n" in text:
            raise found.fault(line.place, "the entry goes on in the next line; is a quote left open?")
        rated.append(Rated(line.place, text, rating, category))
        if not layout and len(cells) > len(places):
            found.doubt(line.place, "only the first three cells are read: an entry, its weight and its category")
    add_rated(found, rated, heading)


def read_column(found: Gathered, lines: Sequence[Line]) -> None:
    """A table of one column, which may have a heading."""
    keys = [key_of(line.text) for line in lines]
    at = next((at for at, key in enumerate(keys[: _TITLE_LINES + 1]) if key in ENTRY), None)
    if at == 0:
        lines = [line for line, key in zip(lines, keys, strict=True) if key != keys[0]]
    elif at:
        found.doubt(lines[at].place, f"{lines[at].text!r} looks like a heading, but is not first, and so is an entry")
    read_typed(found, lines, is_csv=True)


def _header(cells: list[str], is_first: bool) -> Layout | None:
    """Headings are words too. So only the first row may be a header on the strength of one."""
    if len(cells) < 2 or not (is_first or any(len(cell) < _LONGEST_HEADING and is_known(cell) for cell in cells[:3])):
        return None
    layout = layout_of(cells)
    has_more = max(layout.weight, layout.category) >= 0
    if any(map(is_rating, cells)):
        return None
    if layout.entry >= 0:
        return layout if has_more or is_first or all(map(is_known, filter(None, cells))) else None
    entry = only_unknown(cells)
    return layout._replace(entry=entry) if is_first and entry >= 0 and sum(map(bool, cells)) > 1 else None


def _rows(found: Gathered, lines: Sequence[Line], separator: str) -> list[_Row]:
    """Unlike a corpus, a list may leave out the last cells of any row, and change its columns half-way."""
    rows, last = [], 0
    texts = (line.text.lstrip("\ufeff") + "\n" for line in lines)  # each of several joined files may have its mark
    reader = csv.reader(texts, delimiter=separator, skipinitialspace=True)
    try:
        for values in reader:
            line, last = lines[last], reader.line_num
            cells = [unquoted(cell.strip()) for cell in values]
            while cells and not cells[-1]:
                cells.pop()
            if cells and not all(_RULE.fullmatch(cell) for cell in cells if cell):
                rows.append(_Row(line, cells))
    except csv.Error as error:
        raise found.fault(lines[min(last, len(lines) - 1)].place, f"bad quotes: {error}") from None
    return rows
