"""Cuts a text where a mark or a cover begins or ends. The script then needs no offsets, which it counts otherwise."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise

from toxcls.text.words import Span

HIDDEN, MARKED = 1, 2

Piece = str | tuple[str, int]
"""Plain text, or text with its flags."""


def pieces(text: str, hidden: Iterable[Span] = (), marked: Iterable[Span] = ()) -> list[Piece]:
    steps: dict[int, dict[int, int]] = defaultdict(lambda: {HIDDEN: 0, MARKED: 0})
    for flag, spans in (HIDDEN, hidden), (MARKED, marked):
        for start, end in spans:
            steps[start][flag] += 1
            steps[end][flag] -= 1
    depths, found = {HIDDEN: 0, MARKED: 0}, list[Piece]()
    for start, end in pairwise(sorted({0, len(text), *steps})):
        depths = {flag: depth + steps[start][flag] for flag, depth in depths.items()}
        flags = sum(flag for flag, depth in depths.items() if depth)
        found.append((text[start:end], flags) if flags else text[start:end])
    return found


def piece_at(text: str, span: Span, hidden: Iterable[Span]) -> Piece:
    """It is hidden if any of it is."""
    part = text[slice(*span)]
    return (part, HIDDEN) if any(start < span[1] and span[0] < end for start, end in hidden) else part


def mentions(words: Iterable[str], text: str) -> list[Span]:
    """Where a text repeats any of the words, in any letter case, but not inside a longer word of Latin letters."""
    folded = text.casefold()
    return [
        found.span()
        for word in set(words)
        if word and word.casefold() in folded
        for found in re.finditer(f"(?<![a-zà-ÿ]){re.escape(word)}(?![a-zà-ÿ])", text, re.IGNORECASE)
    ]
