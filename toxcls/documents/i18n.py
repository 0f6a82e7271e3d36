"""Nested JSON, as i18next, vue-i18n, Flutter's ARB and browser extensions keep their strings. Over `json`."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import Any

from toxcls.documents.document import MAX_DEPTH, Document, Rewriting, Unit
from toxcls.documents.escapes import JSON
from toxcls.documents.messages import GRAMMARS, Message, TypedMessage
from toxcls.documents.pieces import Edit
from toxcls.errors import InputError
from toxcls.formats.read.cells import strings_in
from toxcls.formats.read.json import branches
from toxcls.formats.table import Column
from toxcls.text.languages import find_language

MAX_PATH_LENGTH = 2000
_TOKEN = re.compile(r'("(?:[^"\\]++|\\.)*+")(\s*+:)?|[{}\[\],]')
_PLURAL_FORM = re.compile(r"(?<=[_.])(zero|two|few|many)$")
_LOCALE = re.compile(r"[a-z]{2}([-_][A-Z][a-z]{3})?([-_][A-Za-z]{2})?")
_FOLDERS = {"locales", "locale", "_locales", "i18n", "l10n", "lang", "translations"}


class I18n(Document):
    noun = "key"
    has_keys_for_sources = True

    def _read(self) -> Iterator[Unit]:
        tree = self._parsed()
        keys = list(tree) if isinstance(tree, dict) else []
        # Some files have all their strings under the language's name.
        self._root = f"{keys[0]}." if len(keys) == 1 and find_language(keys[0]) else ""
        is_ascii = self.content.isascii() and "\\u" in self.content  # its writer escapes other letters
        values = list(tree.values()) if isinstance(tree, dict) else [{}]
        has_messages = all(isinstance(each, dict) and "message" in each for each in values)
        has_notes = has_messages and any("placeholders" in each or "description" in each for each in values)
        is_extension = has_messages and all(re.fullmatch(r"[\w@]+", key) for key in keys)
        grammars = [GRAMMARS["extension"]] if is_extension else []

        def escaped(text: str) -> str:
            return json.dumps(text, ensure_ascii=is_ascii)

        for path, string in self._strings():
            place = self.content, *string.span(1), JSON
            numbers = _numbers(tree.get(f"@{path[0]}")) if keys and len(path) == 1 else []
            if (inline := TypedMessage(*place, numbers) if numbers else Message(*place, grammars)).plain.strip():
                is_note = str(path[0]).startswith(("@", "$schema")) or (has_notes and path[1] != "message")
                yield Unit(".".join(map(str, path)), inline, is_locked=is_note, escaped=escaped)

    def notes(self) -> Iterator[Unit]:
        """A key with a space in it is no identifier: it is the source's sentence, and is shown if all else fails."""
        for token in _TOKEN.finditer(self.content):
            if token[2] and " " in token[1]:
                source = Message(self.content, *token.span(1), JSON)
                yield Unit(f"line {self.line_of(source.start)}", None, source, is_note=True)

    def _edits(self, rewritings: Sequence[Rewriting]) -> Iterator[Edit]:
        """Flutter refuses an ARB file whose `@@locale` is not the one in its name."""
        yield from super()._edits(rewritings)
        for unit in self.units if self.direction.source and self.direction.target else ():
            if unit.key == "@@locale":
                yield Edit(*unit.original.span, json.dumps(self.direction.target_tag.replace("-", "_")))

    def _parsed(self) -> Any:
        try:
            tree = json.loads(self.content if self.content.strip() else "{}", parse_int=len)
        except json.JSONDecodeError as error:
            raise self.error(error.pos, f"not JSON: {error.msg}") from None
        except RecursionError:
            raise InputError(f"it is nested more than {MAX_DEPTH} deep") from None
        if not isinstance(tree, dict | list):
            raise InputError("a locale file is an object or an array")
        return tree

    def _strings(self) -> Iterator[tuple[list[str | int], re.Match[str]]]:
        """The parser gives no places, and only the last of two values with the same key."""
        path: list[str | int] = []
        for token in _TOKEN.finditer(self.content):
            if token[2]:
                path[-1] = JSON.decoded(token[1])
            elif token[1]:
                yield path, token
            elif token[0] in "{[":
                if len(path) == MAX_DEPTH or sum(len(str(each)) for each in path) > MAX_PATH_LENGTH:
                    limits = f"{MAX_DEPTH} deep, or under keys of more than {MAX_PATH_LENGTH:,} characters"
                    raise self.error(token.start(), f"nested more than {limits}")
                path.append("" if token[0] == "{" else 0)
            elif token[0] != ",":
                path.pop()
            elif isinstance(path[-1], int):
                path[-1] += 1

    def matched(self, source: Document) -> list[tuple[Unit | None, Unit | None]]:
        ours, theirs = (each._root if isinstance(each, I18n) else "" for each in (self, source))  # noqa: SLF001
        sources = {unit.key.removeprefix(theirs): unit for unit in source.units}
        pairs: list[tuple[Unit | None, Unit | None]] = []
        for unit in self.units:
            key = unit.key.removeprefix(ours)
            pairs.append((sources.get(key) or sources.get(_PLURAL_FORM.sub("other", key)), unit))
        used = {unit for unit, _ in pairs}
        return [*pairs, *((unit, None) for unit in sources.values() if unit not in used)]


def _numbers(about: Any) -> list[str]:
    """The placeholders that ARB's entry about a message declares to be numbers."""
    declared = about.get("placeholders") if isinstance(about, dict) else None
    kinds = declared.items() if isinstance(declared, dict) else ()
    return [name for name, each in kinds if isinstance(each, dict) and each.get("type") in ("int", "double", "num")]


def is_locale(name: str, content: str) -> bool:
    """JSON is, if reading it as rows would leave strings unread and nothing in it says that they are a row's data."""
    try:
        value = json.loads(content)
    except (ValueError, RecursionError):
        return False
    if not isinstance(value, dict):
        return False
    own = value.get(Column().among(list(value)))
    tables = [each for each in value.values() if isinstance(each, list) and each and isinstance(each[0], dict)]
    worded = [each for _, each in branches(value) if any(strings_in(each))]
    if all(each is (tables[0] if tables else own) and (tables or isinstance(own, str)) for each in worded):
        return False
    has_data = Column("id").among(list(value)) or not all(
        isinstance(each, str | dict | list) for each in value.values()
    )
    return _is_named_as_one(PurePath(name)) or not (tables or (own is not None and has_data))


def _is_named_as_one(path: PurePath) -> bool:
    names = *path.name.split(".")[:-1], path.parent.name
    is_in_a_folder = not _FOLDERS.isdisjoint(path.parts[-3:-1])
    return is_in_a_folder or any(_LOCALE.fullmatch(name) and find_language(name) for name in names)
