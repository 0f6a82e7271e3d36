"""Filters plain text files as blocks of bytes, with no Python object for a line."""

import codecs
from collections.abc import Iterator

import numpy as np

from toxcls._native import line_edges
from toxcls.corpus.lines import ENCODING_HINT, MAX_LINE_LENGTH, TextFile, batches, blaming, is_valid
from toxcls.corpus.reading import Input, kind_of, open_table
from toxcls.errors import InputError
from toxcls.wordlist.scorer import WordListScorer

_BLOCK_BYTES = 1 << 20


def is_plain(source: Input) -> bool:
    kinds = {kind_of(name, source.columns, source.reading) for name in source.names}
    return kinds | {source.tables[0].kind} == {"text"} and source.reading.on_error == "stop"


def filtered_blocks(
    source: Input, scorer: WordListScorer, keep_toxic: bool, skip: int
) -> Iterator[tuple[bytes, int, int]]:
    """The kept lines of each block, and how many of its lines were clean and toxic, after the first `skip`."""
    for at, name in enumerate(source.names):
        table = open_table(name, source.columns, source.reading) if at else source.tables[0]
        if table.kind != "text":
            raise InputError(f"{table.origin} is {table.kind}, and the files before it are text; see --input-format")
        file = table.layout["file"]
        number = 0
        for block in _blocks(file):
            edges = line_edges(block, file.newline)
            count = len(edges) - 1
            edges = edges[min(skip, count) :]
            try:
                toxic = scorer._score_utf8(block, edges) >= scorer.threshold
            except UnicodeError:
                number += _valid_lines(block, file.newline) + 1
                raise InputError(f"{file.origin}, line {number}: not valid in its encoding; {ENCODING_HINT}") from None
            # Whole runs of kept lines are copied at once.
            turns = edges[np.flatnonzero(np.diff(toxic == keep_toxic, prepend=False, append=False))].tolist()
            view = memoryview(block)
            kept = b"".join([view[start:end] for start, end in zip(turns[::2], turns[1::2], strict=True)])
            yield kept, len(toxic) - int(toxic.sum()), int(toxic.sum())
            number, skip = number + count, max(skip - count, 0)


def _blocks(file: TextFile) -> Iterator[bytes]:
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
    with blaming(file.origin):
        chunk = file.bytes.read(_BLOCK_BYTES).removeprefix(codecs.BOM_UTF8)
        while chunk:
            yield chunk
            chunk = file.bytes.read(_BLOCK_BYTES)


def _valid_lines(block: bytes, newline: str) -> int:
    text = block.decode(errors="surrogateescape")
    return next(at for at, line in enumerate(text.split(newline)) if not is_valid(line))
