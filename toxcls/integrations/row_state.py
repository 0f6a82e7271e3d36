"""One row of a decoder that cannot go back: once it is denied a word, it goes on only by sound tokens, or ends."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import Self

from toxcls.integrations.lookahead import PromptWords
from toxcls.steps.evasions import Evasions, Lexicon
from toxcls.text.repeats import loop_at_end
from toxcls.text.words import Word, segmented


@dataclass(frozen=True)
class RowState:
    """Beams that fork share it, so it is never changed."""

    prompt: PromptWords
    written: bytes = b""
    evasions: Evasions | None = None
    refusals: int = 0  # how often its likeliest token was refused
    is_over: bool = False

    @property
    def text(self) -> str:
        return self.written.decode(errors="ignore")

    def last_word(self, piece: bytes) -> Word | None:
        """The word that this token would write or finish."""
        words = segmented((self.written + piece).decode(errors="ignore"))
        return words[-1] if words and words[-1].end >= len(self.text) else None

    def denied(self, piece: bytes, phrases: Sequence[str], lexicon: Lexicon) -> Self:
        """Its likeliest token was banned, on the way to these phrases or else to the word that it writes."""
        evasions = copy(self.evasions) or Evasions(lexicon, self.prompt.text, self.prompt.asked)
        if word := self.last_word(piece):
            last_words = [each.bare for phrase in phrases for each in segmented(phrase)[-1:]]
            for phrase in [*phrases, *(last_words or [word.bare])]:
                evasions.remove(phrase, min(word.start, len(self.text)))
        return replace(self, evasions=evasions)

    def allows(self, pieces: Sequence[bytes]) -> Iterator[bool]:
        """Whether each token is sound; an empty one ends the text. A word is scored as if the token finished it."""
        assert self.evasions
        text = self.text
        known = segmented(text)
        cut = known.pop().start if known else 0
        for piece in pieces:
            whole = (self.written + piece).decode(errors="ignore")
            words = known + [Word(each, cut + start, cut + end) for each, start, end in segmented(whole[cut:])]
            is_open = bool(piece and words and words[-1].end == len(whole))
            is_needed = (
                is_open
                and words[-1].bare in self.prompt.innocent_tokens
                and self.prompt.needs(words[-1].bare, words[:-1])
            )
            if self.evasions.find(whole, words[:-1] if is_needed else words, len(text), not piece) is not None:
                yield False
            else:
                yield not (is_open and words[-1].start >= len(text) and _heads_for_a_loop(words))

    def innocent_tokens(self) -> set[int]:
        """The tokens that go on from the word in progress to an innocent one of the prompt."""
        word = self.last_word(b"") if self.prompt.innocent_tokens else None
        return self.prompt.innocent_tokens.get(word.bare, set()) if word else set()


def _heads_for_a_loop(words: Sequence[Word]) -> bool:
    """A word of several tokens must be refused at its first."""
    *before, last = words
    wholes = {word.bare for word in before if word.bare.startswith(last.bare)}
    return any(loop_at_end([*before, last._replace(bare=whole)]) is not None for whole in wholes)
