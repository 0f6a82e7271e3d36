"""The input document again, with a run's changes. They wait in a spool, so a run that is resumed loses none."""

import json
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import BinaryIO

from toxcls.documents.document import Change
from toxcls.documents.rows import DocumentTable
from toxcls.errors import InputError
from toxcls.formats.names import document_format_of, format_of
from toxcls.formats.table import Record
from toxcls.formats.write.encoder import Encoder
from toxcls.runs.inputs import Input, Item, refused
from toxcls.runs.output import Output

_IS_A_KEY = "a program's key cannot be masked; reword it in the program, or give --on-error mark to leave it"


def asks_for_document(source: Input, output: Path | None, asked: str | None, form: str, *, rewrites: bool) -> bool:
    """`asked` is --format, and `form` what rows would be written as. A document's `text` is the document."""
    table, named = source.tables[0], document_format_of(output or "")
    if not isinstance(table, DocumentTable):
        if form == "text" and not source.reading.input_format and any(map(document_format_of, source.names)):
            raise InputError("a document is written back only if it is the only input; or write JSON Lines")
        return False
    if rewrites and table.kind == "i18n" and format_of(output or "") == "json":
        named = "i18n"
    if asked not in (None, "text") or (form != "text" and named != table.kind and not (named and rewrites)):
        return False
    if named not in (None, table.kind):
        raise InputError(f"{table.origin} can be written back only as {table.kind}, and {output} names {named}")
    if not rewrites and not table.file.document.is_bilingual:
        raise InputError(f"{table.kind} has no mark for a finding; name an output such as findings.csv")
    if source.texts or len(source.names) > source.files_in_a_table:
        raise InputError("a document is written back only if it is the only input; or write JSON Lines")
    return True


class WrittenDocument(Output):
    def __init__(self, path: Path | None, source: Input, change_for: Callable[[Record], Change]) -> None:
        [table] = source.tables
        assert isinstance(table, DocumentTable)
        self._table, self._change_for, self._reading = table, change_for, source.reading
        super().__init__(path, _Spool(table, self))

    def add(self, items: Sequence[Item], results: Sequence[Record]) -> None:
        """A bad row stays as it was, and is doubtful."""
        records = []
        for item, result in zip(items, results, strict=True):
            change, line = self._change_for(result) if result else Change(is_doubtful=True), item.rows[0].line
            error = item.error
            if self._table.texts[line - 1].unit:
                records.append({"row": line, "change": change})
            elif change.masked not in (None, item.texts[0]):
                error = refused(item, f"{item.place}: {_IS_A_KEY}", self._reading).error
            if error:  # only with --on-error mark, and a document has no column for it
                warnings.warn(f"{error}; it was left as it is", stacklevel=1)
        self.write(records)


def doubts_about(item: Item, text: str) -> list[str]:
    """What the row's document has against this text, if the row comes from one."""
    table = item.tables[0]
    if not isinstance(table, DocumentTable) or not (unit := table.texts[item.rows[0].line - 1].unit):
        return []
    return table.file.document.doubts(unit, text)


class _Spool(Encoder):
    is_spooled = is_text = True

    def __init__(self, table: DocumentTable, output: Output) -> None:
        self._table, self._output = table, output

    def batch(self, records: Sequence[Record], is_first: bool) -> bytes:
        return "".join(json.dumps(record) + "\n" for record in records).encode()

    def finish(self, spool: Path, file: BinaryIO) -> None:
        texts, original = self._table.texts, self._table.file
        with spool.open("rb") as lines:
            changes = {texts[each["row"] - 1].unit: Change(*each["change"]) for each in map(json.loads, lines)}
        content = original.document.written({unit: change for unit, change in changes.items() if unit})
        file.write(self._output.packed(original.encoded(content), file))
