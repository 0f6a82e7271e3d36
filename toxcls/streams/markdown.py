"""Follows Markdown's code as it arrives. What it finds does not depend on the chunks."""

import re
from collections.abc import Callable, Iterable

from toxcls.lazy import lazy_pattern
from toxcls.text.code import GAPS, LANGUAGES, SETTINGS, CodeLines, kept_in_prose
from toxcls.text.words import Span

FREE, KEPT, IN_CODE = b"\0", b"\1", b"\2"  # the last is free too, as a comment or a string
_LONGEST_INLINE = 500  # characters; a backtick that is not closed within so many is only a sign
_GAP, _TO_LAST_GAP = lazy_pattern(f"[{GAPS}]"), lazy_pattern(f".*[{GAPS}]", re.DOTALL)
_OPENER, _LINE_END, _ANY = re.compile("`++|~{3,}+"), re.compile("\n"), re.compile(".", re.DOTALL)


class Markdown:
    """It calls `mark` with each span that is not plain text. With `is_code`, the text is as in a fence with no name."""

    def __init__(self, mark: Callable[[int, int, bytes], None], start: int = 0, is_code: bool = False) -> None:
        self.block = CodeLines("") if is_code else None
        self._mark, self._fence, self._settled = mark, "", start
        self._chunks, self._new = list[str](), list[str]()
        self._awaited = _LINE_END if is_code else _GAP

    def read(self, chunk: str) -> None:
        """Only a line's end opens or closes a block, and the rest can wait until something is to be masked."""
        self._new.append(chunk)
        if "\n" in chunk:
            self.settle()

    def settle(self, is_last: bool = False) -> int:
        """No later span starts before this place."""
        chunk, self._new = "".join(self._new), []
        self._chunks += [chunk] if chunk else []
        if not (is_last or self._awaited.search(chunk)):
            return self._settled
        text, at, before = "".join(self._chunks), 0, -1
        while before < at < len(text):
            before, self._awaited = at, _GAP
            at = self._line(self.block, text, at, is_last) if self.block else self._prose(text, at, is_last)
        self._awaited = _LINE_END if self.block else self._awaited
        self._chunks, self._settled = [text[at:]], self._settled + at
        return self._settled

    def _kept(self, spans: Iterable[Span], offset: int, mark: bytes = KEPT) -> None:
        for start, end in spans:
            self._mark(self._settled + offset + start, self._settled + offset + end, mark)

    def _line(self, block: CodeLines, text: str, at: int, is_last: bool) -> int:
        end = text.find("\n", at) + 1 or (len(text) if is_last else at)
        line = text[at:end]
        if self._fence and (bare := line.lstrip()).startswith(f"{self._fence} ") and bare[len(self._fence) :].strip():
            end, self.block = end - len(bare) + len(self._fence), None  # and prose goes on in the same line
            self._kept([(at, end)], 0)
            return end
        if self._fence and (code := line.rstrip()).endswith(self._fence):
            line, self.block = code.rstrip(self._fence[0]), None
            self._kept([(at + len(line), end)], 0)
        kept = list(block.kept(line)) if line else []
        is_a_name = not self._fence and line.isascii() and " " not in line  # as many of JSON's strings are
        self._kept([(at, at + len(line))] if block.is_code or is_a_name else (), 0, IN_CODE)
        self._kept(kept, at)
        return end

    def _prose(self, text: str, at: int, is_last: bool) -> int:
        """Reads up to the next code, or else that code, and gives how far it came."""
        opener = _OPENER.search(text, at)
        if not opener or opener.start() > at:
            gap = None if opener or is_last else _TO_LAST_GAP.match(text, at)
            end = opener.start() if opener else len(text) if is_last else gap.end() if gap else at
            self._kept(kept_in_prose(text[at:end]), at)
            return end
        marker, first = opener[0], opener.end()
        line, newline, _ = text[first : first + _LONGEST_INLINE].partition("\n")
        if marker[0] == "`" and (size := line.find(marker)) >= 0:
            end = first + size + len(marker)
            self._kept([(at, first), (first + size, end)], 0)
            self._kept(CodeLines("sh").kept(line[:size]), first)
            return end
        if not (newline or is_last or len(line) == _LONGEST_INLINE):
            self._awaited = _ANY
            return at
        if newline and len(marker) >= 3:
            name = "".join(line.split()[:1])
            is_known = name.lower() in LANGUAGES | SETTINGS
            self.block, self._fence = CodeLines(name.lower()), marker
            first += line.index(name) + len(name) if is_known else 0
            self._kept([(at, first)], 0)
        return first
