"""Where bytes go: standard output, a pipe, or a file that is none of the inputs."""

import os
import stat
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TextIO

from toxcls.corpus.formats import COMPRESSIONS
from toxcls.corpus.read.text_file import origin_of
from toxcls.corpus.table import Record
from toxcls.corpus.write.atomic import replacing
from toxcls.corpus.write.encoder import Encoder
from toxcls.corpus.write.printed import Printed
from toxcls.errors import InputError
from toxcls.text.display import printable


def is_stream(path: Path) -> bool:
    """A device or a pipe."""
    return path.exists() and not path.is_file() and not path.is_dir()


def _status(name: str) -> os.stat_result | None:
    return os.fstat(sys.stdin.fileno()) if name == "-" else Path(name).stat() if Path(name).exists() else None


def refuse_to_append(inputs: Iterable[str]) -> None:
    """After `a.txt >> a.txt` the run would read its own rows, until the disk is full."""
    try:
        own = os.fstat(sys.stdout.fileno())
    except (OSError, ValueError, AttributeError):  # a notebook's is no file
        return
    for name in inputs if stat.S_ISREG(own.st_mode) else ():
        if (status := _status(name)) and os.path.samestat(status, own):
            raise InputError(f"the output goes to {origin_of(name)}, which is also an input; choose another file")


def refuse_to_overwrite(path: Path, inputs: Iterable[str]) -> None:
    if path.is_dir():
        raise InputError(f"the output {path} is a folder")
    for name in inputs:
        if path.is_file() and Path(name).is_dir() and path.parent.samefile(name):
            raise InputError(f"the output {path} is in a folder of lists that is read; choose another name")
        if path.is_file() and (status := _status(name)) and os.path.samestat(status, path.stat()):
            raise InputError(f"the output {path} is also an input; choose another name")


@contextmanager
def open_output(path: Path | None, inputs: Iterable[str] = ()) -> Iterator[TextIO]:
    if path is None or str(path) == "-":
        refuse_to_append(inputs)
        sys.stdout.reconfigure(encoding="utf-8", newline="")  # type: ignore[union-attr]
        yield sys.stdout
        sys.stdout.flush()
    elif is_stream(path):
        with path.open("w", encoding="utf-8", newline="") as file:
            yield file
    else:
        refuse_to_overwrite(path, inputs)
        with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
            yield file


class Output:
    """`path` is None for standard output."""

    names_lists = True
    """False in a run that the first release began, whose matches had no `list`."""

    def __init__(self, path: Path | None, encoder: Encoder) -> None:
        self.path, self.encoder, self.has_rows = None if str(path) == "-" else path, encoder, False
        self.compression = COMPRESSIONS.get(path.suffix.lower()) if path else None
        self.part: Path | None = None
        self.file: BinaryIO
        if path and path.suffix.lower() in (".xz", ".bz2"):
            raise InputError(f"cannot write {path.suffix}; use .gz or .zst")
        if (
            encoder.is_spooled
            and not encoder.is_text
            and (self.compression or (self.path is None and sys.stdout.isatty()))
        ):
            raise InputError("Parquet and xlsx are binary, and compressed already; name a plain file with --output")
        if self.path and not is_stream(self.path):
            self.path = self.path.resolve()
            self.part = self.path.with_name(f".{self.path.name}.part")

    def leave_out(self, fields: Collection[str]) -> None:
        """Gives no such results, if it has them."""

    def add_error_column(self) -> None:
        """To the rows that a run wrote while it still stopped at bad ones, if they are rows of results."""

    def write(self, records: Sequence[Record]) -> None:
        if records:
            self.write_bytes(self.encoder.batch(records, not self.has_rows))
            self.has_rows = True

    def write_bytes(self, data: bytes | memoryview) -> None:
        self.file.write(data if self.encoder.is_spooled else self.packed(data, self.file))
        self.file.flush()

    def packed(self, data: bytes | memoryview, file: BinaryIO) -> bytes | memoryview:
        """Compressed, or safe for a terminal."""
        if self.compression:  # each batch is a member of its own, so that the file can be cut between two
            import pyarrow

            data = pyarrow.Codec(self.compression, 3).compress(data, asbytes=True)
        elif self.part is None and file.isatty() and not isinstance(self.encoder, Printed):
            lines = bytes(data).decode(errors="replace").split("\n")
            data = "\n".join(printable(line.removesuffix("\r")) for line in lines).encode()
        return data
