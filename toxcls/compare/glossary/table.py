"""A glossary as a table: TSV, CSV or xlsx, with a header or without."""

import re
from collections.abc import Sequence
from itertools import chain, islice
from typing import get_args

from toxcls.compare.glossary.decisions import Decision, Entry
from toxcls.corpus.formats import format_of
from toxcls.corpus.read.formats import open_table
from toxcls.corpus.read.header import headings
from toxcls.corpus.table import Column, Reading, Row
from toxcls.errors import InputError, is_valid_unicode
from toxcls.text.languages import describe_language, find_language, language_table

_HEADER_ROWS = 30
_SOURCE_HEADINGS, _TARGET_HEADINGS = ("source", "src", "term", "word"), ("target", "tgt", "translation")
_DECISIONS: dict[str, Decision] = {each: each for each in get_args(Decision)}
_AROUND_A_NAME = re.compile(r"[():]|(?<![^\W_])(?:term|text|word|phrase)s?(?![^\W_])")


def read_table(name: str, source: str, target: str) -> list[Entry]:
    # The columns only help the reader to tell the separator: it would take a first pair for a header.
    columns = [Column(usual=_usual(_SOURCE_HEADINGS, source)), Column(usual=_usual(_TARGET_HEADINGS, target))]
    kind = format_of(name)
    table = open_table(name, columns, Reading(input_format=kind if kind in ("csv", "xlsx") else "tsv", header=False))
    rows = (row for row in table.rows if not row.is_filler)
    top = list(islice(rows, _HEADER_ROWS))
    headers = ((row.line, sides) for row in top if (sides := _named_sides(_cells(row), source, target)))
    header_line, sides = next(headers, (0, (0, 1)))
    if not header_line and (first := next((row for row in top if all(_cells(row)[:2])), None)):
        _refuse_other_languages(_cells(first), source, target, table.place(first.line))
    header = next(([cell.casefold() for cell in _cells(row)] for row in top if row.line == header_line), [])
    entries = []
    for row in chain(top, rows):
        cells = [*_cells(row), "", "", ""]
        term, translation = cells[sides[0]], cells[sides[1]]
        is_title = row.line < header_line and (row.error or not (term and translation))
        if is_title or (header and [cell.casefold() for cell in _cells(row)] == header):
            continue
        if problem := _problem(row, term, translation):
            raise InputError(f"{table.place(row.line)}: {problem}")
        if term:
            entries.append(Entry(term, translation, _decision(cells, header, table.place(row.line))))
    if not entries:
        raise InputError(f"{name} has no terms; each row needs a source term and its translation")
    return entries


def _decision(cells: list[str], header: list[str], place: str) -> Decision:
    """With no header, a third column may as well hold notes."""
    if "decision" not in header:
        return "faithful" if header else _DECISIONS.get(cells[2].casefold(), "faithful")
    said = "".join(cells[header.index("decision") :][:1])
    if said and said.casefold() not in _DECISIONS:
        raise InputError(f"{place}: the decision must be one of {', '.join(_DECISIONS)}, not {said[:40]!r}")
    return _DECISIONS.get(said.casefold(), "faithful")


def _cells(row: Row) -> list[str]:
    """Files that were joined have a byte order mark in the middle."""
    return [" ".join(cell.lstrip("\ufeff").split()) for cell in headings(list(row.record.values()))]


def _problem(row: Row, term: str, translation: str) -> str | None:
    if row.error:
        return row.error.partition("; ")[0]  # the options that it goes on to name do not apply to a glossary
    if not is_valid_unicode(term + translation):
        return "not valid in its encoding; save the file as UTF-8"
    if term and not translation:
        return f"{term[:40]!r} has no translation in the column beside it"
    if translation and not term:
        return f"{translation[:40]!r} has no source term in the column beside it"
    return None


def _usual(roles: Sequence[str], code: str) -> list[str]:
    language = language_table()[code]
    return [name.casefold() for name in (*roles, code, code[:3], language.name, *language.aliases)]


def _names_in(heading: str) -> list[str]:
    """`Source term (French)` gives source and french, after the whole."""
    heading = heading.casefold()
    return [heading, *(part.strip(" _-") for part in _AROUND_A_NAME.split(heading))]


def _language_in(heading: str) -> str | None:
    return next(filter(None, map(find_language, _names_in(heading))), None)


def _named_sides(cells: list[str], source: str, target: str) -> tuple[int, int] | None:
    """Only a row that names both sides is a header."""
    languages = list(map(_language_in, cells))

    def showing(code: str, roles: Sequence[str]) -> list[int]:
        named = [at for at, language in enumerate(languages) if language == code]
        named += [
            at for role in roles for at, cell in enumerate(cells) if role in _names_in(cell) and not languages[at]
        ]
        return sorted(named, key=lambda at: cells[at].casefold() == "id")  # seldom meant as Indonesian's code

    sources, targets = showing(source, _SOURCE_HEADINGS), showing(target, _TARGET_HEADINGS)
    return next(((left, right) for left in sources for right in targets if left != right), None)


def _refuse_other_languages(cells: list[str], source: str, target: str, place: str) -> None:
    languages = {code for cell in cells if cell.casefold() != "id" and (code := _language_in(cell))}
    # Many short words are also languages' codes, so one of the pair must be among them.
    if len(languages) > 1 and len(missing := {source, target} - languages) == 1:
        raise InputError(
            f"{place} seems to name languages, but not {describe_language(missing.pop())}; "
            "head the two columns `source` and `target`"
        )
