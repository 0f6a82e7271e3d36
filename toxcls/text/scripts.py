"""Which scripts a scorer reads, and which texts are mostly in others. csrc/text/scripts.cpp has the rule."""

from collections import Counter
from collections.abc import Iterable
from functools import cache

from toxcls._native import Scripts as NativeScripts
from toxcls._native import Tally as NativeTally
from toxcls._native import script_of as script_of

Scripts = frozenset[str]
"""By their names in Unicode. Empty where a scorer does not say, and no text is then foreign."""

_OF_CODE = {
    "Arab": "Arabic", "Armn": "Armenian", "Beng": "Bengali", "Cyrl": "Cyrillic", "Deva": "Devanagari",
    "Ethi": "Ethiopic", "Geor": "Georgian", "Grek": "Greek", "Gujr": "Gujarati", "Guru": "Gurmukhi", "Hang": "Hangul",
    "Hans": "Han", "Hant": "Han", "Hebr": "Hebrew", "Jpan": "Han Kana", "Khmr": "Khmer", "Knda": "Kannada",
    "Laoo": "Lao", "Latn": "Latin", "Mlym": "Malayalam", "Mymr": "Myanmar", "Olck": "Ol_Chiki", "Orya": "Oriya",
    "Sinh": "Sinhala", "Taml": "Tamil", "Telu": "Telugu", "Tfng": "Tifinagh", "Thai": "Thai", "Tibt": "Tibetan",
}  # fmt: skip
_LEAST_SHARE = 0.1  # of a list; a Russian one with a few English entries does not read English


def scripts_of_languages(codes: Iterable[str]) -> Scripts:
    return frozenset(name for code in codes for name in _OF_CODE.get(code[-4:], "").split())


def scripts_of_words(words: Iterable[str]) -> Scripts:
    counts = Counter(filter(None, map(script_of, words)))
    found = frozenset(name for name, count in counts.items() if count >= _LEAST_SHARE * counts.total())
    return found | {"Han"} if "Kana" in found else found


@cache
def native(scripts: Scripts) -> NativeScripts | None:
    return NativeScripts(sorted(scripts)) if scripts else None


def foreign_places(texts: list[str], scripts: Scripts) -> list[int]:
    """Those of the texts that are mostly in other scripts."""
    return own.foreign(texts) if (own := native(scripts)) else []


class Tally:
    """The same for one text, which may arrive in chunks."""

    def __init__(self, scripts: Scripts) -> None:
        self._scripts, self._tally = scripts, (own := native(scripts)) and NativeTally(own)

    def add(self, chunk: str) -> None:
        if self._tally:
            self._tally.add(chunk)

    @property
    def why_foreign(self) -> str | None:
        if not (self._tally and (script := self._tally.foreign_script)):
            return None
        written = "a rare script" if script == "Other" else f"{script} script"
        return f"the text is mostly in {written}, and the scorer reads only {' and '.join(sorted(self._scripts))}"


def why_foreign(text: str, scripts: Scripts) -> str | None:
    tally = Tally(scripts)
    tally.add(text)
    return tally.why_foreign
