"""One sentence as the model sees it: with a stand-in for each placeholder, and without its tags and emoji."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from resetox.translation.kept.pieces import Piece, is_spaced_letter
from toxcls.text.words import Span

Supply = tuple[str, ...]

SUPPLIES: tuple[Supply, ...] = ("X", "Y", "Z", "W", "Q", "K"), ("X1", "X2", "X3"), ()
"""Tried in turn, until each stand-in comes back. When one runs out, numbers follow."""
_FIRST_NUMBER = 25  # too great to be spelt out, and it takes the general plural in most languages
_UNNUMBERED = re.compile(r"%[^$({]*[a-zA-Z@]|\{(?:[:!][^{}]*)?\}")


class Spot(NamedTuple):
    """Where a piece was in the covered sentence. `stand_in` is empty if it was only taken out."""

    piece: Piece
    start: int
    stand_in: str


class Cover:
    def __init__(
        self, whole: str, span: Span, pieces: Sequence[Piece], attempt: int = 0, sample: str | None = None
    ) -> None:
        """The sentence is the `span` of `whole`, and has those `pieces`. `sample` is a number that "#" may be."""
        self.whole, self.spots, self.text = whole, list[Spot](), ""
        pieces = list(_joined(whole, pieces))
        stand_ins = _StandIns(whole[slice(*span)], attempt, sample)
        at = span[0]
        for piece in pieces:
            self._add(whole[at : piece.start])
            stand_in, at = stand_ins.next_for(piece) if piece.is_spoken else "", piece.end
            if stand_in and is_spaced_letter(self.text[-1:]):
                self.text += " "
            self.spots.append(Spot(piece, len(self.text if stand_in else self.text.rstrip(" ")), stand_in))
            self.text += stand_in
            if (stand_in or piece.kind == "mark") and is_spaced_letter(whole[at : min(at + 1, span[1])]):
                self._add(" ")
        self._add(whole[at : span[1]])
        self.text = self.text.rstrip()

    def places_in(self, translation: str) -> dict[Spot, list[Span]]:
        return {spot: _places(spot.stand_in, translation) for spot in self.spots if spot.stand_in}

    def faults_in(self, translation: str) -> int:
        """How many stand-ins are not there exactly once, and one more if some that need their order lost it."""
        return sum(len(own) != 1 for own in self.places_in(translation).values()) + self.is_reordered(translation)

    def is_reordered(self, translation: str) -> bool:
        """A program fills "%s" and "{}" in the order in which they stand."""
        places = [own[0] for spot, own in self.places_in(translation).items() if own and _is_unnumbered(spot.piece)]
        return places != sorted(places)

    def _add(self, text: str) -> None:
        """A piece that was taken out leaves one space, and none before a comma."""
        if self.text[-1:] in ("", " "):
            text = text.lstrip(" ")
            if text[:1] in tuple(".,!?"):
                self.text = self.text.rstrip(" ")
        self.text += text


def _joined(whole: str, pieces: Sequence[Piece]) -> Iterator[Piece]:
    """Neighbours such as "{first} {last}" are one name to the model."""
    last = None
    for piece in pieces:
        if (
            last
            and last.kind == piece.kind != "number"
            and piece.is_spoken
            and whole[last.end : piece.start] in ("", " ")
        ):
            last = replace(last, end=piece.end, text=whole[last.start : piece.end])
            continue
        if last:
            yield last
        last = piece
    if last:
        yield last


class _StandIns:
    def __init__(self, sentence: str, attempt: int, sample: str | None) -> None:
        self._numbers = (each for each in map(str, count(_FIRST_NUMBER)) if each not in sentence)
        self._names = (each for each in SUPPLIES[attempt] if not _places(each, sentence))
        self._counts_by_number = attempt == 0
        self._sample = sample if sample and not _places(sample, sentence) else None

    def next_for(self, piece: Piece) -> str:
        if piece.kind != "number" or not self._counts_by_number:
            return next(self._names, "") or next(self._numbers)
        if piece.text == "#" and (sample := self._sample):
            self._sample = None
            return sample
        return next(self._numbers)


def _places(stand_in: str, text: str) -> list[Span]:
    """A number may have an ending, as in "25th"."""
    ends = r"(?<![\d])", r"(?!\d)"
    if not stand_in.isdigit():
        ends = r"(?<![A-Za-zÀ-ž\d])", r"(?![A-Za-zÀ-ž\d])"
    return [each.span() for each in re.finditer(ends[0] + stand_in + ends[1], text)]


def _is_unnumbered(piece: Piece) -> bool:
    return bool(_UNNUMBERED.match(piece.text))
