"""A small dictionary of the harmless meanings of words that lists often hold, which an encoder seldom knows."""

from typing import NamedTuple

from toxcls.compare.glossary.phrases import Phrases
from toxcls.text.languages import BUNDLED
from toxcls.text.words import Span


class Sense(NamedTuple):
    span: Span
    concept: str


class Senses:
    """One language's; most languages have none."""

    def __init__(self, language: str) -> None:
        path = BUNDLED / "senses" / f"{language}.tsv"
        rows = (line.split("\t") for line in (path.read_text("utf-8").splitlines() if path.is_file() else ()))
        listed = ((word, (concept, word.endswith("?"))) for concept, words in rows for word in words.split(", "))
        self._phrases = Phrases(listed, language)

    def in_text(self, text: str) -> list[Sense]:
        return [
            Sense(match.span, concept)
            for match in self._phrases.in_text(text)
            for concept, is_ambiguous in match.values
            if match.is_exact or not is_ambiguous  # another form of an ambiguous word may be the insult alone
        ]

    def of(self, phrase: str) -> list[Sense]:
        return [sense for sense in self.in_text(phrase) if sense.span == (0, len(phrase))]
