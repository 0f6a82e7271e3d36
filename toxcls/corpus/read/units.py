"""A document's units as rows. Which of its texts those are depends on the command."""

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Self

from toxcls.corpus.documents.document import UNSTATED, Direction, Unit
from toxcls.corpus.documents.inline import Inline
from toxcls.corpus.read.document import DocumentFile
from toxcls.corpus.table import Column, Record, Row, Table
from toxcls.errors import InputError
from toxcls.text.languages import find_language, resolve_language

Command = Literal["score", "translate", "compare", "repair"]
_LONGEST_KEY = 60  # in a message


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


class Entry(NamedTuple):
    key: str
    texts: Record
    unit: Unit | None  # where a new text goes; None for a source, which never changes


@dataclass(kw_only=True)
class DocumentTable(Table):
    file: DocumentFile
    entries: list[Entry]

    def place(self, line: int) -> str:
        key = " ".join(self.entries[line - 1].key.split())
        key = key if len(key) <= _LONGEST_KEY else f"{key[: _LONGEST_KEY - 11]}…{key[-10:]}"
        return f"{self.origin}, {self.file.document.noun} {repr(key) if ' ' in key else key}"


def table_of(file: DocumentFile, purpose: Purpose, column: Column) -> DocumentTable:
    if not (units := file.document.units):
        warnings.warn(f"{file.origin} has no text", stacklevel=1)
    if purpose.command == "score":
        side = (column.given or "").lower() if file.document.is_bilingual else ""
        name = side if side in ("source", "target") else "text"
        return _table(file, [name], _scored(file, purpose.languages, name))
    _check_languages(file, purpose.direction)
    if purpose.command == "translate":
        entries = [Entry(unit.key, {"text": unit.model.marked}, unit) for unit in units if unit.wants_translation]
        if units and not entries:
            warnings.warn(f"{file.origin} has no text that lacks a translation", stacklevel=1)
        return _table(file, ["text"], entries)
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
    pairs = [(theirs.model if theirs else None, ours if ours and ours.text else None) for theirs, ours in matched]
    return _pairs(target, purpose, pairs)


def _pairs(file: DocumentFile, purpose: Purpose, pairs: list[tuple[Inline | None, Unit | None]]) -> DocumentTable:
    entries = [Entry(ours.key, _sides(theirs, ours.model, purpose), ours) for theirs, ours in pairs if ours]
    if pairs and not entries:
        raise InputError(f"{file.origin} has no translations to check")
    for count, problem in (
        (len(pairs) - len(entries), "no translation"),
        (sum(not theirs for theirs, ours in pairs if ours), "no source, so any toxic word there counts as added"),
    ):
        if count:
            warnings.warn(
                f"{file.origin}: {count} {'text has' if count == 1 else 'texts have'} {problem}", stacklevel=1
            )
    return _table(file, ["source", "target"], entries)


def _sides(source: Inline | None, target: Inline, purpose: Purpose) -> Record:
    if purpose.command == "compare":
        return {"source": source.plain if source else "", "target": target.plain}
    return {"source": source.marked_like(target) if source else "", "target": target.marked}


def _scored(file: DocumentFile, languages: Sequence[str], side: str) -> Iterator[Entry]:
    """A list finds nothing in another language, and that must not pass for clean."""

    def is_read(tag: str | None) -> bool:
        return side != "text" or not languages or not _language(tag) or _language(tag) in map(_language, languages)

    units, is_any_read = file.document.units, False
    for unit in units:
        source_language = unit.source_language or ("en" if file.kind == "po" else None)  # as gettext advises
        is_asked_for = bool(languages and _language(source_language)) and is_read(source_language)
        stands_in = not unit.text and (not languages or not _language(unit.source_language or unit.language))
        if unit.source and (side == "source" or (side == "text" and (is_asked_for or stands_in))):
            key = f"{unit.key} (source)" if side == "text" and unit.text else unit.key
            yield Entry(key, {side: unit.source.plain}, None)
            is_any_read = True
        if unit.text and side != "source" and is_read(unit.language):
            yield Entry(unit.key, {side: unit.text.plain}, unit)
            is_any_read = True
    if units and not is_any_read:
        tags = dict.fromkeys(filter(None, (unit.language if unit.text else unit.source_language for unit in units)))
        found = f"; it says that its texts are in {', '.join(tags)[:200]}" if tags else ""
        raise InputError(f"{file.origin} has no {side} in {', '.join(languages) or 'any language'}{found}")


def _check_languages(file: DocumentFile, direction: Direction) -> None:
    units = file.document.units
    for tag in {unit.language for unit in units if unit.text}:
        if _differ(tag, direction.target):
            raise InputError(f"{file.origin} says that its translations are in {tag}, not {direction.target}")
    for tag in {unit.source_language for unit in units}:
        if _differ(tag, direction.source):
            warnings.warn(f"{file.origin} says that its sources are in {tag}, not {direction.source}", stacklevel=1)


def _differ(first: str | None, second: str | None) -> bool:
    return bool(_language(first) and _language(second)) and _language(first) != _language(second)


def _language(tag: str | None) -> str:
    """Whatever its script."""
    return (find_language(tag or "") or "")[:3]


def _table(file: DocumentFile, names: list[str], entries: Iterable[Entry]) -> DocumentTable:
    listed = list(entries)
    rows = (Row(at, {"file": file.origin, "key": each.key, **each.texts}) for at, each in enumerate(listed, 1))
    return DocumentTable(file.origin, file.kind, ["file", "key", *names], rows, file=file, entries=listed)
