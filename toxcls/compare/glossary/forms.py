"""Tells inflections by their shape alone: a shared stem, and short endings."""

import re
import unicodedata
from os.path import commonprefix

from toxcls.text.words import bare, segmented

SHORTEST_STEM, LONGEST_ENDING = 4, 3
_VOWELS = frozenset("aeiouyаеиоуыэюяіαεηιουω")
_PLAIN_LATIN = re.compile("[ -~À-ſ]*")
_PLAIN_WORD = re.compile(r"[^\W_]+")


def word_spans(text: str) -> list[tuple[int, int]]:
    """A symbol, such as an emoji, is a word too."""
    symbols = [(at, at + 1) for at, char in enumerate(text) if unicodedata.category(char) == "So"]
    return sorted([(word.start, word.end) for word in segmented(text)] + symbols)


def folded(word: str) -> str:
    """Accents stay, as they tell short words apart."""
    return word.lower() if word.isascii() else unicodedata.normalize("NFKC", word.casefold())


def folded_words(text: str) -> list[str]:
    if _PLAIN_LATIN.fullmatch(text):  # a shortcut for a dictionary's half a million headwords
        return list(map(folded, _PLAIN_WORD.findall(text)))
    return [folded(text[start:end]) for start, end in word_spans(text)]


def outline(word: str) -> str:
    """A folded word without what an ending may change in its stem: accents, and a last y."""
    word = word if word.isascii() else unicodedata.normalize("NFC", bare(word))
    return f"{word[:-1]}i" if word.endswith("y") and word[-2:-1] not in _VOWELS else word


def is_form_of(written: str, listed: str) -> bool:
    """Whether `written` is `listed` or an inflection of it, word by word, in any letter case."""
    ours, theirs = folded_words(written), folded_words(listed)
    if not ours:
        return written == listed
    return len(ours) == len(theirs) and all(map(is_same_word, ours, theirs))


def is_same_word(written: str, listed: str) -> bool:
    """For two folded words."""
    if written == listed or (written == f"{listed}s" and len(listed) >= SHORTEST_STEM - 1):
        return True
    outlines = outline(written), outline(listed)
    stem = len(commonprefix(outlines))  # noqa: RUF071
    endings = [each[stem:] for each in outlines]
    if stem < SHORTEST_STEM or any(len(each) > LONGEST_ENDING or any(map(str.isdigit, each)) for each in endings):
        return False
    # Endings mostly begin with a vowel. The longer the stem, the less likely that any other rest is a new word's.
    letters_in_doubt = sum(len(each) for each in endings if each[:1] not in _VOWELS)
    return letters_in_doubt <= stem - LONGEST_ENDING


def has_form_of(term: str, text: str) -> bool:
    words, size = segmented(text), len(segmented(term))
    return any(
        is_form_of(text[first.start : last.end], term) for first, last in zip(words, words[size - 1 :], strict=False)
    )
