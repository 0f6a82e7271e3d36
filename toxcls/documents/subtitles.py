"""SRT and WebVTT. A unit is a sentence, however many lines and cues it runs over."""

import html
import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from toxcls.documents.cues import SYNTAX, Line, read_cues
from toxcls.documents.document import LINE_END, Document, Rewriting, Unit, spelt
from toxcls.documents.escapes import REFERENCES
from toxcls.documents.inline import Inline, Tag
from toxcls.documents.lines import TOKEN, divided
from toxcls.documents.pieces import Edit, Piece, Role, paired
from toxcls.errors import InputError
from toxcls.text.languages import find_language, short_code
from toxcls.text.punctuation import ends_sentence
from toxcls.text.scripts import script_of
from toxcls.text.sentences import split_sentences
from toxcls.text.words import Span

# In milliseconds: a pause inside a sentence, a cue of speech, and how far two languages' times may differ.
_LONGEST_PAUSE, _LONGEST_CUE, _SLACK = 3000, 8000, 500
_LONGEST_SENTENCE, _LONGEST_UNPUNCTUATED = 600, 160  # in characters
_ASIDE = re.compile(r"\[[^\[\]]*\]|\([^()]*\)|（[^（）]*）")
_OPENING = re.compile(r"[♪♫#]|[A-Z][A-Z .'\d]{1,30}: ")


class Srt(Document):
    noun = "cue"
    is_webvtt = False

    def _read(self) -> list[Unit]:
        self.cues, lines = read_cues(self, self.is_webvtt)
        self._is_punctuated = 5 * sum(_is_ended(line.plain) for line in lines) >= len(self.cues)
        language = find_language(self.direction.source or self.direction.target or "")
        self._language = short_code(language) if language else "en"
        longest = _LONGEST_SENTENCE if self._is_punctuated else _LONGEST_UNPUNCTUATED
        sentences: list[list[Line]] = []
        length = 0
        for line in lines:
            is_full = bool(sentences) and length > longest and sentences[-1][-1].cue != line.cue
            if not sentences or is_full or not self._goes_on(sentences[-1][-1], line):
                sentences.append([])
                length = 0
            sentences[-1].append(line)
            length += len(line.plain)
        return list(map(self._unit, sentences))

    def notes(self) -> Iterator[Unit]:
        shown = (each.span for unit in self.units for each in unit.original.pieces if each.role is Role.TEXT)
        return self._notes_in(self._rest(shown, SYNTAX), REFERENCES)

    def _goes_on(self, before: Line, line: Line) -> bool:
        last, text = before.plain, line.plain
        if line.speaker not in ("", before.speaker) or _OPENING.match(text):
            return False
        if _ASIDE.fullmatch(last) or _ASIDE.fullmatch(text):
            return False
        first = text.lstrip(".…\"'“‘«¿¡ ")[:1]
        if line.cue != before.cue:
            is_timed = any(piece.name == "time" for piece in (*before.pieces, *line.pieces))
            if is_timed or line.cue.start <= before.cue.start or line.cue.start - before.cue.end > _LONGEST_PAUSE:
                return False
            if first.isupper() and (not self._is_punctuated or (last.isupper() and not text.isupper())):
                return False
        if last.endswith(("...", "…")):
            return first.islower()
        if last.endswith("."):  # perhaps that of an abbreviation
            return first.islower() or last[-60:].split()[-1] not in self._last_words(f"{last[-60:]} {text[:40]}")
        return not _is_ended(last)

    def _last_words(self, text: str) -> list[str]:
        return [word for sentence in split_sentences(text, self._language) for word in sentence.split()[-1:]]

    def _unit(self, lines: list[Line]) -> Unit:
        pieces = list(lines[0].pieces)
        for before, line in pairwise(lines):
            has_spaces = not all(
                unicodedata.east_asian_width(each) == "W" for each in (before.plain[-1], line.plain[0])
            )
            has_spaces |= script_of(line.plain[0]) == "Hangul"
            pieces += [Piece(Role.TEXT, pieces[-1].end, pieces[-1].end, " " * has_spaces), *line.pieces]
        first, last = lines[0].cue, lines[-1].cue
        key = first.name if first == last else f"{first.name}-{last.name}"
        return Unit(key, Inline(self.content, paired(pieces)), escaped=self._escaped, place=lines)

    def _escaped(self, text: str) -> str:
        text = LINE_END.sub(" ", text)
        return html.escape(text, quote=False) if self.is_webvtt else text.replace("-->", "→")

    def doubts(self, unit: Unit, text: str) -> list[str]:
        is_short = text != unit.original.marked and not all(self._shares(unit, text)[1])
        return super().doubts(unit, text) + ["there are fewer words than cues, so some are repeated"] * is_short

    def _shares(self, unit: Unit, text: str) -> tuple[list[list[Line]], list[str]]:
        cues = [list(lines) for _, lines in groupby(unit.place, lambda line: line.cue)]
        weights = [sum(len(line.plain) + 1 for line in lines) for lines in cues]
        return cues, divided(LINE_END.sub(" ", text).strip() or "…", weights, keeps_pairs=True)

    def _edits(self, rewritings: Sequence[Rewriting]) -> Iterator[Edit]:
        for unit, parts, _ in rewritings:
            times = iter(piece for piece in unit.original.pieces if piece.name == "time")  # they may never go back
            text = "".join(part.token if isinstance(part, Tag) else part for part in parts or ())
            shown = ""
            for lines, share in zip(*self._shares(unit, text), strict=True):
                shown = share or TOKEN.sub("", shown) or "…"
                shares = divided(shown, [len(line.plain) for line in lines])
                for at, (line, own) in enumerate(zip(lines, shares, strict=True)):
                    start, end = line.pieces[0].start, line.pieces[-1].end
                    new = spelt((unit.original.tags.get(each, each) for each in TOKEN.split(own)), unit.escaped)
                    new = [next(times) if isinstance(each, Piece) and each.name == "time" else each for each in new]
                    if not own:  # an empty line would end the cue
                        start = lines[at - 1].pieces[-1].end
                        new = [LINE_END.sub("", self.content[start : line.pieces[0].start])]
                    yield Edit(start, end, new)

    def matched(self, source: Document) -> list[tuple[Unit | None, Unit | None]]:
        """Two languages cut their sentences at different cues, so those that share a cue become one unit."""
        if not isinstance(source, Srt):
            raise InputError("subtitles can be matched only with subtitles")
        is_in_step = self._is_in_step(source)
        their_spans, our_spans = source._spans(is_in_step), self._spans(is_in_step)  # noqa: SLF001
        pairs: list[tuple[Unit | None, Unit | None]] = []
        for theirs, ours in _overlapping(their_spans, our_spans):
            if [their_spans[at] for at in theirs] == [our_spans[at] for at in ours]:
                pairs += ((source.units[a], self.units[b]) for a, b in zip(theirs, ours, strict=True))
            else:
                pairs.append((source._merged(theirs), self._merged(ours)))  # noqa: SLF001
        return pairs

    def _is_in_step(self, other: "Srt") -> bool:
        """Whether they are the same cues, even if one file is shifted or has another frame rate."""
        if len(self.cues) != len(other.cues):
            return False
        lengths = [[cue.end - cue.start for cue in cues] for cues in (self.cues, other.cues)]
        return 5 * sum(abs(a - b) <= max(a, b) / 10 for a, b in zip(*lengths, strict=True)) >= 4 * len(self.cues)

    def _spans(self, by_number: bool) -> list[Span]:
        spans = []
        for unit in self.units:
            first, last = unit.place[0].cue, unit.place[-1].cue
            end = max(min(last.end, last.start + _LONGEST_CUE), first.start + 1)
            margin = min((end - first.start) // 4, _SLACK)
            spans.append((first.at, last.at + 1) if by_number else (first.start + margin, end - margin))
        return spans

    def _merged(self, numbers: Sequence[int]) -> Unit | None:
        return self._unit([line for at in numbers for line in self.units[at].place]) if numbers else None


class WebVtt(Srt):
    is_webvtt = True


def _overlapping(*sides: list[Span]) -> Iterator[list[list[int]]]:
    """The numbers of each side's spans that belong together."""
    groups: list[list[list[int]]] = []
    reach, spans = 0, ((span, side, at) for side, own in enumerate(sides) for at, span in enumerate(own))
    for (start, end), side, at in sorted(spans):
        if start >= reach or not groups:
            groups.append([[] for _ in sides])
        groups[-1][side].append(at)
        reach = max(reach, end)
    return (list(map(sorted, group)) for group in groups)


def _is_ended(line: str) -> bool:
    return ends_sentence(line) or line.endswith(("♪", "♫"))
