"""Tells a locale file from the other JSON, which has rows."""

import json
import re
import warnings
from pathlib import PurePath
from typing import Any

from toxcls.corpus.read.wrappers import has_words, is_status, rows_in
from toxcls.corpus.table import Column
from toxcls.text.languages import find_language

_LOCALE = re.compile(r"[a-z]{2}([-_][A-Z][a-z]{3})?([-_][A-Za-z]{2})?")
_FOLDERS = {"locales", "locale", "_locales", "i18n", "l10n", "lang", "translations"}


def is_locale(name: str, origin: str, content: str) -> bool:
    """It is, if reading it as rows would leave strings unread and nothing in it says that they are a row's data."""
    try:
        value = json.loads(content)
    except (ValueError, RecursionError):
        return False
    if not isinstance(value, dict):
        return False
    rows = _likely_rows(value)
    is_one_row, column = rows[0] is value, Column().among(list(value))
    if not any(
        has_words(each) for key, each in value.items() if each is not rows and not (is_one_row and key == column)
    ):
        return is_one_row and column is not None and not isinstance(value[column], str)
    has_data = Column("id").among(list(value)) or not all(
        isinstance(each, str | dict | list) for each in value.values()
    )
    if _is_named_as_one(PurePath(name)) or (is_one_row and not (column and has_data)):
        return True
    rows_in(origin, value, Column())  # an error says all that the warning would
    warnings.warn(f"{origin} is read as rows; if it is a locale file, give --input-format i18n", stacklevel=1)
    return False


def _likely_rows(value: dict[str, Any]) -> list[Any]:
    inner = [each for each in value.values() if isinstance(each, list) and each and isinstance(each[0], dict)]
    own = Column().among(list(value))
    is_wrapper = len(inner) == 1 and (own is None or is_status(value[own]) or Column().among(list(inner[0][0])))
    return inner[0] if is_wrapper else [value]


def _is_named_as_one(path: PurePath) -> bool:
    names = *path.name.split(".")[:-1], path.parent.name
    is_in_a_folder = not _FOLDERS.isdisjoint(path.parts[-3:-1])
    return is_in_a_folder or any(_LOCALE.fullmatch(name) and find_language(name) for name in names)
