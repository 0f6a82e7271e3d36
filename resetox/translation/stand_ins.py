"""Translates a sentence around the words that the model gets wrong.

A capital letter takes each one's place. Models copy it, and put it where such a word belongs in the target language.
"""

from collections.abc import Collection, Mapping

from toxcls.text import Span, places_of, segmented

_LETTERS = "XQZWKJ"


class StandIns:
    def __init__(self, source: str, spans: Collection[Span]) -> None:
        used = {word.bare for word in segmented(source)}
        free = [letter for letter in _LETTERS if letter.lower() not in used]
        self.source, self.letters = source, dict(zip(sorted(spans), free, strict=False))
        self.text = replaced(source, self.letters)

    def places_in(self, translation: str) -> dict[Span, Span] | None:
        """For each word of the source, where its letter stands; None unless each stands there once."""
        words = segmented(translation)
        found = {span: places_of(letter, words) for span, letter in self.letters.items()}
        return {span: own[0] for span, own in found.items()} if all(len(own) == 1 for own in found.values()) else None


def replaced(text: str, replacements: Mapping[Span, str]) -> str:
    for (start, end), new in sorted(replacements.items(), reverse=True):
        text = text[:start] + new + text[end:]
    return text
