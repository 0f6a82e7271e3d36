"""Streams the lines of text files and standard input."""

import sys
from collections.abc import Iterable, Iterator

from toxcls.errors import InputError

MAX_LINE_LENGTH = 100_000_000
_BATCH_CHARACTERS = 4_000_000


def read_lines(name: str, encoding: str = "utf-8") -> Iterator[str]:
    """Lines with their ends, from a file or `-`. U+2028 and form feeds do not end a line."""
    origin = "standard input" if name == "-" else name
    try:
        file = open(sys.stdin.fileno() if name == "-" else name, encoding=encoding, newline="", closefd=name != "-")
    except OSError as error:
        raise InputError(f"cannot read {origin}: {error.strerror}") from None
    except LookupError:
        raise InputError(f"unknown encoding {encoding!r}") from None
    hint = "name the file's own with --encoding (such as utf-16 or cp1252)"
    number = 0
    with file:
        try:
            while line := file.readline(MAX_LINE_LENGTH + 1):
                number += 1
                if len(line) > MAX_LINE_LENGTH:
                    raise InputError(f"{origin}, line {number}: longer than {MAX_LINE_LENGTH:,} characters")
                # UTF-16 without its mark is valid UTF-8, in which no word would ever match.
                if number == 1 and line.count("\0") * 3 > len(line):
                    raise InputError(f"{origin} is full of NUL bytes, so the encoding is not {encoding}; {hint}")
                yield line.removeprefix("\ufeff") if number == 1 else line
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):
                number += error.object[: error.start].count(b"\n")
            raise InputError(f"{origin}, line {number + 1}: the encoding is not {encoding}; {hint}") from None


def batches(texts: Iterable[str], size: int = 8192) -> Iterator[list[str]]:
    batch, characters = [], 0
    try:
        for text in texts:
            batch.append(text)
            characters += len(text)
            if len(batch) == size or characters > _BATCH_CHARACTERS:
                yield batch
                batch, characters = [], 0
    except InputError:
        if batch:
            yield batch  # the rows before a bad one are not lost
        raise
    if batch:
        yield batch
