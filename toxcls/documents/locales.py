"""Tells a locale file from the other JSON, which has rows."""

import json
import re
from pathlib import PurePath

from toxcls.formats.read.cells import strings_in
from toxcls.formats.read.json import branches
from toxcls.formats.table import Column
from toxcls.text.languages import find_language

_LOCALE = re.compile(r"[a-z]{2}([-_][A-Z][a-z]{3})?([-_][A-Za-z]{2})?")
_FOLDERS = {"locales", "locale", "_locales", "i18n", "l10n", "lang", "translations"}


def is_locale(name: str, content: str) -> bool:
    """It is, if reading it as rows would leave strings unread and nothing in it says that they are a row's data."""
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
