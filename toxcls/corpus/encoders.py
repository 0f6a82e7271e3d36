"""Turns batches of rows into the bytes of each output format."""

import csv
import io
import json
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, BinaryIO

from toxcls.corpus.output import json_line, json_text
from toxcls.corpus.table import Table
from toxcls.errors import InputError

Record = dict[str, Any]

# What a spreadsheet would run. "-5" and "@name hello" are left alone.
_FORMULA = re.compile(r"\s*(?:=|[-+@].{0,200}?(?:\w\(|\|.{0,200}!)|[-+][\d.]+[-+*/^]\d)", re.DOTALL)


class Encoder:
    """A file is `opening`, any number of `batch`, and `closing`; so it can be cut after a batch, and go on."""

    is_spooled = False
    """Whether those bytes are only a spool, which `finish` turns into the real format."""

    def opening(self) -> bytes:
        return b""

    def batch(self, records: Sequence[Record], is_first: bool) -> bytes:
        return "".join(map(json_line, records)).encode()

    def closing(self) -> bytes:
        return b""

    def finish(self, spool: Path, file: BinaryIO) -> None:
        raise NotImplementedError("only a spooled format needs finishing")


class Printed(Encoder):
    def __init__(self, render: Callable[[Record], str], heading: str = "") -> None:
        self._render, self._heading = render, heading

    def batch(self, records: Sequence[Record], is_first: bool) -> bytes:
        return (self._heading * is_first + "".join(map(self._render, records))).encode(errors="backslashreplace")


class JsonArray(Encoder):
    def opening(self) -> bytes:
        return b"["

    def batch(self, records: Sequence[Record], is_first: bool) -> bytes:
        return (("\n" if is_first else ",\n") + ",\n".join(map(json_text, records))).encode()

    def closing(self) -> bytes:
        return b"\n]\n"


def require_columns(records: Sequence[Record], names: Sequence[str]) -> None:
    if extra := {key for record in records for key in record} - set(names):
        raise InputError(
            f"the column {min(extra)!r} is not in the input's first rows; write JSON Lines, which has room"
        )


def flat(value: Any) -> Any:
    return json_text(value) if isinstance(value, dict | list | tuple) else value


class Delimited(Encoder):
    def __init__(self, form: str, names: list[str], header: list[str] | None, like: Table, verbatim: bool) -> None:
        """Written with the separator and quoting of `like`, if that has the same format."""
        layout = like.layout if like.kind == form else {}
        self._separator: str = layout.get("separator", "," if form == "csv" else "\t")
        self._quoting: bool = layout.get("quoting", True)
        self._names, self._header, self._verbatim = names, header, verbatim

    def opening(self) -> bytes:
        return self._encoded([self._header]) if self._header else b""

    def batch(self, records: Sequence[Record], is_first: bool) -> bytes:
        require_columns(records, self._names)
        return self._encoded([[record.get(name) for name in self._names] for record in records])

    def _encoded(self, rows: Sequence[Sequence[Any]]) -> bytes:
        cells = [[self._cell(value) for value in row] for row in rows]
        if self._quoting:
            text = io.StringIO()
            csv.writer(text, delimiter=self._separator).writerows(cells)
            return text.getvalue().encode(errors="backslashreplace")
        if any(self._separator in cell or "\n" in cell for row in cells for cell in row):
            raise InputError(
                "a cell has a tab or line break, and the first input has no quoting; write CSV or JSON Lines"
            )
        return "".join(self._separator.join(row) + "\n" for row in cells).encode(errors="backslashreplace")

    def _cell(self, value: Any) -> str:
        if not isinstance(value, str):
            return "" if value is None else json.dumps(value) if isinstance(value, bool) else str(flat(value))
        return f"'{value}" if not self._verbatim and _FORMULA.match(value) else value
