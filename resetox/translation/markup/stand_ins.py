"""One sentence as the model sees it: with a stand-in for each placeholder, and without its tags and emoji.

A stand-in is an easy word that can be found again in the translation. A word that the model gets wrong has one too.
"""

import re
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

from toxcls.documents.pieces import Piece, Role, piece_of
from toxcls.documents.placeholders import is_spaced_letter, is_unnumbered
from toxcls.text.words import Span, segmented

NAMES = "X", "Y", "Z", "W", "Q", "K"
SUPPLIES = NAMES, ("X1", "X2", "X3"), ()
"""For placeholders. They are tried in turn, until each stand-in comes back."""
LETTERS = "X", "Q", "Z", "W", "K", "J"
"""For any word. Every model copies these, but cannot tell what part of speech they are."""
ADJECTIVES = "modern", "digital", "normal", "global"
"""These give a more natural sentence, in the many languages that spell them nearly so."""

_FIRST_NUMBER = 25  # too great to be spelt out, and it takes the general plural in most languages


class Slot(NamedTuple):
    """Where a piece was in the stripped sentence. `stand_in` is empty if it was only taken out."""

    piece: Piece
    start: int
    stand_in: str


class StrippedSentence:
    def __init__(
        self, whole: str, span: Span, pieces: Sequence[Piece], supply: Sequence[str] = NAMES, sample: str = ""
    ) -> None:
        """The sentence is the `span` of `whole`. Numbers follow when `supply` runs out; `sample` is one for "#"."""
        self.whole, self.slots, self.text = whole, list[Slot](), ""
        at, sentence = span[0], whole[slice(*span)]
        numbers = (each for each in map(str, count(_FIRST_NUMBER)) if each not in sentence)
        names, samples = ((each for each in own if each and not _places(each, sentence)) for own in (supply, [sample]))
        for piece in _joined(whole, pieces):
            self._add(whole[at : piece.start])
            stand_in, at = "", piece.end
            if piece.role is Role.PLACEHOLDER:
                is_count = piece.name == "number" and supply == NAMES  # on the first try, it looks like one
                stand_in = next(names if not is_count else samples if piece.shown == "#" else numbers, "")
                stand_in = stand_in or next(numbers)
                self.text += " " * is_spaced_letter(self.text[-1:])
            self.slots.append(Slot(piece, len(self.text if stand_in else self.text.rstrip(" ")), stand_in))
            self.text += stand_in
            if (stand_in or piece.role is Role.VERBATIM) and is_spaced_letter(whole[at : min(at + 1, span[1])]):
                self._add(" ")
        self._add(whole[at : span[1]])
        self.text = self.text.rstrip()

    def places_in(self, translation: str) -> dict[Slot, list[Span]]:
        return {slot: _places(slot.stand_in, translation) for slot in self.slots if slot.stand_in}

    def faults_in(self, translation: str) -> int:
        """How many stand-ins are not there exactly once, and one more if some that need their order lost it."""
        return sum(len(own) != 1 for own in self.places_in(translation).values()) + self.is_reordered(translation)

    def is_reordered(self, translation: str) -> bool:
        found = self.places_in(translation).items()
        places = [own[0] for slot, own in found if own and is_unnumbered(slot.piece.shown)]
        return places != sorted(places)

    def _add(self, text: str) -> None:
        """A piece that was taken out leaves one space, and none before a comma."""
        if self.text[-1:] in ("", " "):
            text = text.lstrip(" ")
            if text[:1] in tuple(".,!?"):
                self.text = self.text.rstrip(" ")
        self.text += text


def _joined(whole: str, pieces: Sequence[Piece]) -> list[Piece]:
    """Neighbours such as "{first} {last}" are one name to the model."""
    joined = list(pieces[:1])
    for piece in pieces[1:]:
        last = joined[-1]
        gaps = ("", " ") if piece.name == last.name in ("value", "word") else ("",)
        if piece.role is last.role is Role.PLACEHOLDER and whole[last.end : piece.start] in gaps:
            piece = piece_of(whole, joined.pop().start, piece.end, None, piece.role, piece.name)
        joined.append(piece)
    return joined


def _places(stand_in: str, text: str) -> list[Span]:
    """An adjective may have any ending, and so may a number, as in "25th"."""
    if stand_in in ADJECTIVES:
        return [(word.start, word.end) for word in segmented(text) if word.bare.startswith(stand_in[:-1])]
    beside = r"\d" if stand_in.isdigit() else r"[A-Za-zÀ-ž\d]"
    return [each.span() for each in re.finditer(f"(?<!{beside}){stand_in}(?!{beside})", text)]
