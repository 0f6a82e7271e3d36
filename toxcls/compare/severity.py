"""How strong a word is: by the severity lists of some languages, else by its meaning."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from toxcls.text.forms import base_forms
from toxcls.text.severity import LEVELS, PLAIN, SLUR, Severity, key_of, word_severities
from toxcls.text.similarity import closest
from toxcls.text.words import words_of

_ALIKE = 0.8  # the share of letters in common


class SeverityChances(NamedTuple):
    chances: NDArray[np.float64]  # of each level
    known: Severity | None = None  # where a severity list has the word

    @classmethod
    def of(cls, known: Severity) -> "SeverityChances":
        return cls(np.eye(len(LEVELS))[known.level], known)


UNKNOWN_SEVERITY = SeverityChances(np.array([0, 0.3, 0.5, 0.1, 0.1]))
"""A listed word of which nothing more is known."""

# A word may be translated by one that is a level stronger, but a plain word only by its like and a slur only by a slur.
_EXCUSES = np.array(
    [
        [theirs == SLUR if ours == SLUR else theirs > PLAIN and ours <= theirs + 1 for ours in LEVELS]
        for theirs in LEVELS
    ]
)


def like_severity(theirs: SeverityChances, ours: SeverityChances) -> float:
    """The chance that swearing as strong as `theirs`, in a source, accounts for a translation's `ours`."""
    groups = {each.known.group for each in (theirs, ours) if each.known and each.known.group}
    return 0.0 if len(groups) > 1 else float(theirs.chances @ _EXCUSES @ ours.chances)


class SeverityList:
    """One language's severity list; most languages have none."""

    def __init__(self, language: str) -> None:
        self.words, self.language = word_severities(language), language

    def exactly(self, phrase: str) -> Severity | None:
        return self.words.get(key_of(phrase))

    def of(self, phrase: str) -> Severity | None:
        """For a phrase that is known to be on a toxic list: of itself, its strongest form or its strongest word."""
        if (known := self.exactly(phrase)) or not self.words:
            return known
        words = [phrase[word.start : word.end] for word in words_of(phrase)]
        if len(words) != 1:
            return max(
                (known for word in words if (known := self.of(word)) and not known.may_be_innocent), default=None
            )
        return max(filter(None, map(self._by_base.get, base_forms(words[0], self.language))), default=None)

    def guessed(self, phrase: str) -> Severity | None:
        """That of the word which is spelt most like it. Dictionaries lack many forms of swear words."""
        return self.words[word] if (word := closest(key_of(phrase), self.words, _ALIKE)) else None

    @cached_property
    def _by_base(self) -> dict[str, Severity]:
        weakest_first = sorted(self.words.items(), key=lambda each: each[1])
        return {base: known for word, known in weakest_first for base in base_forms(word, self.language)}
