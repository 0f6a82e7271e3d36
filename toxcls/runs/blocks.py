"""Plain text as blocks of bytes, with no Python object for a line."""

import codecs
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from toxcls._native import line_edges
from toxcls.errors import InputError, is_valid_unicode
from toxcls.formats.read.formats import kind_of
from toxcls.formats.read.text_file import ENCODING_HINT, MAX_LINE_LENGTH, TextFile, refusing_unreadable
from toxcls.formats.table import BadRowError
from toxcls.runs.inputs import Input
from toxcls.text.batches import batches

_BLOCK_BYTES = 1 << 20


def is_plain_text(source: Input) -> bool:
    kinds = {kind_of(name, source.columns, source.reading) for name in source.names}
    return kinds | {source.tables[0].kind} == {"text"} and source.reading.on_error == "stop"


class Block(NamedTuple):
    """Line i is data[edges[i] : edges[i + 1]], with its end."""

    file: TextFile
    lines_before: int
    data: bytes
    edges: NDArray[np.int64]

    def selected(self, wanted: NDArray[np.bool_]) -> bytes:
        """Whole runs of wanted lines are copied at once."""
        turns = self.edges[np.flatnonzero(np.diff(wanted, prepend=False, append=False))].tolist()
        view = memoryview(self.data)
        return b"".join([view[start:end] for start, end in zip(turns[::2], turns[1::2], strict=True)])

    def line(self, at: int) -> str:
        return self.data[self.edges[at] : self.edges[at + 1]].decode().rstrip("\r\n")

    def valid_start(self) -> "Block":
        """The lines before the first that is not UTF-8."""
        try:
            self.data.decode()
        except UnicodeDecodeError as error:
            return self._replace(edges=self.edges[self.edges <= error.start])
        return self

    def encoding_error(self) -> InputError:
        """For a block that turned out not to be UTF-8."""
        lines = self.data.decode(errors="surrogateescape").split(self.file.newline)
        number = next(at for at, line in enumerate(lines, self.lines_before + 1) if not is_valid_unicode(line))
        return BadRowError(f"{self.file.origin}, line {number}: not valid in its encoding; {ENCODING_HINT}")


def read_blocks(source: Input, skip: int) -> Iterator[Block]:
    """All lines after the first `skip`."""
    for at, name in enumerate(source.names):
        table = source.later_table(name) if at else source.tables[0]
        if table.kind != "text":
            raise InputError(f"{table.origin} is {table.kind}, and the files before it are text; see --input-format")
        file, lines_before = table.layout["file"], 0
        for data in _whole_lines(file):
            edges = line_edges(data, file.newline)
            count = len(edges) - 1
            yield Block(file, lines_before, data, edges[min(skip, count) :])
            lines_before, skip = lines_before + count, max(skip - count, 0)


def _whole_lines(file: TextFile) -> Iterator[bytes]:
    """Whole lines in UTF-8, each with its end."""
    newline, size = file.newline.encode(), 0
    pending: list[bytes] = []
    for chunk in _chunks(file):
        end = chunk.rfind(newline) + 1
        if end:
            yield b"".join([*pending, memoryview(chunk)[:end]])
            pending, size = [], 0
        pending.append(chunk[end:])
        if (size := size + len(chunk) - end) > MAX_LINE_LENGTH:
            raise InputError(f"{file.origin} has a line longer than {MAX_LINE_LENGTH:,} bytes")
    if size:
        yield b"".join([*pending, newline])


def _chunks(file: TextFile) -> Iterator[bytes]:
    if codecs.lookup(file.encoding).name != "utf-8":
        yield from ("".join(batch).encode(errors="surrogatepass") for batch in batches(file.lines()))
        return
    with refusing_unreadable(file.origin):
        chunk = file.bytes.read(_BLOCK_BYTES).removeprefix(codecs.BOM_UTF8)
        while chunk:
            yield chunk
            chunk = file.bytes.read(_BLOCK_BYTES)
