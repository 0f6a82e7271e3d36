"""Translates a sentence around the words that the model gets wrong.

Something easy takes each one's place, which can be found again in the translation, where such a word belongs there.
"""

from collections.abc import Collection, Mapping, Sequence

from toxcls.text.words import Span, segmented

LETTERS = "X", "Q", "Z", "W", "K", "J"
"""Every model copies these, but cannot tell what part of speech they are."""
ADJECTIVES = "modern", "digital", "normal", "global"
"""These give a more natural sentence, in the many languages that spell them nearly so."""


class StandIns:
    def __init__(self, source: str, spans: Collection[Span], supply: Sequence[str]) -> None:
        free = [each for each in supply if not _places(each, source)]
        self._words = dict(zip(sorted(spans), free, strict=False))
        self.is_complete = len(self._words) == len(spans)
        self.text = replaced(source, self._words)

    def places_in(self, translation: str) -> dict[Span, Span] | None:
        """For each word of the source, where its stand-in is; None unless each is there once."""
        found = {span: _places(word, translation) for span, word in self._words.items()}
        return {span: own[0] for span, own in found.items()} if all(len(own) == 1 for own in found.values()) else None


def _places(stand_in: str, text: str) -> list[Span]:
    """An adjective may have any ending."""
    bare, is_letter = stand_in.lower(), len(stand_in) == 1
    return [
        (word.start, word.end)
        for word in segmented(text)
        if (word.bare == bare if is_letter else word.bare.startswith(bare[:-1]))
    ]


def replaced(text: str, replacements: Mapping[Span, str]) -> str:
    for (start, end), new in sorted(replacements.items(), reverse=True):
        text = text[:start] + new + text[end:]
    return text
