"""Streams the bytes and lines of files and standard input, compressed or not."""

import io
import sys
import warnings
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from toxcls.errors import InputError, first_line

T = TypeVar("T")

MAX_LINE_LENGTH = 50_000_000
_SAMPLE_BYTES = 1 << 20
_BATCH_CHARACTERS = 4_000_000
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

    def __init__(self, name: str, encoding: str | None) -> None:
        from charset_normalizer import from_bytes
        from xopen import xopen

        self.origin = origin_of(name)
        with blaming(self.origin):
            self._raw: Any = open(sys.stdin.fileno() if name == "-" else name, "rb", closefd=name != "-")
            typed = self._raw.isatty()
            unpacked: Any = self._raw if typed else xopen(self._raw, "rb", threads=0)
            self.bytes = unpacked if typed else io.BufferedReader(unpacked, _SAMPLE_BYTES)
            sample = b"" if typed else self.bytes.peek()
        if len(sample) == _SAMPLE_BYTES:  # cut at a line's end, which in UTF-16 has a NUL after it
            end = sample.rfind(b"\n") + 1
            sample = sample[: end + (sample[end : end + 1] == b"\0")]
        if encoding is None:
            # UTF-8 with a broken byte would pass for Windows-1252, and its accented words for clean.
            candidates = ["utf_8", "utf_16", *["cp1252"] * sample.decode(errors="ignore").isascii()]
            found = from_bytes(sample, cp_isolation=candidates, preemptive_behaviour=False).best()
            encoding = found.encoding if found else "utf_8"
            if encoding == "cp1252":
                warnings.warn(
                    f"{self.origin} is not UTF-8, and is read as Windows-1252; or {ENCODING_HINT}", stacklevel=1
                )
        try:
            start = sample[:4096].decode(encoding, "ignore")
        except LookupError:
            raise InputError(f"unknown encoding {encoding!r}") from None
        # UTF-16 without its mark is valid UTF-8, with a NUL beside every space, and no word would ever match.
        if start.count("\0") >= max(start.count(" ") + start.count("\n"), 2):
            raise InputError(f"{self.origin} is full of NUL bytes, so it is not text in {encoding}; {ENCODING_HINT}")
        self.encoding, self.start = encoding, start
        # A stray CR must not shift a parallel corpus, so it ends a line only in a file that has no LF.
        self.newline = "\r" if b"\r" in sample.rstrip(b"\r\0") and b"\n" not in sample else "\n"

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


def is_valid(text: str) -> bool:
    return text.isascii() or text == text.encode(errors="replace").decode()


def batches(items: Iterable[T], size: int = 8192, length: Callable[[Any], int] = len) -> Iterator[list[T]]:
    batch, characters = [], 0
    try:
        for item in items:
            batch.append(item)
            characters += length(item)
            if len(batch) == size or characters > _BATCH_CHARACTERS:
                yield batch
                batch, characters = [], 0
    except InputError:
        if batch:
            yield batch  # the rows before a bad one are not lost
        raise
    if batch:
        yield batch
