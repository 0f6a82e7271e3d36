"""Plain text as blocks of bytes, with no Python object for a line."""

import codecs
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from toxcls._native import line_edges
from toxcls.errors import InputError
from toxcls.formats.read.formats import kind_of
from toxcls.formats.read.text_file import MAX_LINE_LENGTH, TextFile, refusing_unreadable
from toxcls.formats.table import BadRowError
from toxcls.runs.inputs import Input
from toxcls.text.batches import batches

_BLOCK_BYTES = (1 << 20) + 64  # more than a TextFile's buffer, which is then passed by


def is_plain_text(source: Input) -> bool:
    kinds = {kind_of(name, source.columns, source.reading) for name in source.names}
    return kinds | {source.tables[0].kind} == {"text"} and source.reading.on_error == "stop"


class Block(NamedTuple):
    """Line i is data[edges[i] : edges[i + 1]], with its end."""

    file: TextFile
    lines_before: int
    data: memoryview
    edges: NDArray[np.int64]

    def selected(self, wanted: NDArray[np.bool_]) -> memoryview:
        """It spoils the block: whole runs of wanted lines are moved to its start, while they are in the cache."""
        turns = self.edges[np.flatnonzero(np.diff(wanted, prepend=False, append=False))].tolist()
        data, size = self.data, 0
        for start, end in zip(turns[::2], turns[1::2], strict=True):
            data[size : (size := size + end - start)] = data[start:end]
        return data[:size]

    def line(self, at: int) -> str:
        return str(self.data[self.edges[at] : self.edges[at + 1]], "utf-8").rstrip("\r\n")

    def valid_start(self) -> "Block":
        """The lines before the first that is not UTF-8."""
        try:
            str(self.data[self.edges[0] :], "utf-8")
        except UnicodeDecodeError as error:
            return self._replace(edges=self.edges[self.edges <= self.edges[0] + error.start])
        return self

    def error(self, at: int, why: object) -> BadRowError:
        return BadRowError(f"{self.file.origin}, line {self.lines_before + at + 1}: {why}")


def read_blocks(source: Input, skip: int) -> Iterator[Block]:
    """All lines after the first `skip`."""
    for at, name in enumerate(source.names):
        table = source.later_table(name) if at else source.tables[0]
        if table.kind != "text":
            raise InputError(f"{table.origin} is {table.kind}, and the files before it are text; see --input-format")
        file, lines_before = table.layout["file"], 0
        for data, edges in _whole_lines(file):
            count = len(edges) - 1
            yield Block(file, lines_before + min(skip, count), data, edges[min(skip, count) :])
            lines_before, skip = lines_before + count, max(skip - count, 0)


def _whole_lines(file: TextFile) -> Iterator[tuple[memoryview, NDArray[np.int64]]]:
    """UTF-8, and the edges of the whole lines in it."""
    newline = file.newline.encode()
    if codecs.lookup(file.encoding).name != "utf-8":
        for batch in batches(file.lines()):
            data = memoryview(bytearray("".join(batch), "utf-8", "surrogatepass").removesuffix(newline) + newline)
            yield data, line_edges(data, file.newline)
        return
    with refusing_unreadable(file.origin):
        rest = file.bytes.read(len(codecs.BOM_UTF8)).removeprefix(codecs.BOM_UTF8)
        while True:
            # It is read in place, after what the last one left. A long line doubles it, and so is copied few times.
            data = np.empty(_BLOCK_BYTES + 2 * len(rest), np.uint8).data
            data[: len(rest)] = rest
            size = len(rest) + file.bytes.readinto1(data[len(rest) :])
            if is_last := size == len(rest):
                data[size], size = newline[0], size + (rest[-1:] not in (b"", newline))
            edges = line_edges(data[:size], file.newline)
            if (edges[1] - 1 if len(edges) > 1 else size) > MAX_LINE_LENGTH:
                raise InputError(f"{file.origin} has a line longer than {MAX_LINE_LENGTH:,} bytes")
            if len(edges) > 1:
                yield data[: edges[-1]], edges
            if is_last:
                return
            rest = bytes(data[edges[-1] : size])
