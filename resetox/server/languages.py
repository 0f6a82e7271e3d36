"""The languages of a request: as LibreTranslate's clients spell them, or as its texts show them."""

from collections.abc import Sequence
from typing import NamedTuple

from toxcls import InputError
from toxcls.server.errors import ApiError
from toxcls.text.detection import language_of, probability_of
from toxcls.text.languages import find_language, language_table, resolve_language, short_code

_SPELT = {"zho_Hans": "zh-Hans", "zho_Hant": "zh-Hant"}
_OLD_NAMES = {"zt": "zho_Hant", "pb": "por_Latn"}
_SAMPLED_TEXTS, _SAMPLE_CHARACTERS = 10, 1000
_LIKELY = 0.5


def language_named(name: str) -> str:
    try:
        return _OLD_NAMES.get(name.lower()) or resolve_language(name)
    except InputError:
        raise ApiError(400, f"{name!r} is not a known language; /languages lists those that are served.") from None


def name_of(code: str) -> str:
    """With its script, where the language alone would mean another."""
    short = short_code(code)
    return _SPELT.get(code) or (short if find_language(short) == code else code.replace("_", "-"))


class Detection(NamedTuple):
    language: str
    chance: float
    doubts: dict[int, str]  # by the place of each text for which the language may be wrong


def detected(texts: Sequence[str], expected: Sequence[str]) -> Detection:
    """One language for all. Short texts, such as the labels of a menu, show theirs only together."""
    worded = [text for text in texts if any(map(str.isalpha, text))]
    longest = sorted(worded, key=len, reverse=True)[:_SAMPLED_TEXTS]
    sample = "\n".join(text[: _SAMPLE_CHARACTERS // len(longest)] for text in longest)
    if not sample:
        return Detection(expected[0], 0.0, {})
    language = language_of(sample, expected)
    chance, name, doubts = probability_of(sample, language), language_table()[language].name, {}
    for at, text in enumerate(texts):
        if (own := language_of(text, [language])) != language:
            doubts[at] = f"it was taken for {name}, like the rest, but seems to be in {language_table()[own].name}"
        elif chance < _LIKELY and len(expected) > 1:
            doubts[at] = f"it was taken for {name}, but its language is unclear"
    return Detection(language, chance, doubts)
