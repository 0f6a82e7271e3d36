"""Cuts a text into the sentences that a model can translate, and puts their translations back in its layout."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from resetox.translation.markup.passage import Passage, joined
from toxcls.documents.pieces import Piece, Role
from toxcls.text.languages import short_code
from toxcls.text.sentences import split_sentences
from toxcls.text.words import Span

_LINE_BREAK = re.compile(r"(\r\n|[\n\r\v\f\x85\u2028\u2029])")
_BREATH = re.compile(r"[;:,，；、]\s*"), re.compile(r"\s+")
_UNSPACED = "Hans", "Hant", "Jpan"
_NAME = "Xx"  # what the splitter sees of a placeholder; one letter would be an initial


class Segment(NamedTuple):
    span: Span
    pieces: Sequence[Piece]


class Layout(NamedTuple):
    segments: list[Segment]
    gaps: list[str]  # before each sentence, and after the last
    was_cut: bool  # a sentence was too long, and is in parts

    def joined(self, translations: Sequence[Passage]) -> Passage:
        pairs = zip(map(Passage, self.gaps), [*translations, Passage("")], strict=True)
        return joined(chain.from_iterable(pairs))


class Splitter:
    def __init__(self, source: str, target: str, split: bool, fits: Callable[[str], bool]) -> None:
        self._language, self._split, self._fits = short_code(source), split, fits
        self._space = "" if target[4:] in _UNSPACED else " "

    def __call__(self, text: str, pieces: Sequence[Piece] = ()) -> Layout:
        """What has no word to translate is part of a gap, and so are the tags and emoji between sentences."""
        bare, starts, ends = _bare(text, pieces)
        whole = list(self._sentences(bare))
        parts = [part for sentence in whole for part in self._fitting(sentence)]
        piece_starts = [piece.start for piece in pieces]

        def pieces_of(start: int, end: int) -> Sequence[Piece]:
            return pieces[bisect_left(piece_starts, start) : bisect_left(piece_starts, end)]

        spans, at = [], 0
        for part in parts:
            if core := part.strip():
                first = at + part.index(core)
                start, end = starts[first], ends[first + len(core) - 1]
                names = sum(piece.role is Role.PLACEHOLDER for piece in pieces_of(start, end))
                if sum(map(str.isalpha, core)) > names * len(_NAME):
                    spans.append((start, end))
            at += len(part)
        sentences, gaps, at = list[Segment](), [], 0
        for (start, end), (following, _) in zip(spans, [*spans[1:], (len(text), 0)], strict=False):
            start, end = _with_partners(text, (start, end), pieces_of(at, start), pieces_of(end, following))
            gaps.append(self._space if sentences and text[at:start] in ("", " ") else text[at:start])
            sentences.append(Segment((start, end), pieces_of(start, end)))
            at = end
        return Layout(sentences, [*gaps, text[at:]], len(parts) > len(whole))

    def _sentences(self, text: str) -> Iterator[str]:
        if not self._split:
            yield text
            return
        for line in _LINE_BREAK.split(text):
            sentence = ""
            for part in split_sentences(line, self._language) if line.strip() else [line]:
                sentence += part
                if not "!" <= sentence[-1:] <= "~":  # with no space after it, a full stop is inside a URL or a tag
                    yield sentence
                    sentence = ""
            yield sentence

    def _fitting(self, sentence: str, is_part: bool = False) -> Iterator[str]:
        """A part must fit twice: models leave out the last clauses of a long run-on sentence."""
        if len(sentence) < 2 or self._fits(sentence * (1 + is_part)):
            yield sentence
            return
        middle, reach = len(sentence) // 2, len(sentence) // 4
        choices = (
            [each.end() for each in pattern.finditer(sentence, middle - reach, middle + reach)] for pattern in _BREATH
        )
        cut = min(next(filter(None, choices), [middle]), key=lambda place: abs(place - middle))
        yield from self._fitting(sentence[:cut], is_part=True)
        yield from self._fitting(sentence[cut:], is_part=True)


def _bare(text: str, pieces: Sequence[Piece]) -> tuple[str, Sequence[int], Sequence[int]]:
    """The text with no pieces, and where each of its characters starts and ends in `text`."""
    if not pieces:
        return text, range(len(text)), range(1, len(text) + 1)
    parts: list[str] = []
    starts: list[int] = []
    ends: list[int] = []
    at = 0
    for piece in [*pieces, Piece(Role.CLOSE, len(text), len(text))]:
        parts.append(text[at : piece.start])
        starts += range(at, piece.start)
        ends += range(at + 1, piece.start + 1)
        at = piece.end
        if piece.role is Role.PLACEHOLDER:
            parts.append(_NAME)
            starts += piece.start, at
            ends += at, at
        elif piece.role is Role.BREAK or (piece.role is Role.VERBATIM and text[at : at + 1].isalnum()):
            parts.append("\n" if piece.role is Role.BREAK else " ")
            starts.append(piece.start)
            ends.append(at)
    return "".join(parts), starts, ends


def _with_partners(text: str, span: Span, before: Sequence[Piece], after: Sequence[Piece]) -> Span:
    """A pair that starts or ends with a sentence may not do so in the translation, so its outer half moves with it."""
    start, end = first, last = span
    for piece in reversed(before):
        if piece.role not in (Role.OPEN, Role.VERBATIM) or text[piece.end : first].strip(" "):
            break
        first = piece.start
        start = first if piece.partner and piece.partner[0] < span[1] else start
    for piece in after:
        if piece.role not in (Role.CLOSE, Role.VERBATIM) or text[last : piece.start].strip(" "):
            break
        last = piece.end
        end = last if piece.partner and piece.partner[0] >= span[0] else end
    return start, end
