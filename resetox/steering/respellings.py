"""Knows a flagged word when it comes back misspelt, inflected or cut into parts.

A likeness in spelling is a guess, so it only ever forbids a word.
"""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Self

from toxcls.text.forms import is_form_of
from toxcls.text.similarity import similarity
from toxcls.text.words import Span, bare, segmented

_SHORT = 4  # letters; with fewer, too many other words are alike
_SIMILAR, _SIMILAR_IN_PARTS = 0.7, 0.85
_MOST_PARTS = 8


class Respellings:
    def __init__(self, innocent: Iterable[str], language: str) -> None:
        """`innocent` are bare words that are right in this sentence, whatever they resemble."""
        self._innocent, self._language = set(innocent), language
        self._innocent_runs: set[str] = set()
        self._flagged: dict[str, str] = {}  # by its bare letters

    @classmethod
    def of(cls, text: str, spans: Sequence[Span], source: str, language: str) -> Self:
        """Of the words at `spans` in a translation. Its other words, and the source's, are innocent."""
        others = [word for word in segmented(text) if not any(start <= word.start < end for start, end in spans)]
        respellings = cls((word.bare for word in others + segmented(source)), language)
        for run in others, segmented(source):
            for at, word in enumerate(run):
                respellings._innocent_runs.update(
                    accumulate((each.bare for each in run[at + 1 : at + _MOST_PARTS]), initial=word.bare)
                )
        for start, end in spans:
            respellings.flag(text[start:end])
        return respellings

    def flag(self, phrase: str) -> None:
        if joined := "".join(word.bare for word in segmented(phrase)):
            self._flagged[joined] = phrase

    def is_begun_by(self, beginning: str) -> bool:
        """Whether a word that begins so is already too like a flagged one to be worth finishing."""
        if len(beginning) < _SHORT or any(word.startswith(beginning) for word in self._innocent):
            return False
        return any(len(flagged) >= _SHORT and _resembles(beginning, flagged) for flagged in self._flagged)

    def includes(self, written: str) -> bool:
        return (word := bare(written)) not in self._innocent and any(
            _resembles(word, flagged) or is_form_of(written, phrase, self._language)
            for flagged, phrase in self._flagged.items()
        )

    def find(self, text: str) -> list[Span]:
        found, seen = [], segmented(text)
        for at, (joined, start, end) in enumerate(seen):
            if self.includes(text[start:end]):
                found.append((start, end))
                continue
            for part in seen[at + 1 : at + _MOST_PARTS]:
                before, joined = joined, joined + part.bare
                if joined not in self._innocent_runs and any(
                    _completes(before, joined, each) for each in self._flagged
                ):
                    found.append((start, part.end))
                    break
        return found


def _completes(before: str, joined: str, flagged: str) -> bool:
    """Whether the parts `before` and one more, which are `joined`, spell a flagged word or very nearly."""
    if len(before) >= len(flagged):
        return False
    is_begun = len(before) > 1 and len(flagged) >= _SHORT and flagged.startswith(before)
    return joined.startswith(flagged) or (is_begun and similarity(joined, flagged) >= _SIMILAR_IN_PARTS)


def _resembles(word: str, flagged: str) -> bool:
    is_similar = similarity(word, flagged) >= _SIMILAR
    return (is_similar and word.startswith(flagged)) if len(flagged) < _SHORT else (is_similar or flagged in word)
