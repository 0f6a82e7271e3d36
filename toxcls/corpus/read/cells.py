"""What a cell looks like: the evidence for telling a heading from data, and texts from other columns."""

import re
from collections.abc import Sequence
from typing import Any

from toxcls.corpus.table import TEXT_NAMES

USUAL_HEADINGS = *TEXT_NAMES, "id", "label", "source", "target", "translation", "lang", "language"
_HEADING_WORDS = {
    *USUAL_HEADINGS,
    *("at", "author", "category", "class", "created", "date", "group", "index", "key", "name", "note", "notes"),
    *("reference", "score", "subject", "time", "title", "toxic", "toxicity", "type", "url", "user", "username"),
}
_NUMBER = re.compile(r"[-+$€£#]?\d[\d\s.,:/+\-TZ]*%?")  # or a date
_MISSING = {"n/a", "#n/a", "na", "nan", "null", "none", "unknown"}
_LONGEST_WORD, _LOOKED_AT = 24, 200


def is_filled(value: Any) -> bool:
    return value is not None and (not isinstance(value, str) or bool(value.strip()))


def folded(value: Any) -> str:
    """Each of several joined files may have its byte order mark."""
    return "" if value is None else str(value).strip().lstrip("\ufeff").casefold()


def is_number(value: Any) -> bool:
    return bool(_NUMBER.fullmatch(str(value).strip()))


def is_word(value: Any) -> bool:
    return not is_number(value) and any(map(str.isalpha, folded(value))) and folded(value) not in _MISSING


def is_prose(value: Any) -> bool:
    """More than one word. Some scripts have no spaces."""
    if not isinstance(value, str) or is_number(start := value.strip()[:_LOOKED_AT]) or start.startswith(("[", "{")):
        return False
    has_words = len(start.split()) > 1 or (not start.isascii() and len(start.encode()) > _LONGEST_WORD)
    return has_words and any(map(str.isalpha, start))


def are_known_headings(values: Sequence[Any]) -> bool:
    words = [re.split(r"[\s_-]+", folded(each)) for each in values if is_filled(each)]
    return len(words) > 1 and all(map(_HEADING_WORDS.issuperset, words))
