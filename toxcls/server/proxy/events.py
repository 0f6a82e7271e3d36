"""Server-sent events, from bytes that may be cut anywhere."""

from collections.abc import Iterator
from typing import NamedTuple

from toxcls.server.errors import ApiError

LARGEST_REPLY = 64_000_000  # bytes of one event, or of a reply that is not streamed
_FIELDS = b":", b"event:", b"id:", b"retry:", b"error:"  # the last is llama.cpp's


class Event(NamedTuple):
    head: bytes  # its other lines, as they are to be sent on
    data: bytes | None


class Events:
    def __init__(self) -> None:
        self._unfinished, self._head, self._size = bytearray(), bytearray(), 0
        self._data: list[bytes] = []

    def read(self, block: bytes) -> Iterator[Event]:
        """An empty block is the end, and finishes an event that lacks only its blank line."""
        self._size += len(block)
        if self._size > LARGEST_REPLY:
            raise ApiError(502, f"The upstream sent an event of more than {LARGEST_REPLY} bytes.")
        self._unfinished += block or b"\n\n"
        if block and b"\n" not in block:
            return
        *lines, self._unfinished = self._unfinished.split(b"\n")
        for line in (bytes(each).removesuffix(b"\r") for each in lines):
            if line.startswith(b"data:"):
                self._data.append(line[5:].strip())
            elif line.startswith(_FIELDS):
                self._head += line + b"\n"
            elif not line and (self._head or self._data):  # any other line is dropped, as the standard says
                yield Event(bytes(self._head), b"\n".join(self._data) or None)
                self._head, self._data, self._size = bytearray(), [], len(self._unfinished)
