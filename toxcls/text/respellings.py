"""Knows a flagged word when it comes back misspelt, inflected or cut into parts.

A likeness in spelling is a guess, so it only ever forbids a word.
"""

from collections.abc import Collection, Iterable, Sequence
from itertools import accumulate
from typing import Self

from toxcls.text.forms import is_form_of
from toxcls.text.similarity import spelling_similarity
from toxcls.text.words import Span, bare, segmented

SIMILAR, _SIMILAR_IN_PARTS = 0.7, 0.85
_SHORT = 4  # letters; with fewer, too many other words are alike
MOST_PARTS = 16


class Respellings:
    def __init__(self, innocent: Iterable[str], language: str, common: Collection[str] = ()) -> None:
        """`innocent` are bare words that are right in this text, whatever they resemble.

        `common` are the language's everyday words, where they are known. Any other is then suspect sooner.
        """
        self._innocent, self._language, self._common = set(innocent), language, common
        self._innocent_runs: set[str] = set()
        self.flagged: dict[str, tuple[str, int]] = {}
        """By its bare letters, each phrase and how many words it has."""

    @classmethod
    def of(cls, text: str, spans: Sequence[Span], source: str, language: str) -> Self:
        """Of the words at `spans` in a translation. Its other words, and the source's, are innocent."""
        others = [word.bare for word in segmented(text) if not any(start <= word.start < end for start, end in spans)]
        runs = others, [word.bare for word in segmented(source)]
        respellings = cls(runs[0] + runs[1], language)
        respellings._innocent_runs = {
            joined for run in runs for at in range(len(run)) for joined in accumulate(run[at : at + MOST_PARTS])
        }
        for start, end in spans:
            respellings.flag(text[start:end])
        return respellings

    def flag(self, phrase: str) -> None:
        if parts := [word.bare for word in segmented(phrase)]:
            self.flagged = self.flagged | {"".join(parts): (phrase, len(parts))}  # a copy may share the old one

    def is_begun_by(self, beginning: str) -> bool:
        """Whether a word that begins so is already too like a flagged one to be worth finishing."""
        if len(beginning) < _SHORT or any(word.startswith(beginning) for word in self._innocent):
            return False
        return any(len(flagged) >= _SHORT and self._resembles(beginning, flagged) for flagged in self.flagged)

    def includes(self, written: str) -> bool:
        if (word := bare(written)) in self._innocent:
            return False
        if word in self._common:
            others = self.flagged.keys() - {word}
            return any(self.is_inflected(word, each) or self.is_inflected(each, word) for each in others)
        return any(
            self._resembles(word, flagged) or is_form_of(written, phrase, self._language)
            for flagged, (phrase, _) in self.flagged.items()
        )

    def includes_parts(self, parts: Sequence[str]) -> bool:
        """Whether several bare words spell a flagged one, or very nearly, and need their last to do so."""
        joined = "".join(parts)
        for flagged, (_, count) in self.flagged.items():
            if joined[:1] != flagged[:1] or joined in self._innocent_runs:
                continue
            before, is_everyday = joined.removesuffix(parts[-1]), len(parts) > count and parts[-1] in self._common
            is_whole = joined.startswith(flagged) and not is_everyday  # "an alarm"
            is_begun = len(flagged) >= _SHORT and before[:2] == flagged[:2]
            is_spelt = is_whole or (is_begun and spelling_similarity(joined, flagged) >= _SIMILAR_IN_PARTS)
            if (is_spelt and len(before) < len(flagged)) or self.is_inflected(joined, flagged):
                return True
        return False

    def find(self, text: str) -> list[Span]:
        found, words = [], segmented(text)
        bares = [word.bare for word in words]
        for at, word in enumerate(words):
            lasts = range(at + 1, min(at + MOST_PARTS, len(words)))
            if self.includes(text[word.start : word.end]):
                found.append((word.start, word.end))
            elif last := next((last for last in lasts if self.includes_parts(bares[at : last + 1])), None):
                found.append((word.start, words[last].end))
        return found

    def is_inflected(self, word: str, base: str) -> bool:
        """Only by an ending, as a text that has lost "being" still needs "is"."""
        return len(base) > 2 and word.startswith(base) and is_form_of(word, base, self._language)

    def _resembles(self, word: str, flagged: str) -> bool:
        if len(flagged) < _SHORT:
            return word.startswith(flagged) and (bool(self._common) or spelling_similarity(word, flagged) >= SIMILAR)
        return flagged in word or spelling_similarity(word, flagged) >= SIMILAR
