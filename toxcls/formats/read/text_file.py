"""Opens a file or standard input, compressed or not, and turns its bytes into text. All textual formats start here."""

import codecs
import io
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from toxcls.errors import InputError, first_line
from toxcls.formats.names import is_compressed
from toxcls.formats.table import LeftOut
from toxcls.text.languages import find_language, short_code

MAX_LINE_LENGTH = 50_000_000
ENCODING_HINT = "name the file's own with --encoding (such as utf-16-le or cp1251)"
_SAMPLE_BYTES, _START_BYTES = 1 << 20, 4096
_BYTES_TO_BE_SURE = 100  # beyond ASCII; with fewer, the detector's other guesses may be right
_LIKELY = 1 / 20  # of the first guess's confidence
_UNPACKING_ERRORS = "ZstdError", "LZMAError", "error"  # xopen picks among several libraries, each with its own


def origin_of(name: str) -> str:
    return "standard input" if name == "-" else name


@contextmanager
def refusing_unreadable(origin: str) -> Iterator[None]:
    """A file that cannot be read to its end is bad input."""
    try:
        yield
    except Exception as error:
        if not isinstance(error, OSError | EOFError) and type(error).__name__ not in _UNPACKING_ERRORS:
            raise
        raise InputError(f"cannot read {origin}: {getattr(error, 'strerror', None) or first_line(error)}") from None


class TextFile:
    """An opened file, with a sample of its beginning. A byte order mark stays in the text, as U+FEFF."""

    def __init__(
        self,
        name: str,
        encoding: str | None,
        languages: Sequence[str] = (),
        declared: Callable[[bytes], str | None] = lambda _: None,
        data: bytes | None = None,
    ) -> None:
        """`declared` finds the encoding that the format itself names. With `data`, the file is not on disk."""
        from xopen import xopen

        self.origin = origin_of(name)
        with refusing_unreadable(self.origin):
            if data is None:
                self._raw: Any = open(sys.stdin.fileno() if name == "-" else name, "rb", closefd=name != "-")
            else:
                self._raw = io.BufferedReader(io.BytesIO(data))
            if is_compressed(name) and not self._raw.peek():
                raise EOFError("it has no bytes, so it was cut short")
            typed = self._raw.isatty()
            unpacked: Any = self._raw if typed else xopen(self._raw, "rb", threads=0)
            self.bytes = unpacked if typed else io.BufferedReader(unpacked, _SAMPLE_BYTES)
            self._sample = sample = b"" if typed else self.bytes.peek()
        encoding = encoding or declared(sample)
        self._guesses = {encoding: True} if encoding else _guessed_encodings(sample, languages)
        if not self._guesses:
            raise InputError(f"{self.origin} is not text; give --input-format, or {ENCODING_HINT}")
        self.encoding = next(iter(self._guesses))
        try:
            self.start = sample[:_START_BYTES].decode(self.encoding, "ignore").lstrip("\ufeff \t\r\n")
        except LookupError:
            raise InputError(f"{self.origin}: unknown encoding {encoding!r}; {ENCODING_HINT}") from None
        # A stray CR must not shift a parallel corpus, so it ends a line only in a file that has no LF.
        self.newline = "\r" if b"\r" in sample.rstrip(b"\r\0") and b"\n" not in sample else "\n"

    def other_readings(self) -> list[LeftOut]:
        """The lines that are different in another possible encoding."""
        found = []
        for other in list(self._guesses)[1:]:
            readings = (self._sample.decode(each, "replace").split(self.newline) for each in (other, self.encoding))
            advice = f"that is in {other}, and the file seems to be {self.encoding}; {ENCODING_HINT}"
            for number, (theirs, ours) in enumerate(zip(*readings, strict=False), 1):
                if theirs != ours:
                    unescaped = re.sub(r"\\[nrt]", " ", theirs)  # as JSON and PO have them
                    found.append(LeftOut(f"{self.origin}, line {number}", unescaped, advice, ours))
        return found

    def refuse_other_readings(self) -> None:
        """For a list of words, which cannot be scored."""
        likely = [each for each, is_likely in self._guesses.items() if is_likely]
        if likely[1:] and len({self._sample.decode(each, "replace") for each in likely}) > 1:
            raise InputError(f"{self.origin} may be in {' or '.join(likely[:3])}; save it as UTF-8")

    def peek(self, most: int) -> bytes:
        self.bytes = io.BufferedReader(self.bytes, most)
        with refusing_unreadable(self.origin):
            return self.bytes.peek()

    def text(self, most: int, what: str, advice: str = ENCODING_HINT) -> str:
        """All of it, in place of `lines`. `most` bytes is the limit for `what` it is."""
        with refusing_unreadable(self.origin), self._raw:
            data: bytes = self.bytes.read(most + 1)
        if len(data) > most:
            raise InputError(f"{self.origin} is over {most // 10**6} MB, which is the limit for {what}")
        try:
            return data.decode(self.encoding)
        except UnicodeDecodeError as error:
            line = data.count(b"\n", 0, error.start) + 1
            raise InputError(f"{self.origin}, line {line}: not valid in {self.encoding}; {advice}") from None

    def lines(self, longest: int = MAX_LINE_LENGTH) -> Iterator[str]:
        """With their ends. A byte that does not decode becomes a lone surrogate, for the row to be refused."""
        file = io.TextIOWrapper(self.bytes, self.encoding, "surrogateescape", self.newline)
        number = 0
        with refusing_unreadable(self.origin), self._raw, file:
            try:
                while line := file.readline(longest + 1):
                    number += 1
                    if len(line) > longest:
                        raise InputError(f"{self.origin}, line {number}: longer than {longest:,} characters")
                    yield line.removeprefix("\ufeff") if number == 1 else line
            except UnicodeError:
                raise InputError(f"{self.origin}, after line {number}: not {self.encoding}; {ENCODING_HINT}") from None


def _guessed_encodings(sample: bytes, languages: Sequence[str]) -> dict[str, bool]:
    """The possible ones, best first, and whether each is likely. None if it is no text."""
    # A detector takes UTF-8 with one broken byte for a code page, which would garble every row, and not fail one.
    text = codecs.utf_8_decode(sample, "replace")[0]
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    if 2 * text.count("\ufffd") + text.count("\0") <= beyond_ascii:
        return {"utf-8": True}
    import chardet

    era = chardet.EncodingEra.MODERN_WEB
    found = chardet.detect_all(
        sample, ignore_threshold=True, encoding_era=era, max_bytes=len(sample), compat_names=False
    )
    found = [each for each in found if each["encoding"]][: None if beyond_ascii < _BYTES_TO_BE_SURE else 1]
    found.sort(key=lambda each: -each["confidence"] * (2 if each["encoding"] == "cp1252" else 1))  # much the commonest
    likely = [each for each in found if each["confidence"] >= _LIKELY * found[0]["confidence"]]
    codes = [short_code(code) for code in map(find_language, languages) if code]
    likely = [each for each in likely if each["language"] in codes] or likely
    order = "le" if sample.startswith(b"\xff") else "be"  # named, so that a document is written back in its own
    names = {"ascii": "utf-8", "utf-8-sig": "utf-8", "utf-16": f"utf-16-{order}", "utf-32": f"utf-32-{order}"}
    return {names.get(name := str(each["encoding"]), name): each in likely for each in likely + found}
