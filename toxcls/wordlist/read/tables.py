"""Lists with columns: CSV, TSV and Markdown, with a header or without, and several such files joined."""

import re
from collections.abc import Sequence

from toxcls._native import is_blank
from toxcls.formats.read.delimited import cells_of
from toxcls.formats.read.header import SAMPLE_ROWS, Cells, find_header
from toxcls.wordlist.read.builder import ListBuilder
from toxcls.wordlist.read.headings import EntryColumn, Layout, is_kind_of_abuse, is_known, layout_of
from toxcls.wordlist.read.severities import RatedEntry, add_rated, is_rating, number_in
from toxcls.wordlist.read.typed import unquoted

_SEPARATORS = "\t;,|"
_TITLE_LINES = 3
_RULE = re.compile(r":?-{2,}:?")


def separator_of(lines: Sequence[str], is_table: bool) -> str | None:
    """Commas and semicolons may be part of an entry, or stand between entries, so columns must show themselves."""
    rows = {}
    for separator in _SEPARATORS:
        sample = [line for line in lines if separator in line.strip()][:SAMPLE_ROWS]
        rows[separator] = [row.values for row in _rows(sample, separator) if row.values[1:]]
        if (rows[separator][1:] and _is_header(rows[separator][0])) or any(map(_is_another_header, rows[separator])):
            return separator
    if rows["\t"]:
        return "\t"
    return next((each for each in ";," if _has_columns(rows[each], sum(map(bool, lines)), is_table)), None)


def _is_header(cells: list[str]) -> bool:
    return find_header([cells], [EntryColumn()]) is not None


def _is_another_header(cells: list[str]) -> bool:
    """Of a file that was joined to the first. Headings are words too, so one is not enough here."""
    if len(cells) < 2 or not any(map(is_known, cells[:3])) or any(map(is_rating, cells)):
        return False
    layout = layout_of(cells)
    return layout.entry >= 0 and (max(layout.weight, layout.category) >= 0 or all(map(is_known, filter(None, cells))))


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


def read_table(builder: ListBuilder, lines: Sequence[str], separator: str, is_table: bool) -> None:
    rows = _rows(lines, separator)
    first = next((row for row in rows[:-1] if row.values[1:]), None)
    sections: list[tuple[Layout, list[Cells]]] = [(Layout(), [])]
    header: list[str] = []
    for row in rows:
        if [cell.lower() for cell in row.values] == header:
            continue
        if (row is first and _is_header(row.values)) or _is_another_header(row.values):
            header = [cell.lower() for cell in row.values]
            entry = header.index(EntryColumn().among(header) or "")
            sections.append((layout_of(header)._replace(entry=entry), []))
            if not is_table and separator in ",;" and sum(map(is_known, header)) < 2:
                builder.doubt(
                    f"line {row.line}", "this may be a header, or entries; name the file .csv if it is a table"
                )
        else:
            sections[-1][1].append(row)
    above = sections[0][1]
    if header and len(above) <= _TITLE_LINES:
        for row in [row for row in above if not any(map(is_rating, row.values[1:]))]:
            _leave_out_title(builder, row)
            above.remove(row)
    for layout, section in sections:
        _read_section(builder, section, layout)


def _leave_out_title(builder: ListBuilder, row: Cells) -> None:
    place, title = f"line {row.line}", " ".join(row.values).strip()
    if " " in title or title.startswith("sep="):  # Excel's hint
        builder.note(place, f"{title[:40]!r} is above the header, and is taken for a title")
    else:
        builder.doubt(
            place, f"{title[:40]!r} may be a title or an entry; start it with '# ', or put it below the header"
        )


def _read_section(builder: ListBuilder, rows: list[Cells], layout: Layout) -> None:
    *places, heading = layout
    rated = []
    for line, cells, error in rows:
        text, rating, category = (cells[at] if 0 <= at < len(cells) else "" for at in places)
        if error or "\n" in text:
            raise builder.fault(f"line {line}", error or "the entry goes on in the next line; is a quote left open?")
        if not is_blank(text):
            rated.append(RatedEntry(f"line {line}", text, rating, category))
        elif not is_blank("".join(cells)):
            raise builder.fault(f"line {line}", "the entry's cell is empty")
    add_rated(builder, rated, heading)


def _rows(lines: Sequence[str], separator: str) -> list[Cells]:
    """Unlike a corpus, a list may leave out the last cells of any row, and change its columns half-way."""
    rows = []
    texts = (line.lstrip("\ufeff") + "\n" for line in lines)  # each of several joined files may have its mark
    for row in cells_of(texts, separator, quoting=True, is_typed=True):
        cells = [unquoted(cell.strip()) for cell in row.values]
        while cells and not cells[-1]:
            cells.pop()
        if row.error or not all(_RULE.fullmatch(cell) for cell in cells if cell):
            rows.append(row._replace(values=cells))
    return rows
