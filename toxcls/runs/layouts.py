"""Which columns an output has: the input's own beside a task's results, or the input's rows as they were."""

from collections.abc import Sequence
from itertools import count
from pathlib import Path

from toxcls.errors import InputError
from toxcls.formats.table import Record, Table
from toxcls.formats.write.delimited import Delimited
from toxcls.formats.write.encoder import Encoder
from toxcls.formats.write.json import JsonArray, JsonLines, json_text
from toxcls.formats.write.parquet import Parquet
from toxcls.formats.write.printed import Printed
from toxcls.formats.write.xlsx import Workbook
from toxcls.runs.inputs import Input, Item
from toxcls.runs.output import Output
from toxcls.text.batches import batches
from toxcls.text.display import printable


class RowsWithResults(Output):
    """`echoes` name the input's texts, and `fields` the results. A column in the way of either becomes `input_NAME`."""

    def __init__(
        self,
        path: Path | None,
        form: str | Encoder,
        source: Input,
        echoes: Sequence[str],
        fields: Sequence[str],
        verbatim: bool,
    ) -> None:
        self.fields, self._echoes, self._is_printed, table = fields, echoes, isinstance(form, Encoder), source.tables[0]
        self._fields = [*fields, "error"] if source.reading.on_error == "mark" else list(fields)
        own = [] if table.kind == "text" else table.names
        # A table has the texts among its columns already, but a JSON row always has them under their fixed names.
        self._echoed = self._is_printed or form in ("json", "jsonl") or not own or len(source.tables) > 1
        added = [*(echoes if self._echoed else ()), *self._fields]
        same = {name for name, column in zip(echoes, source.columns, strict=False) if column.among(own) == name}
        self._taken = set(added) - same
        renamed = {name: self._free(name, own) for name in own}
        names = list(dict.fromkeys([*renamed.values(), *added]))
        encoder = form if isinstance(form, Encoder) else _encoder_for(form, names, names, table, verbatim, renamed)
        super().__init__(path, encoder)

    def copy_for_marking(self, size: int, rows: int) -> None:
        if self._is_printed or not self.part:
            super().copy_for_marking(size, rows)
            return
        for batch in batches(self.read_back(self.part, size), length=lambda record: len(str(record))):
            self.write([self._with_error(record) for record in batch])

    def _with_error(self, record: Record) -> Record:
        return {self._free(key, record) if key == "error" else key: record[key] for key in record} | {"error": None}

    def _free(self, name: str, others: Sequence[str] | Record) -> str:
        free = name
        while free in self._taken or (free != name and free in others):
            free = f"input_{free}"
        return free

    def add(self, items: Sequence[Item], results: Sequence[Record]) -> None:
        self.write(list(map(self._record, items, results, count(self.rows + 1))))

    def _record(self, item: Item, result: Record, number: int) -> Record:
        if item.tables[0].kind == "text" and not self._echoed:
            raise InputError(f"{item.tables[0].origin} is text, and the first input is a table; write JSON Lines")
        own = item.rows[0].record if item.tables[0].kind != "text" else {}
        record = own.copy() if self._taken.isdisjoint(own) else {self._free(key, own): own[key] for key in own}
        if self._echoed:
            record.update(zip(self._echoes, item.texts, strict=False))
        for name in self._fields:
            record[name] = item.error if name == "error" else result.get(name)
        if self._is_printed:
            record["_ending"], record["_place"] = item.rows[0].ending, item.place if item.is_of_a_document else ""
            record["_number"] = number
        return record


def is_dropped(result: Record) -> bool:
    """By a filter, which gives a `reason`, or as a bad row."""
    return not result or "reason" in result


class DroppedRows(RowsWithResults):
    def add(self, items: Sequence[Item], results: Sequence[Record]) -> None:
        places = [at for at, result in enumerate(results) if is_dropped(result)]
        super().add([items[at] for at in places], [results[at] or {"reason": "bad row"} for at in places])


class CopiedRows(Output):
    """The rows of one side of the input that are not dropped, as they were."""

    def __init__(self, path: Path | None, form: str | None, source: Input, side: int, verbatim: bool) -> None:
        table = source.tables[side]
        self._side, self.form = side, form or table.kind
        self._by_line = self.form == "text" or (self.form == table.kind == "jsonl")
        if self._by_line:
            encoder: Encoder = Printed(self._line)
        else:
            header = table.header if table.kind in ("csv", "tsv", "xlsx") else table.names
            encoder = _encoder_for(self.form, table.names, header, table, verbatim or self.form == table.kind, {})
        super().__init__(path, encoder)

    def add(self, items: Sequence[Item], results: Sequence[Record]) -> None:
        items = [item for item, result in zip(items, results, strict=True) if not is_dropped(result)]
        if self._by_line and self.form == "jsonl":
            rows = (item.rows[self._side] for item in items)
            self.write([{"line": row.raw or json_text(row.record), "end": "\n"} for row in rows])
            return
        if self.form != "text":
            self.write([item.rows[self._side].record for item in items])
            return
        for item in items:
            if "\n" in item.texts[self._side]:
                raise InputError(f"{item.place}: the text has a line break, so it cannot be one line; write JSON Lines")
        self.write([{"line": item.texts[self._side], "end": item.rows[self._side].ending} for item in items])

    def _line(self, record: Record) -> str:
        return str((printable(record["line"]) if self.file.isatty() else record["line"]) + record["end"])


def _encoder_for(
    form: str, names: list[str], header: list[str] | None, like: Table, verbatim: bool, renamed: dict[str, str]
) -> Encoder:
    """`like` is the input's table, whose separator and types are kept, and `renamed` gives its columns' new names."""
    if form in ("csv", "tsv"):
        return Delimited(form, names, header, like, verbatim)
    if form == "parquet":
        return Parquet(names, like, renamed)
    if form == "xlsx":
        return Workbook(names, header)
    return JsonArray() if form == "json" else JsonLines()
