"""The words of a source for which a decision may hold in every text. One such as "the" would excuse too much."""

from collections.abc import Collection
from functools import cache
from unicodedata import category, east_asian_width

from toxcls.text.forms import base_forms, folded, word_spans
from toxcls.text.languages import language_table
from toxcls.text.words import Span

_FEWEST_STOP_WORDS = 100  # a shorter list lacks common ones
_FEWEST_LETTERS = 3  # lists lack some of the shortest, such as what is left before an apostrophe


def is_term(phrase: str, language: str, without_a_list: bool = False) -> bool:
    """Whether it has a word that is no function word. The last argument answers where the language has no list."""
    stop_words = _stop_words(language)
    words = (phrase[slice(*span)] for span in word_spans(phrase) if stop_words or without_a_list)
    long = (word for word in words if _letters(word) >= _FEWEST_LETTERS)
    return any(stop_words.isdisjoint(base_forms(word, language)) for word in long)


def term_spans(source: str, language: str, vouched: Collection[Span]) -> list[Span]:
    """`vouched` are terms whatever the list says. Of the same spelling, the first stands for all."""
    spans = {span for span in word_spans(source) if is_term(source[slice(*span)], language)}.union(vouched)
    return sorted({folded(source[slice(*span)]): span for span in sorted(spans, reverse=True)}.values())


def forms_of(text: str, language: str) -> list[list[str]]:
    """Those of each word, so that the script finds a pair in the rows in which the next run will."""
    return [sorted(base_forms(text[slice(*span)], language)) for span in word_spans(text)] or [[text]]


def _letters(word: str) -> int:
    """A wide one, which is a syllable or more, counts twice."""
    return sum(1 + (east_asian_width(char) == "W") for char in word if category(char)[0] in "LM")


@cache
def _stop_words(language: str) -> frozenset[str]:
    from stopwordsiso import stopwords

    words = stopwords(language_table()[language].aliases)
    return frozenset(map(folded, words if len(words) >= _FEWEST_STOP_WORDS else ()))
