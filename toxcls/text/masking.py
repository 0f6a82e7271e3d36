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


def outside(span: Span, holes: Iterable[Span]) -> list[Span]:
    """What is left of `span`. The holes are in order, and do not overlap."""
    edges = [edge for hole in holes if hole[0] < span[1] and span[0] < hole[1] for edge in hole]
    parts = zip([span[0], *edges[1::2]], [*edges[::2], span[1]], strict=True)
    return [(start, end) for start, end in parts if start < end]
