"""The cues of SRT and WebVTT, with the places of their lines. pysubs2 reads the times."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from toxcls.documents.document import Document
from toxcls.documents.escapes import REFERENCES, Escapes
from toxcls.documents.inline import trimmed
from toxcls.documents.pieces import Piece, Role, text_pieces

_LINE = re.compile(r"(?<![^\r\n])(?!(?<=\r)\n)[^\r\n]*")
_TIMING = re.compile(r"\s*-?\d[\d:.,\s]*-+ ?>")
_READING = r"<rt\b[^<>]*+>(?:(?!</?(?:rt|ruby)\b).)*+(?:</rt>)?"  # of ruby; it is no part of the sentence
_STYLE = r"\{\\[^{}]*+\}"
_MARKUP = re.compile(rf"{_READING}|<(/?)([A-Za-z]++)(?:[ \t.][^<>]*+)?/?>|<[\d:.]++>|{_STYLE}|\\[Nh]")
_SRT_TAGS = "b", "i", "u", "s", "font", "br"
_LEAD = re.compile(r"[-–—]\s*+(?=[^\d\s-])|[-–—]\s++|>>\s*+|&gt;&gt;\s*+")
_OTHER_BLOCK = re.compile(r"(NOTE|STYLE|REGION)(\s|$)")
SYNTAX = re.compile(
    rf"""(?<![^\r\n])(?: WEBVTT | NOTE\b | [ \t]*+(?:\r\n?+|\n) | (?:STYLE|REGION)[ \t]*+(?:(?:\r\n?+|\n)[^\r\n]++)++ )
    | -->[ \t\d:.,]*+(?:[A-Za-z]++\d?:\S++[ \t]*+)*+[\r\n]*+ | (?<![^\r\n])[ \t\d:.,]++(?=-->|[\r\n])
    | <(?i:font|lang)\b[^<>]*+> | </?[A-Za-z]++(?:\.[^\s<>]*+)?(?=[\s/>]) | > | {_STYLE} | \\[Nh]""",
    re.VERBOSE,
)
"""What is no text, among all that stands outside the sentences."""


class Line(NamedTuple):
    """`pieces` leave out the markup around the text, and the dash or tag by which it names a new speaker."""

    cue: "Cue"
    pieces: list[Piece]
    speaker: str

    @property
    def plain(self) -> str:
        return "".join(piece.shown for piece in self.pieces)


class Cue(NamedTuple):
    at: int
    name: str
    start: int  # in milliseconds
    end: int


def read_cues(document: Document, is_webvtt: bool) -> tuple[list[Cue], list[Line]]:
    rows = list(_LINE.finditer(document.content))
    timings = [at for at, row in enumerate(rows) if _TIMING.match(row[0]) and re.search(r"\d:\d", row[0])]
    if not timings and document.content.strip() and not (is_webvtt and rows[0][0].startswith("WEBVTT")):
        raise document.error(0, "there is no cue, so these are not subtitles")
    names = [_name_before(rows, at, is_webvtt) for at in timings]
    ends = [*(at if name is None else name for at, name in zip(timings, names, strict=True)), len(rows)][1:]
    cues, lines = list[Cue](), list[Line]()
    for timing, name, end in zip(timings, names, ends, strict=True):
        label = str(len(cues) + 1) if name is None else rows[name][0].strip()[:60]
        cues.append(cue := Cue(len(cues), label, *_times(document, rows[timing])))
        is_other = False
        for at in range(timing + 1, end):
            if is_webvtt and not rows[at - 1][0].strip():
                is_other = bool(_OTHER_BLOCK.match(rows[at][0]))
            if not is_other and (line := _line(cue, rows[at], is_webvtt)).plain.strip():
                is_same_speaker = not line.speaker and lines and lines[-1].cue == cue
                lines.append(line._replace(speaker=lines[-1].speaker) if is_same_speaker else line)
    return cues, lines


def _name_before(rows: list[re.Match[str]], timing: int, is_webvtt: bool) -> int | None:
    at = next((at for at in range(timing - 1, max(timing - 3, -1), -1) if rows[at][0].strip()), None)
    if at is None:
        return None
    stands_alone = not at or not rows[at - 1][0].strip()
    if rows[at][0].strip(" \t\ufeff").isdecimal():
        return at if stands_alone or at == timing - 1 else None
    return at if is_webvtt and stands_alone and 0 < at == timing - 1 else None


def _times(document: Document, row: re.Match[str]) -> tuple[int, int]:
    from pysubs2.formats.subrip import SubripFormat
    from pysubs2.formats.webvtt import WebVTTFormat

    for form in (SubripFormat, WebVTTFormat):
        if len(stamps := form.TIMESTAMP.findall(row[0][:200])) == 2:
            return form.timestamp_to_ms(stamps[0]), form.timestamp_to_ms(stamps[1])
    raise document.error(row.start(), "the times of a cue are written as in 00:01:02,500 --> 00:01:04,000")


def _line(cue: Cue, row: re.Match[str], is_webvtt: bool) -> Line:
    content, escapes = row.string, REFERENCES if is_webvtt else None
    pieces = list(_pieces(row, is_webvtt, escapes))
    voice = next((content[each.start : each.end] for each in pieces if each.name == "v"), "")
    for at, piece in enumerate(pieces):
        if piece.shown.strip():
            if lead := _LEAD.match(content, piece.start, row.end()):
                pieces[at : at + 1] = text_pieces(content, min(lead.end(), piece.end), piece.end, escapes)
                voice = f"{voice}-{row.start()}"
            break
    inner = trimmed(pieces)  # which also takes the partner from a tag that is closed on another line
    return Line(cue, [each for each in pieces if inner and inner[0].start <= each.start < inner[-1].end], voice)


def _pieces(row: re.Match[str], is_webvtt: bool, escapes: Escapes | None) -> Iterator[Piece]:
    done = row.start()
    for tag in _MARKUP.finditer(row.string, *row.span()):
        name = (tag[2] or "").lower()
        is_closed = tag[1] or f"</{tag[2]}>" in row.string[tag.end() : tag.end() + 500]
        if name and not is_webvtt and name not in _SRT_TAGS and not is_closed:
            continue  # SRT has no escapes, so this is text in angle brackets
        yield from text_pieces(row.string, done, tag.start(), escapes)
        if name == "br" or tag[0].startswith("\\"):
            yield Piece(Role.VERBATIM, *tag.span(), " ")
        elif name:
            yield Piece(Role.CLOSE if tag[1] else Role.OPEN, *tag.span(), "", name)
        else:
            yield Piece(Role.VERBATIM, *tag.span(), "", "time" if tag[0][1] in "0123456789:." else "")
        done = tag.end()
    yield from text_pieces(row.string, done, row.end(), escapes)
