"""A glossary as a table: TSV, CSV or xlsx, with a header or without."""

import re
from collections.abc import Sequence
from typing import get_args

from toxcls.compare.glossary.decisions import Decision, GlossaryRow
from toxcls.errors import InputError, is_valid_unicode
from toxcls.formats.names import format_of
from toxcls.formats.read.formats import open_table
from toxcls.formats.read.header import headings
from toxcls.formats.read.text_file import TextFile
from toxcls.formats.table import Column, Reading, Row
from toxcls.text.languages import describe_language, find_language

_SOURCE_HEADINGS, _TARGET_HEADINGS = ("source", "src", "term", "word"), ("target", "tgt", "translation")
_DECISIONS: dict[str, Decision] = {each: each for each in get_args(Decision)}
_AROUND_A_NAME = re.compile(r"[():]|(?<![^\W_])(?:term|text|word|phrase)s?(?![^\W_])")


class _Side(Column):
    """The first of `usual` is its language, by which it is known before the other names."""

    def among(self, names: Sequence[str]) -> str | None:
        code, *roles = self.usual
        named = [name for name in names if _language_in(name) == code]
        named += [name for role in roles for name in names if role in _names_in(name) and not _language_in(name)]
        return min(named, key=lambda name: name.casefold() == "id", default=None)  # seldom meant as Indonesian's code


def read_table(name: str, source: str, target: str) -> list[GlossaryRow]:
    columns = [_Side(usual=(source, *_SOURCE_HEADINGS)), _Side(usual=(target, *_TARGET_HEADINGS))]
    kind = format_of(name)
    if kind != "xlsx":
        TextFile(name, None, (source, target)).refuse_other_readings()
    reading = Reading(input_format=kind if kind in ("csv", "xlsx") else "tsv", languages=(source, target))
    table = open_table(name, columns, reading)
    header = [" ".join(cell.split()).casefold() for cell in table.header or ()]
    sides = [table.names.index(each.among(table.names) or "") for each in columns] if header else [0, 1]
    terms: list[GlossaryRow] = []
    for row in table.rows:
        if row.is_filler or [cell.casefold() for cell in _cells(row)] == header:
            continue
        cells = [*_cells(row), "", "", ""]
        term, translation = cells[sides[0]], cells[sides[1]]
        if problem := _problem(row, term, translation):
            raise InputError(f"{table.place(row.line)}: {problem}")
        if not (header or terms):
            _refuse_other_languages(cells, source, target, table.place(row.line))
        if term:
            terms.append(GlossaryRow(term, translation, _decision(cells, header, table.place(row.line))))
    if not terms:
        raise InputError(f"{name} has no terms; each row needs a source term and its translation")
    return terms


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


def _names_in(heading: str) -> list[str]:
    """`Source term (French)` gives source and french, after the whole."""
    heading = heading.strip().casefold()
    return [heading, *(part.strip(" _-") for part in _AROUND_A_NAME.split(heading))]


def _language_in(heading: str) -> str | None:
    return next(filter(None, map(find_language, _names_in(heading))), None)


def _refuse_other_languages(cells: list[str], source: str, target: str, place: str) -> None:
    languages = {code for cell in cells if cell.casefold() != "id" and (code := _language_in(cell))}
    # Many short words are also languages' codes, so one of the pair must be among them.
    if len(languages) > 1 and len(missing := {source, target} - languages) == 1:
        raise InputError(
            f"{place} seems to name languages, but not {describe_language(missing.pop())}; "
            "head the two columns `source` and `target`"
        )
