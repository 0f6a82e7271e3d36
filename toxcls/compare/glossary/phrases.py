"""Finds listed phrases among a text's words, inflected or not, at a cost that the list's size does not affect."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Generic, NamedTuple, TypeVar

from toxcls.text.forms import base_forms, folded, word_spans, written_words
from toxcls.text.words import Span

Value = TypeVar("Value")


class PhraseMatch(NamedTuple, Generic[Value]):
    span: Span
    values: list[Value]  # in the order of their listing
    is_exact: bool  # and not another form of what is listed


class Phrases(Generic[Value]):
    def __init__(self, listed: Iterable[tuple[str, Value]], language: str, are_headwords: bool = False) -> None:
        """Each phrase comes with what it stands for. Punctuation between words is ignored.

        Headwords are base forms already, which spares seconds of looking them up.
        """
        self._language = language
        self._values: list[Value] = []
        self._places: dict[str, list[int]] = {}  # in `_values`
        self._beginnings: set[str] = set()
        self._vocabulary: set[str] = set()
        for at, (phrase, value) in enumerate(listed):
            words, key = written_words(phrase), ""
            self._vocabulary.update(() if are_headwords else words)
            for word in words:
                self._beginnings.add(key)
                key = f"{key} {folded(word)}"
            self._places.setdefault(key, []).append(at)
            self._values.append(value)

    def in_text(self, text: str) -> Iterator[PhraseMatch[Value]]:
        """Where words are listed as they stand, no other form counts."""
        spans = word_spans(text) if self._values else []
        words = [text[start:end] for start, end in spans]
        forms = {word: self._listed_forms(word) for word in set(words)}
        for first in range(len(words)):
            exact, begun = "", [""]
            for last in range(first, len(words)):
                exact = f"{exact} {folded(words[last])}"
                keys = [f"{key} {form}" for key in begun for form in forms[words[last]]]
                if places := self._places.get(exact) or sorted(at for key in keys for at in self._places.get(key, ())):
                    span = spans[first][0], spans[last][1]
                    yield PhraseMatch(span, [self._values[at] for at in places], exact in self._places)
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
