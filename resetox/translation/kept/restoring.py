"""Puts the pieces of a sentence back into its translation."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from resetox.translation.kept.alignment import Alignment, Attention
from resetox.translation.kept.cover import Cover
from resetox.translation.kept.pieces import Piece, is_spaced_letter
from resetox.translation.kept.placing import Edit, Placer
from toxcls.text.words import Span

_LONGEST_UNIT = 20
REORDERED = "placeholders with no number changed places, so a program would fill them wrongly"


class Restored(NamedTuple):
    text: str
    warnings: list[str]
    edits: list[Edit]

    def moved(self, span: Span) -> Span:
        """Where a part of the model's own text now is."""
        growth = [(edit, len(edit.text) - (edit.end - edit.start)) for edit in self.edits]
        start = span[0] + sum(more for edit, more in growth if edit.end <= span[0])
        return start, span[1] + sum(more for edit, more in growth if edit.start < span[1])


def restored(cover: Cover, translation: str, attention: Attention) -> Restored:
    """Each piece is in the result exactly once."""
    places = cover.places_in(translation)
    warnings = [REORDERED] if cover.is_reordered(translation) else []
    warnings += [
        f"the model lost {spot.piece.text}, so its place is a guess"
        if not own
        else f"the model doubled {spot.piece.text}"
        for spot, own in places.items()
        if len(own) != 1
    ]
    edits = [
        edit for spot, own in places.items() if own for edit in _filling(cover.whole, spot.piece, translation, own[0])
    ]
    edits += [Edit(*place, "") for own in places.values() for place in own[1:]]
    placer = Placer(cover.whole, Alignment(cover.text, translation, attention))
    edits = _in_order(edits, list(placer.edits([spot for spot in cover.spots if not places.get(spot)])))
    warnings += [f"no word was left for {spot.piece.text} to go around" for spot in placer.crowded_out]
    parts, at = [], 0
    for start, end, text in edits:
        parts += [translation[at:start], text]
        at = end
    return Restored("".join(parts) + translation[at:], warnings, edits)


def _filling(whole: str, piece: Piece, translation: str, place: Span) -> Iterator[Edit]:
    """Without the spaces that only the stand-in needed, as in "{size}px"."""
    start, end = place
    yield Edit(start, end, piece.text)
    before = re.split(r"\W", whole[max(piece.start - _LONGEST_UNIT, 0) : piece.start])[-1]
    if is_spaced_letter(before[-1:]) and translation.endswith(f"{before} ", 0, start):
        yield Edit(start - 1, start, "")
    after = re.split(r"\W", whole[piece.end : piece.end + _LONGEST_UNIT])[0]
    if is_spaced_letter(after[:1]) and translation.startswith(f" {after}", end):
        yield Edit(end, end + 1, "")
    if piece.text[0] in "{#" and re.search(r"[^\W\d]'$", translation[:start]):  # ICU takes "l'{name}" for a quotation
        yield Edit(start - 1, start, "’")


def _in_order(fillings: Sequence[Edit], marks: Sequence[Edit]) -> list[Edit]:
    """Where two claim the same character, the first has it."""
    found, reached = [], 0
    for start, end, text in sorted([*marks, *fillings], key=lambda edit: edit.start):
        found.append(Edit(max(start, reached), reached := max(end, reached), text))
    return found
