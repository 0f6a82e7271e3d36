"""Tells that a file is a document, and opens it."""

import codecs
from collections.abc import Sequence
from functools import partial
from pkgutil import resolve_name
from typing import NamedTuple

from toxcls.documents.document import MAX_LENGTH, Document
from toxcls.documents.locales import Direction
from toxcls.errors import InputError
from toxcls.formats.names import DOCUMENTS, document_format_of, format_of, sniffed
from toxcls.formats.read.formats import open_table, read_rows
from toxcls.formats.read.text_file import TextFile
from toxcls.formats.table import Column, LeftOut, Reading, Table

_CLASSES = {
    "srt": "subtitles:Srt",
    "vtt": "subtitles:WebVtt",
    "po": "po:Po",
    "xliff": "xliff:Xliff",
    "tmx": "tmx:Tmx",
    "i18n": "i18n:I18n",
    "markdown": "markdown:Markdown",
    "html": "html:Html",
}


def class_of(kind: str) -> type[Document]:
    """Each is imported when a file needs it."""
    return resolve_name(f"toxcls.documents.{_CLASSES[kind]}")  # type: ignore[no-any-return]


class DocumentFile(NamedTuple):
    origin: str
    kind: str
    document: Document
    encoding: str
    mark: str  # of byte order
    other_readings: Sequence[LeftOut] = ()

    def encoded(self, content: str) -> bytes:
        try:
            return (self.mark + content).encode(self.encoding)
        except UnicodeEncodeError:
            return self.document.reencoded(self.mark + content, self.encoding)


def declared_encoding(kind: str | None, sample: bytes) -> str | None:
    """A byte order mark outranks what the format itself says."""
    kind = kind or sniffed(sample[:4096].decode("latin-1").lstrip())
    is_heeded = kind in _CLASSES and not sample.startswith(codecs.BOM_UTF8)
    return class_of(kind or "").declared_encoding(sample) if is_heeded else None


def read_document(file: TextFile, kind: str, direction: Direction) -> DocumentFile:
    text = file.text(MAX_LENGTH, "a document")
    content = text.removeprefix("\ufeff")
    try:
        document = class_of(kind)(content, direction)
    except InputError as error:
        raise InputError(f"{file.origin}{',' if str(error).startswith('line ') else ':'} {error}") from None
    return DocumentFile(
        file.origin, kind, document, file.encoding, text[: -len(content) or None], file.other_readings()
    )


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
        from toxcls.documents.i18n import is_locale

        data = file.peek(MAX_LENGTH + 1)
        if is_locale(name, data.decode(file.encoding, "replace").removeprefix("\ufeff")):
            return read_document(file, "i18n", direction)
    return read_rows(file, name, columns, reading)


def _is_indented(start: str) -> bool:
    """JSON Lines has a whole object on its first line."""
    return start.splitlines()[0].strip() == "{"
