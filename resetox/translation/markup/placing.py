"""Puts the pieces of a sentence back into its translation, and finds the places there for its tags and emoji."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from resetox.translation.markup.alignment import Alignment, Attention
from resetox.translation.markup.passage import Passage
from resetox.translation.markup.stand_ins import Slot, StrippedSentence
from toxcls.documents.pieces import Edit, Piece, Role
from toxcls.documents.placeholders import REORDERED, is_spaced_letter
from toxcls.text.words import Span

DEEPEST = 100  # pairs inside pairs; deeper ones are placed as single tags, in their order

_BELONGS = 0.5  # the share of a word's source that must be inside a pair
_NEAR_THE_BEST = 0.65  # which will do where no word has much more
_NEIGHBOUR, _GLUED = 1.0, 3.0  # what it is worth to stand beside the same word as before
_INSIDE_A_WORD = 4.0
_LONGEST_UNIT = 20
_OPEN_LINK = re.compile(r"@(\.\w+)?:[\w./-]+$")  # vue-i18n reads its key up to the next space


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
    placer = _Placer(sentence.whole, Alignment(sentence.text, text, attention))
    edits[:0] = placer.edits([slot for slot in sentence.slots if not places.get(slot)])
    warnings += [f"no word was left for {slot.piece.shown} to go around" for slot in placer.crowded_out]
    return translation.edited(list(_in_order(sorted(edits, key=lambda edit: edit.start)))), warnings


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
    if _OPEN_LINK.search(piece.shown) and translation[end : end + 1].strip() not in (
        "",
        whole[piece.end : piece.end + 1],
    ):
        yield Edit(end, end, " ")


@dataclass(eq=False)
class _Node:
    """A single mark, or a pair with what is in it. One half of a pair may be in another sentence."""

    opening: Slot | None
    closing: Slot | None = None
    children: "list[_Node]" = field(default_factory=list)
    is_pair: bool = False

    @property
    def slots(self) -> Iterator[Slot]:
        yield from [self.opening] if self.opening else []
        for child in self.children:
            yield from child.slots
        yield from [self.closing] if self.closing else []


class _Placer:
    def __init__(self, whole: str, alignment: Alignment) -> None:
        """`whole` is the text that the pieces are in."""
        self._whole, self._alignment = whole, alignment
        self._text, self._words = alignment.text, alignment.words
        self.crowded_out: list[Slot] = []
        """The pairs for which no word was left."""

    def edits(self, slots: Sequence[Slot]) -> Iterator[Edit]:
        """In order, and well nested."""
        return _in_order(self._inside(_tree(slots), range(len(self._alignment.source_words)), 0, len(self._words)))

    def _inside(self, nodes: Sequence[_Node], source: range, low: int, high: int) -> Iterator[Edit]:
        """Places the nodes, which cover some of the `source` words, among the words from `low` up to `high`."""
        spans = self._spans(nodes, source, low, high)
        is_open = np.ones(high - low + 1, np.bool_)
        for first, last in spans.values():
            is_open[first + 1 - low : last - low] = False
        placed = []
        for node in nodes:
            if node not in spans:
                gap = self._gap(node, source, low, is_open)
                is_open[: gap - low] = False  # single marks keep their order
                placed.append((gap, gap, node))
        for first, last, node in sorted(
            [*placed, *((*spans[each], each) for each in spans)], key=lambda each: each[:2]
        ):
            if first == last:
                yield from (self._single(slot, first, low, high) for slot in node.slots)
                continue
            start, end = self._words[first][0], self._words[last - 1][1]
            yield from [Edit(start, start, node.opening.piece.shown)] if node.opening else []
            yield from self._inside(node.children, self._covered(node), first, last)
            yield from [Edit(end, end, node.closing.piece.shown)] if node.closing else []

    def _covered(self, node: _Node) -> range:
        start = node.opening.start if node.opening else 0
        end = node.closing.start if node.closing else len(self._alignment.source)
        own = [at for at, word in enumerate(self._alignment.source_words) if word[0] < end and start < word[1]]
        return range(own[0], own[-1] + 1) if own and start < end else range(0)

    def _spans(self, nodes: Sequence[_Node], source: range, low: int, high: int) -> dict[_Node, tuple[int, int]]:
        """The words that each pair goes around. The shortest pair chooses first, so a long one cannot swallow it."""
        covered = {node: own for node in nodes if node.is_pair and (own := self._covered(node))}
        found, is_free = {}, np.ones(high - low, np.bool_)
        for node in sorted(covered, key=lambda each: (bool(each.opening and each.closing), len(covered[each]))):
            if not is_free.any():
                self.crowded_out.append(next(node.slots))
                continue
            first, last = (0, high - low)
            if covered[node] != source or len(covered) > 1:
                inside = self._alignment.shares[low:high, covered[node]].sum(1)
                needed = min(_BELONGS, _NEAR_THE_BEST * inside[is_free].max())
                gains = np.where(is_free, inside - needed, -len(is_free))
                first, last = _best_run(gains, from_start=not node.opening, to_end=not node.closing)
            if is_free[first:last].all():
                found[node], is_free[first:last] = (low + first, low + last), False
            else:
                self.crowded_out.append(next(node.slots))
        return found

    def _gap(self, node: _Node, source: range, low: int, is_open: np.ndarray) -> int:
        """The word before which it goes: most of what stood on its left must still do so, its neighbour above all."""
        slot, high = next(node.slots), low + len(is_open) - 1
        at = sum(start < slot.start for start, _ in self._alignment.source_words)
        choices = np.flatnonzero(is_open) + low
        if at <= source.start or not node.opening:
            return int(choices[0])
        if at >= source.stop or len(choices) == 1 or (node.is_pair and not node.closing):
            return int(choices[-1])
        shares, (before, after) = self._alignment.shares[low:high], self._around(slot)
        scores = np.concatenate([[0], np.cumsum(shares[:, :at].sum(1) - shares[:, at:].sum(1))]) / 2
        scores[1:] += shares[:, at - 1] * (_NEIGHBOUR if before.isspace() else _GLUED)
        scores[:-1] += shares[:, at] * (_NEIGHBOUR if after.isspace() else _GLUED)
        scores -= [_INSIDE_A_WORD * self._is_in_word(gap) for gap in range(low, high + 1)]
        return int(choices[scores[choices - low].argmax()])

    def _is_in_word(self, gap: int) -> bool:
        """As on either side of the apostrophe in "l'eau"."""
        if not 0 < gap < len(self._words) or (at := self._words[gap][0]) != self._words[gap - 1][1]:
            return False
        return sum(map(is_spaced_letter, self._text[max(at - 2, 0) : at + 2])) >= 2 and (
            is_spaced_letter(self._text[at]) or is_spaced_letter(self._text[at + 1 : at + 2])
        )

    def _around(self, slot: Slot) -> tuple[str, str]:
        start, end = slot.piece.span
        return self._whole[max(start - 1, 0) : start], self._whole[end : end + 1]

    def _single(self, slot: Slot, gap: int, low: int, high: int) -> Edit:
        """With the spaces that it had in the source."""
        before, after = self._around(slot)
        left = self._words[gap - 1][1] if gap else 0
        right = self._words[gap][0] if gap < len(self._words) else left
        is_word = bool(slot.stand_in)
        if gap == low < high or (gap < high and left < right and before.isspace() and after.isalnum()):
            return Edit(right, right, slot.piece.shown + " " * (after.isspace() or is_word))
        if gap < high and is_spaced_letter(before) and is_spaced_letter(after) and not is_word:
            return Edit(left, right, slot.piece.shown)
        is_tight = gap < high and left == right and is_spaced_letter(self._text[right])
        spaces = " " * (before.isspace() or is_word), " " * (is_tight and (after.isspace() or is_word))
        return Edit(left, left, slot.piece.shown.join(spaces))


def _in_order(edits: Iterable[Edit]) -> Iterator[Edit]:
    """Where two claim the same character, the first has it."""
    reached = 0
    for start, end, new in edits:
        yield Edit(max(start, reached), reached := max(end, reached), new)


def _tree(slots: Sequence[Slot]) -> list[_Node]:
    levels: list[list[_Node]] = [[]]
    too_deep = set()
    for slot in slots:
        piece = slot.piece
        if piece.role is Role.OPEN and len(levels) <= DEEPEST:
            levels[-1].append(node := _Node(slot, is_pair=True))
            levels.append(node.children)
        elif piece.role is not Role.CLOSE or piece.partner in too_deep:
            too_deep.add(piece.span)
            levels[-1].append(_Node(slot))
        elif len(levels) > 1:
            levels.pop()
            levels[-1][-1].closing = slot
        else:
            levels = [[_Node(None, slot, levels[0], is_pair=True)]]
    return levels[0]


def _best_run(gains: np.ndarray, from_start: bool, to_end: bool) -> tuple[int, int]:
    """The run of at least one with the greatest sum."""
    sums = np.concatenate([[0], np.cumsum(gains)])
    totals = np.where(np.tri(len(sums), dtype=np.bool_), -np.inf, sums - sums[:, None])
    totals[1 if from_start else len(sums) :] = -np.inf
    totals[:, : -1 if to_end else 0] = -np.inf
    first, last = np.unravel_index(totals.argmax(), totals.shape)
    return int(first), int(last)
