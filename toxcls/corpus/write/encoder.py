"""What an output format is: a way to turn batches of rows into bytes."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

from toxcls.corpus.table import Record
from toxcls.errors import InputError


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

    def records(self, file: BinaryIO, names: Sequence[str]) -> Iterator[Record]:
        """Reads back the rows of results in an unfinished file, which has these columns."""
        raise NotImplementedError("only a format for rows of results is read back")

    def finish(self, spool: Path, file: BinaryIO) -> None:
        raise NotImplementedError("only a spooled format needs finishing")


def require_columns(records: Sequence[Record], names: Sequence[str]) -> None:
    if extra := {key for record in records for key in record} - set(names):
        raise InputError(
            f"the column {min(extra)!r} is not in the input's first rows; write JSON Lines, which has room"
        )
