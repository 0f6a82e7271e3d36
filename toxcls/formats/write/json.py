"""JSON and JSON Lines."""

import base64
import json
from collections.abc import Iterator, Sequence
from io import BufferedReader
from typing import Any

from toxcls.formats.table import Record
from toxcls.formats.write.encoder import Encoder
from toxcls.text.display import printable


def _spelt(value: object) -> str:
    return base64.b64encode(value).decode() if isinstance(value, bytes) else str(value)


_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=_spelt).encode


def json_text(row: object) -> str:
    try:
        return printable(_encode(row))
    except ValueError:  # JSON has no NaN or infinity
        return printable(_encode(json.loads(json.dumps(row, default=_spelt), parse_constant=lambda _: None)))


def json_line(row: object) -> str:
    return json_text(row) + "\n"


def flat(value: Any) -> Any:
    return json_text(value) if isinstance(value, dict | list | tuple) else value


class JsonLines(Encoder):
    def batch(self, records: Sequence[Record], is_first: bool) -> bytes:
        return "".join(map(json_line, records)).encode()

    def records(self, file: BufferedReader) -> Iterator[Record]:
        return (json.loads(line.rstrip(b",\n")) for line in file if line.startswith(b"{"))


class JsonArray(JsonLines):
    def opening(self) -> bytes:
        return b"["

    def batch(self, records: Sequence[Record], is_first: bool) -> bytes:
        return (("\n" if is_first else ",\n") + ",\n".join(map(json_text, records))).encode()

    def closing(self) -> bytes:
        return b"\n]\n"
