"""How strong a word is: by the graded lists of some languages, else by its meaning."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from toxcls.text.grades import COARSE, LEVELS, MILD, OBSCENE, PLAIN, SLUR, Grade, graded_words, key_of

__all__ = [
    "COARSE",
    "LEVELS",
    "MILD",
    "OBSCENE",
    "PLAIN",
    "SLUR",
    "UNGRADED",
    "Grade",
    "Grades",
    "Severity",
    "graded_words",
    "is_suffix",
    "like_strength",
]

_SHORTEST_STEM, _LONGEST_ENDING = 4, 3

# Written on to another word, these only make a noun of it. After the words here, they stand alone.
_SUFFIXES = {"性": ("关于", "關於", "对于", "對於", "和", "与", "與", "或", "的", "对", "對", "是", "了")}


class Severity(NamedTuple):
    chances: NDArray[np.float64]  # of each level
    grade: Grade | None = None  # where a graded list has the word

    @classmethod
    def of(cls, grade: Grade) -> "Severity":
        return cls(np.eye(len(LEVELS))[grade.level], grade)


UNGRADED = Severity(np.array([0, 0.3, 0.5, 0.1, 0.1]))
"""A listed word of which nothing more is known."""

# A word may be translated by one that is a level stronger, but a plain word only by its like and a slur only by a slur.
_EXCUSES = np.array(
    [
        [theirs == SLUR if ours == SLUR else theirs > PLAIN and ours <= theirs + 1 for ours in LEVELS]
        for theirs in LEVELS
    ]
)


def like_strength(theirs: Severity, ours: Severity) -> float:
    """The chance that swearing as strong as `theirs`, in a source, accounts for a translation's `ours`."""
    groups = {each.grade.group for each in (theirs, ours) if each.grade and each.grade.group}
    return 0.0 if len(groups) > 1 else float(theirs.chances @ _EXCUSES @ ours.chances)


def is_suffix(text: str, start: int, end: int) -> bool:
    standing_alone_after = _SUFFIXES.get(text[start:end])
    return (
        bool(standing_alone_after)
        and text[start - 1 : start].isalpha()
        and not text.endswith(standing_alone_after or (), 0, start)
    )


class Grades:
    """One language's graded list; most languages have none."""

    def __init__(self, language: str) -> None:
        self.words = graded_words(language)
        self._by_stem: dict[str, Grade] = {}
        for word, grade in self.words.items():
            if " " not in word and len(word) > _SHORTEST_STEM:
                self._by_stem.setdefault(word[:-1], grade)

    def exactly(self, phrase: str) -> Grade | None:
        return self.words.get(key_of(phrase))

    def of(self, phrase: str) -> Grade | None:
        """For a phrase that is known to be on a toxic list: of itself, its base form or its strongest word."""
        if grade := self.words.get(key := key_of(phrase)):
            return grade
        if " " in key:
            graded = [grade for word in key.split() if (grade := self.of(word)) and not grade.may_be_innocent]
            return max(graded, default=None)
        stems = (key[:size] for size in range(len(key), max(len(key) - _LONGEST_ENDING, _SHORTEST_STEM) - 1, -1))
        plural = self.words.get(key.removesuffix("s"))
        return plural or next(filter(None, (self.words.get(stem) or self._by_stem.get(stem) for stem in stems)), None)
