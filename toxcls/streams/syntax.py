"""Reads a text as the program that gets it will, and says what a mask must leave whole, so that JSON stays JSON.

Every offset is into the text as it is read, in which an escape is one character.
"""

import json
import re
from collections import deque

from toxcls.streams.markdown import FREE, IN_CODE, KEPT, Markdown
from toxcls.text.words import Span

_BREAK = "\x1e"  # white space that ends a sentence; the compiled classifier also forgets what came before
_SIGNS = re.compile(r"[{\[\\\"']")
_BETWEEN_STRINGS = re.compile(r"[\s\d:+\-.aeEflnrstu]*+")  # numbers, true, false and null
_IN_STRING = re.compile(r'[^"\\\n]*+')
_HIGH = r"\\u[dD][89abAB][0-9a-fA-F]{2}"
_ESCAPE = re.compile(rf'{_HIGH}\\u[dD][c-fC-F][0-9a-fA-F]{{2}}|\\u[0-9a-fA-F]{{4}}|\\\\[nrt]|\\["\\/bfnrt]')
_UNFINISHED = re.compile(rf"(?:{_HIGH})?(?:\\(?:\\|u[0-9a-fA-F]{{0,3}})?)?")
_ESCAPES_OF_CODE = {"\\n": " ", "\\r": " ", "\\t": " ", "\\\\": "\\"}
_MAY_BE_CODE = re.compile(r'[`~"\\/(|]|[.:]\S|[A-Za-z\d]{16}|[\dA-Fa-f]{7}')
_FREE = re.compile(b"[^%s]+" % KEPT)


def is_prose(text: str) -> bool:
    """If so, it is read as it is written, and all of it may be masked."""
    return not _MAY_BE_CODE.search(text)


def may_differ(text: str) -> bool:
    """If not, the text is read as it is written."""
    has_json = '"' in text and (text[0] == '"' or "{" in text or "[" in text)
    return has_json or "\\" in text or "```" in text or "~~~" in text


class Syntax:
    def __init__(self) -> None:
        self._around = Markdown(self._mark)  # it reads JSON's strings as empty
        self._value: Markdown | None = None  # of the open string, unless that is a key
        self._brackets = list[str]()
        self._is_in_string = self._has_string = self._awaits_key = False
        self._unfinished, self._parts, self._end, self._last = "", list[str](), 0, ""
        self._respelt: deque[tuple[int, str, str]] = deque()  # the place, as written, and as read
        self._marks, self._shown = bytearray(), 0  # for each character that has not been shown

    def settle(self, is_last: bool) -> int:
        """Before this place, it is known what may be masked."""
        return min(each.settle(is_last) for each in (self._value, self._around) if each)

    def read(self, chunk: str, is_last: bool) -> str:
        """The text for the scorers. Breaks stand for the quotes of a string, so that it is judged alone."""
        text, at, before, self._parts = self._unfinished + chunk, 0, -1, []
        while before < at < len(text):
            read = self._string if self._is_in_string else self._structure if self._brackets else self._text
            before, at = at, read(text, at, is_last)
        self._unfinished = text[at:]
        return "".join(self._parts)

    def free(self, start: int, end: int) -> list[Span]:
        """The parts of a settled span that may be masked."""
        found = _FREE.finditer(self._marks[max(start - self._shown, 0) : max(end - self._shown, 0)])
        first = max(start, self._shown)
        return [(first + each.start(), first + each.end()) for each in found]

    def is_in_code(self, start: int, end: int) -> bool:
        return IN_CODE in self._marks[max(start - self._shown, 0) : max(end - self._shown, 0)]

    def written(self, shown: str) -> str:
        """The next part of the text, perhaps masked, in its own spelling and length again."""
        first, parts, done = self._shown, [], 0
        self._shown += len(shown)
        del self._marks[: len(shown)]
        while self._respelt and self._respelt[0][0] < self._shown:
            place, own, read = self._respelt.popleft()
            char = shown[place - first]
            parts += [shown[done : place - first], own if char == read else char * len(own)]
            done = place - first + 1
        return "".join(parts) + shown[done:]

    def _mark(self, start: int, end: int, mark: bytes) -> None:
        if end > (start := max(start, self._shown)):
            place = slice(start - self._shown, end - self._shown)
            self._marks[place] = KEPT * (end - start) if mark == KEPT else self._marks[place].replace(FREE, mark)

    def _pass(self, read: str, is_kept: bool = False, written: str = "") -> None:
        if written:
            self._respelt.append((self._end, written, read))
        self._parts.append(read)
        self._marks += (KEPT if is_kept else FREE) * len(read)
        self._end, self._last = self._end + len(read), read[-1]
        self._around.read(written if len(written) == 1 else " " * len(read) if self._is_in_string else read)

    def _text(self, text: str, at: int, is_last: bool) -> int:
        if not self._end and text[at] == '"':
            return self._quote(at)
        end = found.start() if (found := _SIGNS.search(text, at)) else len(text)
        if end > at:
            self._pass(text[at:end])
            return end
        if (sign := text[at]) in "{[":
            return self._structure(text, at, is_last)
        if sign != "\\":
            is_a_quote = sign == '"' or (sign == "'" and not self._last.isalnum())
            if is_a_quote and self._around.block:
                self._pass(_BREAK, True, sign)
            else:
                self._pass(sign)
            return at + 1
        if self._around.block and at + 1 == len(text) and not is_last:
            return at
        if self._around.block and (escape := text[at : at + 2]) in _ESCAPES_OF_CODE:
            self._pass(_ESCAPES_OF_CODE[escape], written=escape)
            return at + 2
        self._pass("\\")
        return at + 1

    def _structure(self, text: str, at: int, is_last: bool) -> int:
        """Any bracket may open JSON, which lasts until something comes that JSON cannot have."""
        sign, end = text[at], _BETWEEN_STRINGS.match(text, at).end()  # type: ignore[union-attr]
        if sign == '"':
            return self._quote(at)
        if end == at and sign not in "{}[],":
            self._brackets, self._has_string, self._awaits_key = [], False, False
            return self._text(text, at, is_last)
        self._pass(text[at : max(end, at + 1)], self._has_string)
        if sign in "{[":
            self._brackets.append(sign)
        elif sign in "}]":
            self._brackets.pop()
            self._has_string &= bool(self._brackets)
        if end == at:
            self._awaits_key = sign in "{," and self._brackets[-1] == "{"
        return max(end, at + 1)

    def _quote(self, at: int) -> int:
        self._pass(_BREAK, True, '"')
        if self._is_in_string:
            self._close_string()
        else:
            self._value = None if self._awaits_key else Markdown(self._mark, self._end, is_code=True)
            self._is_in_string, self._has_string, self._awaits_key = True, bool(self._brackets), False
        return at + 1

    def _close_string(self) -> None:
        if self._value:
            self._value.settle(True)
        self._value, self._is_in_string = None, False

    def _string(self, text: str, at: int, is_last: bool) -> int:
        if text[at] == '"':
            return self._quote(at)
        if text[at] == "\n":  # JSON's strings have none
            self._close_string()
            self._brackets, self._has_string = [], False
            return self._text(text, at, is_last)
        if not is_last and _UNFINISHED.fullmatch(text, at):
            return at
        escape = _ESCAPE.match(text, at)
        end = escape.end() if escape else _IN_STRING.match(text, at + 1).end()  # type: ignore[union-attr]
        read = json.loads(f'"{escape[0]}"') if escape else text[at:end]
        read = _ESCAPES_OF_CODE.get(read, read) if escape else read  # code in a string has escapes of its own
        self._pass(_BREAK if read == '"' else read, not self._value or read in '"\\', escape[0] if escape else "")
        if self._value:
            self._value.read(read)
        return end
