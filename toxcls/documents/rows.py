"""A document's units as rows. Which of its texts those are depends on the command."""

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, Literal, NamedTuple, Self

from toxcls.documents.document import Unit
from toxcls.documents.files import DocumentFile
from toxcls.documents.inline import Inline
from toxcls.documents.locales import UNSTATED, Direction, is_in, locale_of
from toxcls.errors import InputError
from toxcls.formats.table import Column, LeftOut, Record, Row, Table
from toxcls.text.languages import find_language, resolve_language
from toxcls.text.scripts import foreign_places, scripts_of_languages

Command = Literal["score", "translate", "compare", "repair"]
_LONGEST_KEY = 60  # in a message
_OTHER_LANGUAGE = "it is in another language; name that too with --lang"
_OTHER_SIDE = f"{_OTHER_LANGUAGE}, or give --column target or --column source to read only that side"
_LATIN = frozenset(["Latin"])


class Purpose(NamedTuple):
    """A command that reads documents. `score` has `languages`, and the others a `direction`."""

    command: Command
    direction: Direction = UNSTATED
    languages: Sequence[str] = ()

    @classmethod
    def of(cls, command: Command, options: Mapping[str, Any]) -> Self:
        """From the command's keywords."""
        langs = options.get("lang") or ()
        direction = Direction(options.get("src_lang"), options.get("tgt_lang"))
        for name in filter(None, direction):
            resolve_language(name)
        return cls(command, direction, list(filter(find_language, [langs] if isinstance(langs, str) else langs)))

    @property
    def takes_pairs(self) -> bool:
        return self.command in ("compare", "repair")


class DocumentRow(NamedTuple):
    key: str
    cells: Record
    unit: Unit | None  # where a new text goes; None for a source that is a program's key
    is_note: bool = False  # its key is a line


@dataclass(kw_only=True)
class DocumentTable(Table):
    file: DocumentFile
    texts: list[DocumentRow]

    def place(self, line: int) -> str:
        return _place(self.file, self.texts[line - 1])


def _place(file: DocumentFile, row: DocumentRow) -> str:
    if row.is_note:
        return f"{file.origin}, {row.key}"
    key = " ".join(row.key.split())
    key = key if len(key) <= _LONGEST_KEY else f"{key[: _LONGEST_KEY - 11]}…{key[-10:]}"
    return f"{file.origin}, {file.document.noun} {repr(key) if ' ' in key else key}"


def table_of(file: DocumentFile, purpose: Purpose, column: Column) -> DocumentTable:
    if purpose.command == "score":
        side = (column.given or "").lower() if file.document.is_bilingual else ""
        if side in ("source", "target"):
            return _one_side(file, purpose.languages, side)
        return _all_text(file, purpose.languages)
    units = file.document.units
    _check_languages(file, purpose.direction)
    if purpose.command == "translate":
        _check_variety(file, purpose.direction)
        texts = [
            DocumentRow(unit.key, {"text": unit.original.marked}, unit) for unit in units if unit.wants_translation
        ]
        if not texts:
            warnings.warn(f"{file.origin} has no text that lacks a translation", stacklevel=1)
        return _table(file, ["text"], texts)
    if not file.document.is_bilingual:
        raise InputError(f"{file.origin} has one language; give the source's file too, before it")
    return _pairs(file, purpose, [(unit.source, unit if unit.text else None) for unit in units])


def table_of_pair(source: DocumentFile, target: DocumentFile, purpose: Purpose) -> DocumentTable:
    _check_languages(source, Direction(None, purpose.direction.source))
    _check_languages(target, Direction(None, purpose.direction.target))
    if source.document.noun != target.document.noun:
        raise InputError(f"{source.origin} and {target.origin} have different formats, so no key is in both")
    try:
        matched = target.document.matched(source.document)
    except InputError as error:
        raise InputError(f"{target.origin}: {error}") from None
    if (source.document.units or target.document.units) and not any(theirs and ours for theirs, ours in matched):
        raise InputError(f"{source.origin} and {target.origin} have no {target.document.noun} in common")
    pairs = [(theirs.original if theirs else None, ours if ours and ours.text else None) for theirs, ours in matched]
    return _pairs(target, purpose, pairs)


def _pairs(file: DocumentFile, purpose: Purpose, pairs: list[tuple[Inline | None, Unit | None]]) -> DocumentTable:
    texts = [DocumentRow(ours.key, _sides(theirs, ours.original, purpose), ours) for theirs, ours in pairs if ours]
    if pairs and not texts:
        raise InputError(f"{file.origin} has no translations to check")
    for count, problem in (
        (len(pairs) - len(texts), "no translation"),
        (sum(not theirs for theirs, ours in pairs if ours), "no source, so any toxic word there counts as added"),
    ):
        if count:
            warnings.warn(
                f"{file.origin}: {count} {'text has' if count == 1 else 'texts have'} {problem}", stacklevel=1
            )
    return _table(file, ["source", "target"], texts)


def _sides(source: Inline | None, target: Inline, purpose: Purpose) -> Record:
    if purpose.command == "compare":
        return {"source": source.plain if source else "", "target": target.plain}
    return {"source": source.marked_like(target) if source else "", "target": target.marked}


def _all_text(file: DocumentFile, languages: Sequence[str]) -> DocumentTable:
    """Text in another language is no row, as a scorer may not read it, and is only screened.

    That is what the file says is in one, and the Latin notes, sources and code of a file in another script.
    """
    texts, left_out = list[DocumentRow](), list[LeftOut]()
    advice = _OTHER_SIDE if file.document.is_bilingual else _OTHER_LANGUAGE
    main = (unit.text.plain for unit in file.document.units if unit.text and not unit.is_locked)
    reads_latin = (
        "Latin" in scripts_of_languages(map(resolve_language, languages)) if languages else _is_latin(" ".join(main))
    )
    for unit in chain(file.document.units, file.document.notes()):
        source_language = unit.source_language or ("en" if file.kind == "po" else None)  # as gettext advises
        stands_in = not unit.text and not _language(unit.source_language or unit.language)
        is_source_read = stands_in or not languages or _is_among(source_language, languages)
        is_text_read = not languages or not _language(unit.language) or _is_among(unit.language, languages)
        for side, is_read in (("source", is_source_read), ("target", is_text_read)):
            for row in _rows_of(file, unit, side, "text"):
                is_main = side == "target" and not (unit.is_note or unit.is_locked)
                if is_read and (reads_latin or is_main or not _is_latin(row.cells["text"])):
                    texts.append(row)
                else:
                    left_out.append(LeftOut(_place(file, row), row.cells["text"], advice))
    if file.document.units and all(row.is_note for row in texts):
        raise _lacks(file, "text", languages)
    return _table(file, ["text"], texts, left_out)


def _one_side(file: DocumentFile, languages: Sequence[str], side: str) -> DocumentTable:
    units = file.document.units
    if side == "target":  # a memory has many; and if none is in the language, the file's tag is taken to be wrong
        units = [unit for unit in units if unit.text and _is_among(unit.language, languages)] or units
    texts = [row for unit in units for row in _rows_of(file, unit, side, side)]
    if units and not texts:
        raise _lacks(file, side, languages)
    return _table(file, [side], texts)


def _rows_of(file: DocumentFile, unit: Unit, side: str, column: str) -> Iterator[DocumentRow]:
    if not (text := unit.source if side == "source" else unit.text):
        return
    key = f"{unit.key} (source)" if side == "source" != column and unit.text else unit.key
    for each in filter(None, [text, text.apart()]):
        own = unit if each is unit.text else Unit(key, each, escaped=unit.escaped, is_note=True)
        is_key = side == "source" and file.document.has_keys_for_sources
        yield DocumentRow(key, {column: each.plain}, None if is_key else own, unit.is_note)


def _lacks(file: DocumentFile, side: str, languages: Sequence[str]) -> InputError:
    units = file.document.units
    tags = dict.fromkeys(filter(None, (unit.language if unit.text else unit.source_language for unit in units)))
    found = f"; it says that its texts are in {', '.join(tags)[:200]}" if tags else ""
    return InputError(f"{file.origin} has no {side} in {', '.join(languages) or 'any language'}{found}")


def _is_latin(text: str) -> bool:
    return not foreign_places([text], _LATIN)


def _is_among(tag: str | None, languages: Sequence[str]) -> bool:
    return _language(tag) in map(_language, languages)


def _check_languages(file: DocumentFile, direction: Direction) -> None:
    units = file.document.units
    for side, tags, named in (
        ("translations", {unit.language for unit in units if unit.text}, direction.target),
        ("sources", {unit.source_language for unit in units}, direction.source),
    ):
        for tag in tags:
            if _language(tag) and _language(named) not in ("", _language(tag)):
                raise InputError(f"{file.origin} says that its {side} are in {tag}, not {named}")


def _check_variety(file: DocumentFile, direction: Direction) -> None:
    """New translations must be of the region and the script of those beside them."""
    for tag, is_translated in {(unit.language, bool(unit.text)) for unit in file.document.units}:
        if is_translated and _language(tag) and not is_in(tag or "", direction.target):
            raise InputError(f"{file.origin} says that its translations are in {tag}, not {direction.target}")
        if (locale := direction.locale_for(tag)).script != locale.language[4:] and not locale.is_latin_serbian:
            raise InputError(f"{file.origin} would need the script {locale.script}, and models write {locale.language}")


def _language(tag: str | None) -> str:
    """Whatever its script."""
    return locale_of(tag or "").language[:3]


def _table(
    file: DocumentFile, names: list[str], texts: list[DocumentRow], left_out: Iterable[LeftOut] = ()
) -> DocumentTable:
    rows = (Row(at, {"file": file.origin, "key": each.key, **each.cells}) for at, each in enumerate(texts, 1))
    return DocumentTable(
        file.origin, file.kind, ["file", "key", *names], rows, left_out=list(left_out), file=file, texts=texts
    )
