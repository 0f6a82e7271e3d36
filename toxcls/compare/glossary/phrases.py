"""Finds listed phrases among a text's words, inflected or not, at a cost that the list's size does not affect."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from toxcls.compare.glossary.forms import LONGEST_ENDING, SHORTEST_STEM, folded_words, is_same_word, outline


class Found(NamedTuple):
    first: int
    last: int
    entries: list[int]
    is_exact: bool


class Phrases:
    def __init__(self, listed: Iterable[tuple[str, int]]) -> None:
        """Each phrase comes with the number of its entry. Punctuation between words is ignored."""
        self._entries: dict[str, list[int]] = {}
        self._beginnings: set[str] = set()
        vocabulary: set[str] = set()
        for phrase, entry in listed:
            words, key = folded_words(phrase), ""
            vocabulary.update(words)
            for word in words:
                self._beginnings.add(key)
                key = f"{key} {word}"
            self._entries.setdefault(key, []).append(entry)
        # A word is filed under the part of it that all its forms share.
        self._by_stem: dict[str, list[str]] = defaultdict(list)
        for word in vocabulary:
            shape = outline(word)
            self._by_stem[shape[: max(SHORTEST_STEM, len(shape) - LONGEST_ENDING)]].append(word)

    def among(self, words: Sequence[str]) -> Iterator[Found]:
        """`words` are folded. Where they are listed as they stand, no other form counts."""
        forms = {word: self._listed_forms(word) for word in set(words)}
        for first in range(len(words)):
            exact, begun = "", [""]
            for last in range(first, len(words)):
                exact = f"{exact} {words[last]}"
                keys = [f"{key} {form}" for key in begun for form in forms[words[last]]]
                if exact in self._entries:
                    yield Found(first, last, self._entries[exact], True)
                elif entries := sorted(entry for key in keys for entry in self._entries.get(key, ())):
                    yield Found(first, last, entries, False)
                if not (begun := [key for key in keys if key in self._beginnings]):
                    break

    def _listed_forms(self, word: str) -> set[str]:
        shape = outline(word)
        sizes = range(max(SHORTEST_STEM, len(shape) - 2 * LONGEST_ENDING), len(shape) + 1)
        near = [listed for size in sizes for listed in self._by_stem.get(shape[:size], ())]
        return {listed for listed in (word, word.removesuffix("s"), *near) if is_same_word(word, listed)}
