"""Finds listed phrases among a text's words, inflected or not, at a cost that the list's size does not affect."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from toxcls.text.forms import base_forms, folded, written_words


class Found(NamedTuple):
    first: int
    last: int
    entries: list[int]
    is_exact: bool


class Phrases:
    def __init__(self, listed: Iterable[tuple[str, int]], language: str, are_headwords: bool = False) -> None:
        """Each phrase comes with the number of its entry. Punctuation between words is ignored.

        Headwords are base forms already, which spares seconds of looking them up.
        """
        self._language = language
        self._entries: dict[str, list[int]] = {}
        self._beginnings: set[str] = set()
        self._vocabulary: set[str] = set()
        for phrase, entry in listed:
            words, key = written_words(phrase), ""
            self._vocabulary.update(() if are_headwords else words)
            for word in words:
                self._beginnings.add(key)
                key = f"{key} {folded(word)}"
            self._entries.setdefault(key, []).append(entry)

    def among(self, words: Sequence[str]) -> Iterator[Found]:
        """Where `words` are listed as they stand, no other form counts."""
        if not self._entries:
            return
        forms = {word: self._listed_forms(word) for word in set(words)}
        for first in range(len(words)):
            exact, begun = "", [""]
            for last in range(first, len(words)):
                exact = f"{exact} {folded(words[last])}"
                keys = [f"{key} {form}" for key in begun for form in forms[words[last]]]
                if exact in self._entries:
                    yield Found(first, last, self._entries[exact], True)
                elif entries := sorted(entry for key in keys for entry in self._entries.get(key, ())):
                    yield Found(first, last, entries, False)
                if not (begun := [key for key in keys if key in self._beginnings]):
                    break

    def _listed_forms(self, word: str) -> set[str]:
        bases = base_forms(word, self._language)
        return set(bases).union(*(self._inflected.get(base, ()) for base in bases))

    @cached_property
    def _inflected(self) -> dict[str, list[str]]:
        """The listed words that are forms of another, by that other."""
        found = defaultdict(list)
        for word in self._vocabulary:
            for base in base_forms(word, self._language) - {folded(word)}:
                found[base].append(folded(word))
        return found
