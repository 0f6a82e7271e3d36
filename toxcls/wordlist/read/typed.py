"""Lists that are typed: an entry on each line, with any bullets, quotes, commas and comments around it."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from toxcls._native import is_blank
from toxcls.lazy import lazy_pattern
from toxcls.wordlist.read.builder import ListBuilder
from toxcls.wordlist.read.headings import ENTRY, is_kind_of_abuse, key_of
from toxcls.wordlist.read.severities import RatedEntry, add_rated, is_rating, is_severity
from toxcls.wordlist.read.suspects import syntax_in

_COMMAS = ",;，；、،"
_QUOTES = "\"\"", "''", "``", "“”", "‘’", "„“", "«»", "「」"  # fmt: skip
_QUOTED = "|".join(f"{left}[^{right}]{{0,1000}}{right}" for left, right in map(tuple, _QUOTES))
_ITEM = lazy_pattern(rf"\s*+({_QUOTED}|[^{_COMMAS}]*+)\s*+(?:[{_COMMAS}]|$)")
_COMMA = re.compile(f"[{_COMMAS}]")
_BULLET = re.compile(r"\ufeff?(?:(?:[-*+·–—]|\d{1,6}[.)])\s+(?:\[[ xX]\]\s+)?|[•‣◦▪●\uf0b7]\s*)(?=\S)")
_COMMENT = re.compile(r"\ufeff?(?:#+|//)(?: |$)|[-=]{3,}$|```\w*$")  # a hashtag has no space, and is an entry
_LAST_COMMENT = re.compile(r"\s(?:#|//)(?:\s|$)")
_LAST_WEIGHT = re.compile(r"(?:\s|[:=])\(?(0?\.\d+|1\.0+|\d{1,3}%)\)?(?:\s+([^\W\d]+))?$")
_LAST_WORD = re.compile(r"([:=]\s*|\s\(|\s)([\w.]{1,20})\)?$")
_PLAIN = re.compile(r"[^\W\d]+(?: [^\W\d]+)*")
_WORDS_OF_A_PHRASE, _TITLE_LINES = 4, 3


class Line(NamedTuple):
    place: str
    text: str


def without_comment(line: str, is_table: bool) -> str:
    """In a table, only a whole line is a comment."""
    if not (bare := line.strip()) or _COMMENT.match(bare):
        return ""
    marks = _LAST_COMMENT.finditer(line[:2000]) if not is_table and ("#" in line or "//" in line) else ()
    return next((line[: mark.start()] for mark in marks if line.count('"', 0, mark.start()) % 2 == 0), line)


def unquoted(text: str) -> str:
    is_quoted = len(text) > 1 and text[0] + text[-1] in _QUOTES and (text[-1] == "'" or text[-1] not in text[1:-1])
    return text[1:-1].strip() if is_quoted else text


def read_typed(builder: ListBuilder, texts: Sequence[str], is_csv: bool) -> None:
    """A comma may be part of a phrase, so commas part entries only where half of the lines have one."""
    lines = [Line(f"line {at}", text.strip()) for at, text in enumerate(texts, 1) if text]
    lines = _below_heading(builder, lines, is_csv)
    splits = is_csv or 2 * sum(_COMMA.search(line.text) is not None for line in lines) >= len(lines)
    _check_last_words(builder, lines)
    for at, line in enumerate(lines):
        if _PLAIN.fullmatch(line.text) and not is_blank(line.text):
            builder.add(line.place, line.text)
        elif not (line.text.endswith(":") and at + 1 < len(lines) and _is_under(lines[at + 1].text, line.text)):
            add_rated(builder, list(_entries(builder, line, splits)), "")
    is_one_phrase = len(lines) == 1 and [each.text for each in builder.entries] == [lines[0].text]
    if is_one_phrase and lines[0].text.count(" ") >= _WORDS_OF_A_PHRASE and not builder.is_allow_list:
        builder.doubt(lines[0].place, "put each entry on a line of its own, or this phrase in quotes")


def _below_heading(builder: ListBuilder, lines: list[Line], is_csv: bool) -> list[Line]:
    """Files that were joined repeat theirs."""
    headings = ENTRY if is_csv else () if builder.is_allow_list or builder.is_trusted else ENTRY[:3]
    for at, line in enumerate(lines[: _TITLE_LINES + 1 if is_csv else 1]):
        if key_of(line.text) in headings and line.text.replace(" ", "").replace("_", "").isalpha():
            if not at:
                return [each for each in lines if each.text.lower().lstrip("\ufeff") != line.text.lower()]
            builder.doubt(line.place, f"{line.text!r} may be a heading or an entry; put it first, or in quotes")
    return lines


def _is_under(item: str, heading: str) -> bool:
    return bool(_BULLET.match(item)) and not _BULLET.match(heading)


def _entries(builder: ListBuilder, line: Line, splits: bool) -> Iterator[RatedEntry]:
    text = line.text[bullet.end() :] if (bullet := _BULLET.match(line.text)) else line.text
    items = [item.strip() for item in _ITEM.findall(text.removeprefix("\ufeff"))]
    if not any(unquoted(item) != item for item in items):
        commas = text.count(",") + text.count(";")
        if commas > 1 and not splits:
            raise builder.fault(line.place, "put each entry on a line of its own, and a phrase with commas in quotes")
        is_phrase = builder.is_allow_list and commas < 2 and all(items[:2]) and len(items) > 2
        items = items if splits and not is_phrase else [text]
    for item in items:
        rated = _rated(line.place, item, builder.is_allow_list)
        is_quoted = rated.text != item[: len(rated.text)]
        if not (is_quoted or builder.is_allow_list) and (syntax := syntax_in(rated.text)):
            builder.doubt(line.place, f"the entry {rated.text[:60]!r} {syntax}; put it in quotes if it is meant so")
        if not is_blank(rated.text):
            yield rated._replace(is_quoted=is_quoted)


def _rated(place: str, item: str, is_allow_list: bool) -> RatedEntry:
    """`frak 0.9`, `frak: high` and `frak (mild)`; but a number or a word after a mere space is part of the phrase."""
    if not is_allow_list and len(item) < 2000:
        if (last := _LAST_WEIGHT.search(item)) and (text := item[: last.start()].rstrip(" :=")):
            return RatedEntry(place, unquoted(text), last[1], last[2] or "")
        if (last := _LAST_WORD.search(item)) and last[1].strip() and is_severity(last[2]) and last.start():
            return RatedEntry(place, unquoted(item[: last.start()].rstrip()), last[2])
    return RatedEntry(place, unquoted(item))


def _check_last_words(builder: ListBuilder, lines: Sequence[Line]) -> None:
    """`frak 3` and `frak insult` may be phrases, but hardly on most lines."""
    suspects = []
    for at, line in enumerate(() if builder.is_allow_list else lines):
        *before, last = line.text.rsplit(None, 1)
        if before and (is_rating(last) or is_kind_of_abuse(last)) and _is_phrase(line.text, before[0]):
            suspects.append(line)
        elif at - len(suspects) >= len(lines) / 2:
            return
    if suspects and 2 * len(suspects) >= len(lines):
        advice = "put a tab between columns, or quotes around a phrase"
        problem = f"{suspects[0].text[:40]!r} may be a phrase, or two columns; {advice}"
        builder.doubt(suspects[0].place, problem)


def _is_phrase(line: str, start: str) -> bool:
    has_words = any(map(str.isalpha, start))  # and not just a bullet
    return has_words and not _COMMA.search(start) and not _rated("", line, False).rating
