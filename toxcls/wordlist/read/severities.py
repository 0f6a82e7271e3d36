"""Turns weights, and severities in words or on another scale, into weights.

Severities are spread over the upper half of the scale. Their authors list even the mildest word to have it found, so
it must reach the usual threshold.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from toxcls.wordlist.read.builder import ListBuilder
from toxcls.wordlist.read.suspects import is_pattern

_NUMBER = re.compile(r"[-+]?(?:\d{1,20}(?:[.,]\d*)?|[.,]\d+)(?:%|[eE][-+]?\d{1,2})?")
_STEPS = {
    0.0: "none",
    0.55: "very low, very mild, lowest, mildest",
    0.6: "low, mild, minor, weak, light",
    0.75: "medium, med, mid, moderate",
    0.9: "high, strong, major",
    1.0: "severe, very high, very strong, highest, strongest, extreme, critical",
}
_WORDS = {word: weight for weight, words in _STEPS.items() for word in words.split(", ")}


class RatedEntry(NamedTuple):
    """An entry with its weight as written."""

    place: str
    text: str
    rating: str = ""
    category: str = ""
    is_quoted: bool = False


def number_in(rating: str) -> float | None:
    return float(rating.replace(",", ".").replace("%", "e-2")) if _NUMBER.fullmatch(rating) else None


def is_severity(word: str) -> bool:
    return _key(word) in _WORDS


def is_rating(cell: str) -> bool:
    return is_severity(cell) or number_in(cell) is not None


def add_rated(builder: ListBuilder, rows: Sequence[RatedEntry], heading: str) -> None:
    """`heading` is that of the ratings, if they have one."""
    numbers = [number for row in rows if (number := number_in(row.rating)) is not None]
    top = max(numbers, default=1)
    # Among weights, a 7 is a slip for 0.7, and must not change the others.
    is_scale = top > 1 and bool(heading) and not (heading == "weight" and any(0 < each < 1 for each in numbers))
    for place, text, rating, category, is_quoted in rows:
        if not (is_quoted or builder.is_allow_list) and is_pattern(text):
            builder.doubt(
                place, f"{text[:60]!r} looks like a regular expression, and would never match; list each word"
            )
        number = number_in(rating)
        weight = _WORDS.get(_key(rating)) if number is None else number
        if not rating:
            builder.add(place, text, 1.0, category)
        elif weight is None:
            known = "a weight is a number, or a word such as mild, medium, strong or severe"
            advice = known if heading else "name the columns in a header, such as entry, weight, category"
            raise builder.fault(place, f"{rating[:40]!r} is not a weight; {advice}")
        elif weight == 0 and heading:
            builder.note(place, f"{text[:40]!r} is rated {rating}, and is left out")
        elif is_scale and number is not None and number > 0:
            builder.add(place, text, round(0.5 + number / top / 2, 4), category)
        elif weight > 1:
            advice = "for another scale, head the column `severity`"
            raise builder.fault(place, f"the weight of {text[:40]!r} must be at most 1, not {rating}; {advice}")
        else:
            builder.add(place, text, weight, category)


def _key(word: str) -> str:
    return word.lower().replace("_", " ").replace("-", " ")
