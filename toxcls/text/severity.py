"""Reads the bundled lists that say how strong a language's words are."""

import unicodedata
from functools import cache
from typing import NamedTuple

from toxcls.text.languages import BUNDLED
from toxcls.text.words import words_of

PLAIN, MILD, COARSE, OBSCENE, SLUR = LEVELS = range(5)
_KINDS = {"plain": PLAIN, "mild": MILD, "coarse": COARSE, "obscene": OBSCENE, "slur": SLUR}


class Severity(NamedTuple):
    level: int
    group: str  # whom a slur attacks
    may_be_innocent: bool  # it has an everyday sense too

    def is_always(self, level: int) -> bool:
        """Whether it is at least so strong, in every sense."""
        return self.level >= level and not self.may_be_innocent


@cache
def word_severities(language: str) -> dict[str, Severity]:
    found: dict[str, Severity] = {}
    for line in _lines(f"severity/{language}.tsv"):
        kind, _, words = line.partition("\t")
        level, _, group = kind.partition(":")
        found |= {key_of(word): Severity(_KINDS[level], group, word.endswith("?")) for word in words.split(", ")}
    return found


def rude_words(language: str) -> set[str]:
    """Those of the starter list and the severity list, even if they have an everyday sense too."""
    rude = {word for word, severity in word_severities(language).items() if severity.level > PLAIN}
    return rude.union(map(key_of, _lines(f"{language}.txt")))


def key_of(phrase: str) -> str:
    """Accents are kept, as they part insults from everyday words."""
    text = unicodedata.normalize("NFKC", phrase).casefold().replace("ş", "ș").replace("ţ", "ț")
    return " ".join(text[word.start : word.end] for word in words_of(text))


def _lines(name: str) -> list[str]:
    path = BUNDLED / name
    return path.read_text("utf-8").splitlines() if path.is_file() else []
