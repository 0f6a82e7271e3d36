"""Opens a file or standard input, compressed or not, and streams its lines. Every textual format starts here."""

import codecs
import io
import sys
import warnings
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from toxcls.errors import InputError, first_line

MAX_LINE_LENGTH = 50_000_000
_SAMPLE_BYTES, _START_BYTES = 1 << 20, 4096
ENCODING_HINT = "name the file's own with --encoding (such as utf-16-le or cp1251)"


def origin_of(name: str) -> str:
    return "standard input" if name == "-" else name


@contextmanager
def blaming(origin: str) -> Iterator[None]:
    """A file that cannot be read to its end is bad input."""
    try:
        yield
    except Exception as error:
        if not isinstance(error, OSError | EOFError | zlib.error) and type(error).__name__ not in (
            "ZstdError",
            "error",
        ):
            raise
        raise InputError(f"cannot read {origin}: {getattr(error, 'strerror', None) or first_line(error)}") from None


class TextFile:
    """An opened file, with a sample of its beginning."""

    def __init__(self, name: str, encoding: str | None, declared: Callable[[bytes], str | None] | None = None) -> None:
        """`declared` finds the encoding that the format itself names."""
        from xopen import xopen

        self.origin = origin_of(name)
        with blaming(self.origin):
            self._raw: Any = open(sys.stdin.fileno() if name == "-" else name, "rb", closefd=name != "-")
            typed = self._raw.isatty()
            unpacked: Any = self._raw if typed else xopen(self._raw, "rb", threads=0)
            self.bytes = unpacked if typed else io.BufferedReader(unpacked, _SAMPLE_BYTES)
            sample = b"" if typed else self.bytes.peek()
        encoding = encoding or (declared(sample) if declared else None)
        self.encoding = encoding or _detected_encoding(sample)
        if self.encoding == "cp1252" and not encoding:
            warnings.warn(f"{self.origin} is not UTF-8, and is read as Windows-1252; or {ENCODING_HINT}", stacklevel=1)
        try:
            self.start = sample[:_START_BYTES].decode(self.encoding, "ignore")
        except LookupError:
            raise InputError(f"{self.origin}: unknown encoding {encoding!r}; {ENCODING_HINT}") from None
        # UTF-16 without its mark is valid UTF-8, with a NUL beside every space, and no word would ever match.
        if self.start.count("\0") >= max(self.start.count(" ") + self.start.count("\n"), 2):
            problem = f"is full of NUL bytes, so it is not text in {self.encoding}"
            raise InputError(f"{self.origin} {problem}; {ENCODING_HINT}")
        # A stray CR must not shift a parallel corpus, so it ends a line only in a file that has no LF.
        self.newline = "\r" if b"\r" in sample.rstrip(b"\r\0") and b"\n" not in sample else "\n"

    def peek(self, most: int) -> bytes:
        self.bytes = io.BufferedReader(self.bytes, most)
        with blaming(self.origin):
            return self.bytes.peek()

    def read(self, most: int) -> bytes:
        """In place of `lines`."""
        with blaming(self.origin), self._raw:
            return bytes(self.bytes.read(most))

    def lines(self) -> Iterator[str]:
        """With their ends. A byte that does not decode becomes a lone surrogate, for the row to be refused."""
        file = io.TextIOWrapper(self.bytes, self.encoding, "surrogateescape", self.newline)
        number = 0
        with blaming(self.origin), self._raw, file:
            try:
                while line := file.readline(MAX_LINE_LENGTH + 1):
                    number += 1
                    if len(line) > MAX_LINE_LENGTH:
                        raise InputError(f"{self.origin}, line {number}: longer than {MAX_LINE_LENGTH:,} characters")
                    yield line.removeprefix("\ufeff") if number == 1 else line
            except UnicodeError:
                raise InputError(f"{self.origin}, after line {number}: not {self.encoding}; {ENCODING_HINT}") from None


def _detected_encoding(sample: bytes) -> str:
    from charset_normalizer import from_bytes

    if sample.startswith(
        (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
    ):  # the library would trip on a character cut in two
        return "utf_16"
    # UTF-8 with one broken byte would pass for Windows-1252, and then all its accented words for clean.
    has_utf8_letters = not sample.decode(errors="ignore").isascii()
    candidates = ["utf_8", "utf_16"] if has_utf8_letters else ["utf_8", "utf_16", "cp1252"]
    found = from_bytes(sample, cp_isolation=candidates, preemptive_behaviour=False).best()
    return found.encoding if found else "utf_8"
