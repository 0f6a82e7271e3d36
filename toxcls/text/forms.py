"""When two words are the same word: they are spelt alike, or simplemma's dictionaries list them as forms of one.

Nothing is guessed from a word's shape, because "crétin" looks like a form of "crête". So a word that the dictionary
lacks, or one of a language that has none, is only itself.
"""

import re
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache, partial

from toxcls.text.languages import short_code
from toxcls.text.words import Span, segmented

_SHARED_DICTIONARIES = {"bs": "hbs", "hr": "hbs", "sr": "hbs", "prs": "fa"}
_PLAIN_LATIN = re.compile("[ -~À-ſ]*")
_PLAIN_WORD = re.compile(r"[^\W_]+")


@lru_cache(maxsize=4096)
def base_forms(word: str, language: str) -> frozenset[str]:
    """The word and its dictionary forms, folded. Two words are the same if they share one."""
    word, lemma_of = unicodedata.normalize("NFKC", word), _dictionary(language)
    # A capital tells a German noun from a verb, but any word may start a sentence.
    return frozenset(folded(lemma_of(each) or word) for each in (word.lower(), word.capitalize())) | {folded(word)}


def is_known(word: str, language: str) -> bool:
    return any(map(_dictionary(language), (word.lower(), word.capitalize())))


@cache
def _dictionary(language: str) -> Callable[[str], str | None]:
    """It takes up to a few seconds to open, so it waits until a word needs it."""
    from simplemma.strategies import DictionaryLookupStrategy, StreamDictionaryFactory
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    code = _SHARED_DICTIONARIES.get(short_code(language), short_code(language))
    if code not in SUPPORTED_LANGUAGES:
        return lambda _: None
    return partial(DictionaryLookupStrategy(StreamDictionaryFactory()).get_lemma, lang=code)


def is_form_of(written: str, listed: str, language: str) -> bool:
    """Whether two phrases have the same words, in any letter case."""
    ours, theirs = written_words(written), written_words(listed)
    if not ours:
        return written == listed
    return len(ours) == len(theirs) and all(
        folded(one) == folded(other) or base_forms(one, language) & base_forms(other, language)
        for one, other in zip(ours, theirs, strict=True)
    )


def has_form_of(term: str, text: str, language: str) -> bool:
    words, size = segmented(text), len(segmented(term))
    runs = zip(words, words[size - 1 :], strict=False)
    return any(is_form_of(text[first.start : last.end], term, language) for first, last in runs)


def word_spans(text: str) -> list[Span]:
    """A symbol, such as an emoji, is a word too."""
    symbols = [(at, at + 1) for at, char in enumerate(text) if unicodedata.category(char) == "So"]
    return sorted([(word.start, word.end) for word in segmented(text)] + symbols)


def written_words(text: str) -> list[str]:
    if _PLAIN_LATIN.fullmatch(text):  # a shortcut for a dictionary's half a million headwords
        return _PLAIN_WORD.findall(text)
    return [text[start:end] for start, end in word_spans(text)]


def folded(word: str) -> str:
    """Accents stay, as they tell short words apart."""
    return word.lower() if word.isascii() else unicodedata.normalize("NFKC", word.casefold())


def folded_words(text: str) -> list[str]:
    return list(map(folded, written_words(text)))
