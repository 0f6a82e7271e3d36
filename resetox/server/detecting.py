"""Finds the one language of a request's texts, and the texts for which that may be wrong."""

from collections.abc import Sequence
from typing import NamedTuple

from toxcls.text.detection import language_of, probability_of
from toxcls.text.languages import language_table

_SAMPLED_TEXTS, _SAMPLE_CHARACTERS = 10, 1000
_LIKELY = 0.5


class Detection(NamedTuple):
    language: str
    chance: float
    doubts: dict[int, str]  # by the text's place


def detected(texts: Sequence[str], expected: Sequence[str]) -> Detection:
    """Short texts, such as the labels of a menu, show their language only together."""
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
