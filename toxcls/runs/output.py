"""Where bytes go: standard output, a pipe, or a file that is none of the inputs."""

import io
import os
import shutil
import stat
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TextIO

from toxcls.errors import InputError
from toxcls.formats.names import COMPRESSIONS
from toxcls.formats.read.text_file import origin_of
from toxcls.formats.table import Record
from toxcls.formats.write.encoder import Encoder
from toxcls.formats.write.printed import Printed
from toxcls.runs.inputs import Item
from toxcls.storage import local, naming_in_errors, replacing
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


def check_outputs(outputs: Sequence["Output"], inputs: Sequence[str]) -> None:
    places = [output.path for output in outputs if output.part or output.path is None]
    if len(set(places)) < len(places):
        raise InputError("two outputs have the same name")
    if None in places or not outputs:
        refuse_to_append(inputs)
    for path in filter(None, places):
        refuse_to_overwrite(path, inputs)
        if not path.parent.is_dir():
            raise InputError(f"cannot write {path}: there is no such folder")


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


class Output(ABC):
    """`path` is None for standard output."""

    fields: Sequence[str] = ()
    """Those of the results that each row has."""

    def __init__(self, path: Path | None, encoder: Encoder) -> None:
        self.path, self.encoder, self.rows = None if str(path) == "-" else path, encoder, 0
        self.compression = COMPRESSIONS.get(path.suffix.lower()) if path else None
        self.part: Path | None = None
        self.file: BinaryIO
        if path and path.suffix.lower() in (".xz", ".bz2"):
            raise InputError(f"cannot write {path.suffix}; use .gz or .zst")
        is_binary = encoder.is_spooled and not encoder.is_text
        if is_binary and (self.compression or (self.path is None and sys.stdout.isatty())):
            raise InputError("Parquet and xlsx are binary, and compressed already; name a plain file with --output")
        if self.path and not is_stream(self.path):
            self.path = local(self.path).resolve()
            self.part = self.path.with_name(f".{self.path.name}.part")

    def read_back(self, path: Path, size: int) -> Iterator[Record]:
        """The rows in the first bytes of an unfinished output."""
        import pyarrow

        with pyarrow.OSFile(str(path)) as file:
            packing = None if self.encoder.is_spooled or not size else self.compression
            yield from self.encoder.records(io.BufferedReader(pyarrow.input_stream(file.get_stream(0, size), packing)))

    def copy_for_marking(self, size: int, rows: int) -> None:
        """Writes again the rows that a run saved while it still stopped at bad ones."""
        with naming_in_errors(self.path), Path(str(self.part)).open("rb") as saved:
            self.file.truncate(0)
            shutil.copyfileobj(saved, self.file)
            self.file.truncate(size)
        self.rows = rows

    @abstractmethod
    def add(self, items: Sequence[Item], results: Sequence[Record]) -> None:
        """Writes what it has to of a batch. A bad row's result is empty."""

    def write(self, records: Sequence[Record]) -> None:
        if records:
            self.write_bytes(self.encoder.batch(records, not self.rows))
            self.rows += len(records)

    def write_bytes(self, data: bytes | memoryview) -> None:
        with naming_in_errors(self.path):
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
