"""Opens a file with the reader for its format."""

from collections.abc import Sequence
from functools import partial

from toxcls.corpus.documents.document import MAX_LENGTH, Direction
from toxcls.corpus.formats import DOCUMENTS, UNREAD_ENDINGS, document_format_of, ending_of, format_of, is_compressed
from toxcls.corpus.read.delimited import read_delimited
from toxcls.corpus.read.document import DocumentFile, declared_encoding, read_document, sniffed
from toxcls.corpus.read.json import MAX_JSON_LENGTH, looks_like_json, read_json, read_json_lines
from toxcls.corpus.read.locales import is_locale
from toxcls.corpus.read.parquet import read_parquet
from toxcls.corpus.read.text import read_text
from toxcls.corpus.read.text_file import TextFile
from toxcls.corpus.read.xlsx import read_workbook
from toxcls.corpus.table import Column, Reading, Table
from toxcls.errors import InputError


def kind_of(name: str, columns: Sequence[Column], reading: Reading) -> str:
    kind = reading.input_format or format_of(name)
    wants_columns = reading.separator or len(columns) > 1 or any(column.given for column in columns)
    return "csv" if kind in (None, "text") and wants_columns and not reading.input_format else kind or "text"


def open_table(name: str, columns: Sequence[Column], reading: Reading) -> Table:
    kind = kind_of(name, columns, reading)
    if kind in DOCUMENTS:
        raise InputError(f"{kind} is read only by score, compare, translate and repair")
    if kind == "parquet":
        return read_parquet(name)
    if kind == "xlsx":
        return read_workbook(name, columns, reading)
    return _read_rows(TextFile(name, reading.encoding, reading.languages), name, columns, reading)


def open_table_or_document(
    name: str, columns: Sequence[Column], reading: Reading, direction: Direction, *, may_be_locale: bool
) -> Table | DocumentFile:
    kind = reading.input_format or format_of(name) or document_format_of(name)
    may_be_locale = may_be_locale and not reading.input_format and not any(column.given for column in columns)
    if kind not in (None, *DOCUMENTS) and not (kind == "json" and may_be_locale):
        return open_table(name, columns, reading)
    file = TextFile(name, reading.encoding, reading.languages, partial(declared_encoding, kind))
    if (kind := kind or sniffed(file.start)) in DOCUMENTS:
        return read_document(file, kind, direction)
    if may_be_locale and file.start.startswith("{") and (kind or _is_indented(file.start)):
        data = file.peek(MAX_LENGTH + 1)
        if is_locale(name, data.decode(file.encoding, "replace").removeprefix("\ufeff")):
            return read_document(file, "i18n", direction)
    return _read_rows(file, name, columns, reading)


def _is_indented(start: str) -> bool:
    """JSON Lines has a whole object on its first line."""
    return start.splitlines()[0].strip() == "{"


def _read_rows(file: TextFile, name: str, columns: Sequence[Column], reading: Reading) -> Table:
    kind = kind_of(name, columns, reading)
    named = reading.input_format or format_of(name)
    if not named:
        _refuse_markup(file, name)
    if named in (None, "text") and not reading.input_format and looks_like_json(file.start):
        if named and kind == "text":  # as text, its escapes would hide words
            raise InputError(f"{file.origin} seems to be JSON; give --input-format json or text")
        kind, named = "json", None
    if kind == "jsonl" and not (file.start.startswith("[") and looks_like_json(file.start)):
        table = read_json_lines(file.origin, file.lines())
    elif kind in ("json", "jsonl"):
        table = read_json(file.origin, file.lines(MAX_JSON_LENGTH), columns, not named or is_compressed(name))
    elif kind == "text":
        table = read_text(file)
    else:
        table = read_delimited(file.origin, kind, file.lines(), columns, reading)
    table.left_out += file.other_readings()
    return table


def _refuse_markup(file: TextFile, name: str) -> None:
    """As plain lines, its syntax would hide words, and would be broken on the way out."""
    if kind := document_format_of(name) or sniffed(file.start):
        problem = (
            f"is a document ({kind}), which only score (with or without --censor), compare, translate and repair read"
        )
    elif ending_of(name) in UNREAD_ENDINGS or file.start.startswith("<?xml"):
        problem = "is in a format that cannot be read whole here"
    else:
        return
    raise InputError(f"{file.origin} {problem}; --input-format text reads it as plain lines")
