"""A small dictionary of the harmless meanings of words that lists often hold, which an encoder seldom knows."""

from functools import cache
from typing import NamedTuple

from toxcls.compare.glossary.phrases import Phrases
from toxcls.text.forms import word_spans
from toxcls.text.languages import BUNDLED
from toxcls.text.words import Span


class Sense(NamedTuple):
    span: Span
    concept: str
    is_ambiguous: bool  # the word is also an insult, so this sense may not be the one that a reader sees


class Senses:
    """One language's; most languages have none."""

    def __init__(self, language: str) -> None:
        self._words = _listed(language)
        self._phrases = Phrases(((word, at) for at, (word, _) in enumerate(self._words)), language)

    def in_text(self, text: str) -> list[Sense]:
        spans, found = word_spans(text) if self._words else [], []
        for hit in self._phrases.among([text[start:end] for start, end in spans]):
            for word, concept in (self._words[at] for at in hit.entries):
                if hit.is_exact or not word.endswith("?"):  # another form of an ambiguous word may be the insult alone
                    found.append(Sense((spans[hit.first][0], spans[hit.last][1]), concept, word.endswith("?")))
        return found

    def of(self, phrase: str) -> list[Sense]:
        return [sense for sense in self.in_text(phrase) if sense.span == (0, len(phrase))]


@cache
def _listed(language: str) -> list[tuple[str, str]]:
    path = BUNDLED / "senses" / f"{language}.tsv"
    rows = (line.split("\t") for line in (path.read_text("utf-8").splitlines() if path.is_file() else ()))
    return [(word, concept) for concept, words in rows for word in words.split(", ")]
