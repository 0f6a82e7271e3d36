"""Puts the pieces of a sentence back into its translation."""

import re
from collections.abc import Iterator

from resetox.translation.markup.alignment import Alignment, Attention
from resetox.translation.markup.passage import Passage
from resetox.translation.markup.placeholders import is_spaced_letter
from resetox.translation.markup.placing import Placer, in_order
from resetox.translation.markup.stand_ins import StrippedSentence
from toxcls.documents.pieces import Edit, Piece
from toxcls.text.words import Span

_LONGEST_UNIT = 20
REORDERED = "placeholders with no number changed places, so a program would fill them wrongly"


def restored(sentence: StrippedSentence, translation: Passage, attention: Attention) -> tuple[Passage, list[str]]:
    """Each piece is in the result exactly once. Gives the warnings too."""
    if not sentence.slots:
        return translation, []
    text, edits = translation.text, list[Edit]()
    places, warnings = sentence.places_in(text), [REORDERED] if sentence.is_reordered(text) else []
    for (piece, _, _), own in places.items():
        if not own:
            warnings.append(f"the model lost {piece.shown}, so its place is a guess")
            continue
        edits += [*_filling(sentence.whole, piece, text, own[0]), *(Edit(*place, "") for place in own[1:])]
        warnings += [f"the model doubled {piece.shown}"] * (len(own) > 1)
    placer = Placer(sentence.whole, Alignment(sentence.text, text, attention))
    edits[:0] = placer.edits([slot for slot in sentence.slots if not places.get(slot)])
    warnings += [f"no word was left for {slot.piece.shown} to go around" for slot in placer.crowded_out]
    return translation.edited(list(in_order(sorted(edits, key=lambda edit: edit.start)))), warnings


def _filling(whole: str, piece: Piece, translation: str, place: Span) -> Iterator[Edit]:
    """Without the spaces that only the stand-in needed, as in "{size}px"."""
    start, end = place
    yield Edit(start, end, piece.shown)
    before = re.split(r"\W", whole[max(piece.start - _LONGEST_UNIT, 0) : piece.start])[-1]
    if is_spaced_letter(before[-1:]) and translation.endswith(f"{before} ", 0, start):
        yield Edit(start - 1, start, "")
    after = re.split(r"\W", whole[piece.end : piece.end + _LONGEST_UNIT])[0]
    if is_spaced_letter(after[:1]) and translation.startswith(f" {after}", end):
        yield Edit(end, end + 1, "")
    if piece.shown[0] in "{#" and re.search(r"[^\W\d]'$", translation[:start]):  # ICU takes "l'{name}" for a quotation
        yield Edit(start - 1, start, "’")
