"""What an output format is: a way to turn batches of rows into bytes."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from io import BufferedReader
from pathlib import Path
from typing import Any, BinaryIO

from toxcls.errors import InputError, is_valid_unicode
from toxcls.formats.table import Record

_SURROGATE = re.compile("[\ud800-\udfff]")


class Encoder(ABC):
    """A file is `opening`, any number of `batch`, and `closing`; so it can be cut after a batch, and go on."""

    is_spooled = False
    """Whether those bytes are only a spool, which `finish` turns into the real format."""
    is_text = False
    """Of a spooled format: whether `finish` packs it as `Output.packed` does."""

    def opening(self) -> bytes:
        return b""

    @abstractmethod
    def batch(self, records: Sequence[Record], is_first: bool) -> bytes: ...

    def closing(self) -> bytes:
        return b""

    def records(self, file: BufferedReader) -> Iterator[Record]:
        """Reads back the rows of an unfinished file. It may lack the last columns."""
        return ({"line": line} for line in file)

    def finish(self, spool: Path, file: BinaryIO) -> None:
        raise NotImplementedError("only a spooled format needs finishing")


def well_formed(value: Any) -> Any:
    """Only JSON can hold half an emoji. Elsewhere it is U+FFFD, which keeps the matches' offsets right."""
    if isinstance(value, str):
        return value if is_valid_unicode(value) else _SURROGATE.sub("\ufffd", value)
    if isinstance(value, dict):
        return {well_formed(key): well_formed(each) for key, each in value.items()}
    return list(map(well_formed, value)) if isinstance(value, list) else value


def require_columns(records: Sequence[Record], names: Sequence[str]) -> None:
    if extra := {key for record in records for key in record} - set(names):
        raise InputError(
            f"the column {min(extra)!r} is not in the input's first rows; write JSON Lines, which has room"
        )
