"""The names that lists give to their columns and sections."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from toxcls.formats.table import Column
from toxcls.wordlist.read.severities import is_rating

# Each is in order of preference.
ENTRY = (
    "entry", "word", "term", "phrase", "badword", "swearword", "bannedword", "blockedword", "keyword", "lemma", "ngram",
    "expression", "match", "text", "profanity", "wordlist", "blocklist", "blacklist", "denylist",
)  # fmt: skip
WEIGHT = "weight", "score", "probability", "confidence"
SEVERITY = (
    "severity", "severityrating", "severitylevel", "severityscore", "level", "rating", "intensity", "offensiveness",
)  # fmt: skip
CATEGORY = "category", "label", "type", "class", "kind", "tag"
_OTHER = "id", "lang", "language", "locale", "note", "comment", "description", "source", "replacement", "count"
_KINDS_OF_ABUSE = re.compile(
    r"(?<![a-z])(?:insult|slur|profan|obscen|vulgar|sexual|sexis|racis|racial|hate|threat|violen|harass|abus|offens|swear|toxic"
    r"|homophob|religio|ethnic|spam|drug|general|other)"
)
_NOT_A_LETTER = re.compile(r"[\W\d_]+")


class Layout(NamedTuple):
    """Where each stands; -1 for one that is absent."""

    entry: int = 0
    weight: int = 1
    category: int = 2
    weight_heading: str = ""


def key_of(heading: str) -> str:
    """`Bad words` is badword, and `category_1` is category."""
    key = _NOT_A_LETTER.sub("", heading.lower())
    return f"{key[:-3]}y" if key.endswith("ies") else key if key.endswith("ss") else key.removesuffix("s")


def is_known(heading: str) -> bool:
    return key_of(heading) in (*ENTRY, *WEIGHT, *SEVERITY, *CATEGORY, *_OTHER)


def is_kind_of_abuse(name: str) -> bool:
    return _KINDS_OF_ABUSE.search(name.lower()) is not None


def layout_of(headings: Sequence[str]) -> Layout:
    keys = list(map(key_of, headings))

    def place(names: Sequence[str]) -> int:
        return next((keys.index(name) for name in names if name in keys), -1)

    weight = place((*WEIGHT, *SEVERITY))
    return Layout(place(ENTRY), weight, place(CATEGORY), keys[weight] if weight >= 0 else "")


class EntryColumn(Column):
    """That with a known name for entries, or else the one beside others that all have known names."""

    def among(self, names: Sequence[str]) -> str | None:
        unknown = [name for name in names if name.strip() and not is_known(name)]
        if any(map(is_rating, unknown)):
            return None
        if (at := layout_of(names).entry) >= 0:
            return names[at]
        return unknown[0] if len(unknown) == 1 and any(map(is_known, names)) else None
