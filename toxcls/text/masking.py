"""Hides parts of a text."""

from collections.abc import Iterable

from toxcls.errors import InputError
from toxcls.text.words import Span


def masked(text: str, spans: Iterable[Span], mask: str = "*") -> str:
    if len(mask) != 1:
        raise InputError(f"the mask must be one character, not {mask!r}")
    parts, done = [], 0
    for start, end in sorted(spans):
        parts += [text[done:start], mask * (end - max(start, done))]
        done = max(end, done)
    return "".join(parts) + text[done:]
