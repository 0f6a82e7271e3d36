"""Tells when a text is written in letters that a scorer was not made for."""

import unicodedata
import warnings
from collections.abc import Iterable, Sequence
from functools import cache

_NAMES = {"Latn": "LATIN", "Cyrl": "CYRILLIC", "Grek": "GREEK", "Arab": "ARABIC", "Deva": "DEVANAGARI"}
_LEAST_UNREAD = 4  # letters; a face such as ツ is no foreign text


@cache
def script_of(char: str) -> str | None:
    """The first word of a letter's name in Unicode, such as LATIN. None for anything but a letter."""
    return unicodedata.name(unicodedata.normalize("NFKD", char)[0], "?").split()[0] if char.isalpha() else None


def any_is_foreign(texts: Iterable[str], languages: Sequence[str]) -> bool:
    """Whether a text is mostly in a script that none of the languages has."""
    read = {_NAMES.get(code[-4:]) for code in languages}
    if not read or None in read:
        return False
    for text in texts:
        if not text.isascii():
            unread = [script not in read for script in map(script_of, text) if script]
            if sum(unread) >= max(_LEAST_UNREAD, len(unread) / 2):
                return True
    return False


def warn_of_foreign_text(name: str) -> None:
    advice = "so a low score there does not mean clean; give --lang to have a wrong scorer refused"
    warnings.warn(f"some text is in letters that {name} cannot read, {advice}", stacklevel=4)
