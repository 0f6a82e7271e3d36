"""What a cell looks like: the evidence for telling a heading from data, and texts from other columns."""

import re
from collections.abc import Iterator
from typing import Any

_NUMBER = re.compile(r"[-+$€£#]?\d[\d\s.,:/+\-TZ]*%?")  # or a date


def is_filled(value: Any) -> bool:
    return value is not None and (not isinstance(value, str) or bool(value.strip()))


def folded(value: Any) -> str:
    """Each of several joined files may have its byte order mark."""
    return "" if value is None else str(value).strip().lstrip("\ufeff").casefold()


def is_number(value: Any) -> bool:
    return bool(_NUMBER.fullmatch(str(value).strip()))


def is_prose(text: str) -> bool:
    """More than an id, a label or a link. Some scripts have no spaces."""
    return (" " in text or "\n" in text or "\t" in text or not text.isascii()) and not is_number(text)


def strings_in(value: Any) -> Iterator[str]:
    """Those that have a letter or a symbol, at any depth."""
    waiting = [value]
    while waiting:
        each = waiting.pop()
        if isinstance(each, dict | list):
            waiting += each.values() if isinstance(each, dict) else each
        elif isinstance(each, str) and each.strip() and not is_number(each):
            yield each
