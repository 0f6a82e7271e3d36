"""CSV and TSV."""

import csv
import io
import json
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from toxcls.errors import InputError
from toxcls.formats.read.text_file import MAX_LINE_LENGTH
from toxcls.formats.table import Record, Table
from toxcls.formats.write.encoder import Encoder, require_columns, well_formed
from toxcls.formats.write.json import flat

# A spreadsheet runs what starts with one of these signs, so only what can be no formula is left alone.
_SIGNED = re.compile(r"\s*[-+@=－＋＠＝]")
_NUMBER, _MENTION = r"[-+]+[\d.,]*(?:[eE][-+]?\d+)?%?", r"@\w+"
_PROSE = r"[-+@] ?\w+[,:]? +[@#]?\w[^(|&\[]*"  # two words in a row, and no call, link or joining after them
_HARMLESS = re.compile(rf"\s*(?:{_NUMBER}|{_MENTION}|{_PROSE})")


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

    def records(self, file: io.BufferedReader) -> Iterator[Record]:
        csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_LENGTH))
        lines = map(bytes.decode, file)
        raw = (line[:-1].split(self._separator) for line in lines)
        rows = csv.reader(lines, delimiter=self._separator) if self._quoting else raw
        return (dict(zip(self._names, row, strict=False)) for row in islice(rows, bool(self._header), None))

    def _encoded(self, rows: Sequence[Sequence[Any]]) -> bytes:
        cells = [[self._cell(value) for value in row] for row in rows]
        if self._quoting:
            text = io.StringIO()
            csv.writer(text, delimiter=self._separator).writerows(cells)
            return str(well_formed(text.getvalue())).encode()
        if any(self._separator in cell or "\n" in cell for row in cells for cell in row):
            raise InputError(
                "a cell has a tab or line break, and the first input has no quoting; write CSV or JSON Lines"
            )
        return str(well_formed("".join(self._separator.join(row) + "\n" for row in cells))).encode()

    def _cell(self, value: Any) -> str:
        if not isinstance(value, str):
            return "" if value is None else json.dumps(value) if isinstance(value, bool) else str(flat(value))
        is_formula = not self._verbatim and _SIGNED.match(value) and not _HARMLESS.fullmatch(value)
        return f"'{value}" if is_formula else value
