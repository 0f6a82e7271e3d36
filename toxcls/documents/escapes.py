"""How a format spells characters other than as themselves. It is what lets a mask change one letter and no more."""

import html
import re
from collections.abc import Callable
from typing import NamedTuple

_REFERENCE = r"&#[0-9]++;?|&#[xX][0-9A-Fa-f]++;?|&[A-Za-z0-9]++;?"
_UNICODE = r"\\u[dD][89abAB][0-9A-Fa-f]{2}\\u[dD][c-fC-F][0-9A-Fa-f]{2}|\\u[0-9A-Fa-f]{4}"
_OWN_LETTERS = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))


class Escapes(NamedTuple):
    pattern: re.Pattern[str]
    meaning: Callable[[str], str]  # of one match

    def decoded(self, raw: str) -> str:
        return self.pattern.sub(lambda found: self.meaning(found[0]), raw)


def referenced(reference: str) -> str:
    """Python refuses a number of thousands of digits, and eight are already too many for a character."""
    return html.unescape(re.sub(r"&#0*([0-9]{1,8})[0-9]*", r"&#\1", reference))


def unslashed(escape: str) -> str:
    """As in C, JSON and YAML. Half an emoji, which JavaScript's `slice` leaves, is U+FFFD."""
    if escape[1] in "xuU" and len(escape) > 2:
        halves = "".join(chr(min(int(each[1:], 16), 0x10FFFF)) for each in escape.split("\\")[1:])
        return halves.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return _OWN_LETTERS.get(escape[1], escape[1])


REFERENCES = Escapes(re.compile(_REFERENCE), referenced)
HTML = Escapes(
    re.compile(rf"{_REFERENCE}|[ \t\r\n\f]{{2,}}|[\t\r\n\f]"), lambda raw: referenced(raw) if raw[0] == "&" else " "
)
MARKDOWN = Escapes(
    re.compile(r"\\[!-/:-@\[-`{-~]|&#?[A-Za-z0-9]++;"), lambda raw: referenced(raw) if raw[0] == "&" else raw[1]
)
JSON = Escapes(re.compile(rf'{_UNICODE}|\\.|"'), lambda raw: "" if raw == '"' else unslashed(raw))
YAML = Escapes(re.compile(rf'{_UNICODE}|\\U[0-9A-Fa-f]{{8}}|\\x[0-9A-Fa-f]{{2}}|\\[nt"\\]'), unslashed)
