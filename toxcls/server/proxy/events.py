"""Server-sent events, from bytes that may be cut anywhere."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from typing import NamedTuple

from toxcls.server.errors import ApiError

LARGEST_REPLY = 64_000_000  # bytes of one event, or of a reply that is not streamed
_ONE_EVENT = re.compile(rb"data: (\{[^\r\n]*+)\n\n")


class Event(NamedTuple):
    head: list[bytes]  # its other lines
    data: bytes | None
    whole: bytes  # as it came


class Events:
    def __init__(self) -> None:
        self._unfinished, self._whole = bytearray(), bytearray()
        self._head: list[bytes] = []
        self._data: list[bytes] = []

    def read(self, block: bytes) -> Iterator[Event]:
        """An empty block is the end, and finishes an event that lacks only its blank line."""
        if not (self._unfinished or self._whole) and (found := _ONE_EVENT.fullmatch(block)):  # nearly every block
            yield Event([], found[1], block)
            return
        self._unfinished += block or b"\n\n"
        if len(self._unfinished) + len(self._whole) > LARGEST_REPLY:
            raise ApiError(502, f"The upstream sent an event of more than {LARGEST_REPLY} bytes.")
        if block and b"\n" not in block and b"\r" not in block:
            return
        lines = bytes(self._unfinished).splitlines(keepends=True)
        self._unfinished = bytearray(b"" if lines[-1].endswith(b"\n") else lines.pop())  # a line feed may follow
        for whole in lines:
            self._whole += whole
            line = whole.rstrip(b"\r\n").removeprefix(BOM_UTF8)
            if line.startswith(b"data:"):
                self._data.append(line[5:].strip())
            elif line:
                self._head.append(line)
            elif self._head or self._data:
                yield Event(self._head, b"\n".join(self._data) or None, bytes(self._whole))
                self._head, self._data, self._whole = [], [], bytearray()
