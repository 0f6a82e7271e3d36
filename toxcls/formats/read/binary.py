"""What Parquet and xlsx share: both are packed, and are read from their ends, so never from a pipe."""

from collections.abc import Iterator
from contextlib import contextmanager

from toxcls.errors import InputError, first_line

MAX_UNPACKED_BYTES = 2 << 30  # of a workbook, or of one of Parquet's row groups


@contextmanager
def reading_as(kind: str, name: str) -> Iterator[None]:
    """Both libraries let their parsers' own exceptions through."""
    if name == "-":
        raise InputError(f"{kind} cannot be read from standard input; name the file")
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        raise InputError(f"cannot read {name} as {kind}: {first_line(error)}") from None


def check_unpacked_size(name: str, size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InputError(f"{name} unpacks to more than {MAX_UNPACKED_BYTES >> 30} GB in one piece, which is the limit")
