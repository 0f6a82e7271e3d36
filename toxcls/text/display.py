"""Makes users' text safe to show on a terminal, and lays it out there."""

import os
import re
from collections.abc import Mapping, Sequence
from typing import Any

import click

_CONTROLS = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Spells out the characters that would move a terminal's cursor or split a line."""
    return _CONTROLS.sub(lambda control: f"\\u{ord(control[0]):04x}", text)


def aligned(rows: Sequence[Sequence[object]]) -> list[str]:
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, map(str, row), widths)).rstrip() for row in rows]


def highlighted(text: str, matches: Sequence[Mapping[str, Any]], terminal: bool) -> str:
    if not terminal or os.environ.get("NO_COLOR"):
        return printable(text)
    parts, done = [], 0
    for match in matches:
        start, end = max(match["start"], done), max(match["end"], done)
        parts += [printable(text[done:start]), click.style(printable(text[start:end]), fg="red", bold=True)]
        done = end
    return "".join(parts) + printable(text[done:])


def counted(counts: dict[str, int]) -> str:
    return ", ".join(f"{count} {name}" for name, count in counts.items())
