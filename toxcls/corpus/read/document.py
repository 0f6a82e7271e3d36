"""Tells that a file is a document, and opens it."""

import codecs
import re
from collections.abc import Sequence
from typing import NamedTuple

from toxcls.corpus.documents.document import MAX_LENGTH, Direction, Document
from toxcls.corpus.documents.formats import CLASSES
from toxcls.corpus.read.text_file import TextFile
from toxcls.corpus.table import LeftOut
from toxcls.errors import InputError

_PROLOG = r"(?:<\?[^<>]*+>\s*+|<!--(?:(?!-->).)*+-->\s*+|<!DOCTYPE[^<>]*+>\s*+)*+"
_SIGNATURES = {
    "vtt": r"WEBVTT\s",
    "srt": r"\d+\s+\d+:\d\d:\d\d[,.]\d+ *-->",
    "po": r'(?:#[^\r\n]*+\s++)*+msg(?:id|ctxt) "',
    "xliff": rf"{_PROLOG}<(?:\w+:)?xliff\b",
    "tmx": rf"{_PROLOG}<tmx\b",
    "html": rf"(?i:<!doctype html|{_PROLOG}<html\b)",
}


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
            return self.document.respelt(self.mark + content, self.encoding)


def sniffed(start: str) -> str | None:
    """For standard input, and a name that says nothing, such as `strings.xml`."""
    return next((kind for kind, signature in _SIGNATURES.items() if re.match(signature, start, re.DOTALL)), None)


def declared_encoding(kind: str | None, sample: bytes) -> str | None:
    """A byte order mark outranks what the format itself says."""
    kind = kind or sniffed(sample[:4096].decode("latin-1").lstrip())
    is_heeded = kind in CLASSES and not sample.startswith(codecs.BOM_UTF8)
    return CLASSES[kind or ""].declared_encoding(sample) if is_heeded else None


def read_document(file: TextFile, kind: str, direction: Direction) -> DocumentFile:
    text = file.text(MAX_LENGTH, "a document")
    content = text.removeprefix("\ufeff")
    try:
        document = CLASSES[kind](content, direction)
    except InputError as error:
        raise InputError(f"{file.origin}{',' if str(error).startswith('line ') else ':'} {error}") from None
    return DocumentFile(
        file.origin, kind, document, file.encoding, text[: -len(content) or None], file.other_readings()
    )
