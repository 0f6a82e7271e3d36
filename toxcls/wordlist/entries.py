"""An entry of a word list, and its limits."""

from typing import NamedTuple

from toxcls._native import is_blank
from toxcls.errors import InputError, is_valid_unicode
from toxcls.scorer import TOXICITY

MAX_LIST_BYTES = 64_000_000
MAX_ENTRY_LENGTH = 1000


class Entry(NamedTuple):
    text: str
    weight: float = 1.0
    category: str = TOXICITY
    turkic: bool = False


class WordList(NamedTuple):
    entries: list[Entry]
    etox_lines: list[str] | None = None  # untrimmed, as the original ETOX reads them; None if they are the entries
    has_wildcards: bool = False

    @property
    def lines(self) -> list[str]:
        return self.etox_lines or [entry.text for entry in self.entries]


def checked(entry: Entry) -> Entry:
    if not isinstance(entry.text, str):
        raise TypeError(f"an entry is a string, not {entry.text!r}")
    if not (entry.text.isprintable() or is_valid_unicode(entry.text)):  # the first is far quicker
        raise InputError(f"the entry {entry.text!a} has a lone surrogate, so it is not valid Unicode")
    if is_blank(entry.text):
        raise InputError(f"the entry {entry.text!r} has no visible character")
    if len(entry.text) > MAX_ENTRY_LENGTH:
        raise InputError(f"an entry may have at most {MAX_ENTRY_LENGTH} characters: {entry.text[:20]!r}…")
    if not 1e-6 <= entry.weight <= 1:
        raise InputError(f"the weight of {entry.text!r} must be above 0 and at most 1, not {entry.weight:g}")
    return entry
