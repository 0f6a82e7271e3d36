"""Tells that a file is a document, and opens it."""

import codecs
import re
from typing import NamedTuple

from toxcls.corpus.documents.document import MAX_LENGTH, Direction, Document
from toxcls.corpus.documents.formats import CLASSES
from toxcls.corpus.read.text_file import ENCODING_HINT, TextFile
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
_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


class DocumentFile(NamedTuple):
    origin: str
    kind: str
    document: Document
    encoding: str
    mark: bytes  # of byte order

    def encoded(self, content: str) -> bytes:
        try:
            return self.mark + content.encode(self.encoding)
        except UnicodeEncodeError:
            return self.mark + self.document.respelt(content, self.encoding)


def sniffed(start: str) -> str | None:
    """For standard input, and a name that says nothing, such as `strings.xml`."""
    start = start.lstrip("\ufeff \t\r\n")
    return next((kind for kind, signature in _SIGNATURES.items() if re.match(signature, start, re.DOTALL)), None)


def declared_encoding(kind: str | None, sample: bytes) -> str | None:
    """A byte order mark outranks what the format itself says."""
    kind = kind or sniffed(sample[:4096].decode("latin-1"))
    return CLASSES[kind].declared_encoding(sample) if kind in CLASSES and not sample.startswith(tuple(_MARKS)) else None


def read_document(file: TextFile, kind: str, direction: Direction) -> DocumentFile:
    data = file.read(MAX_LENGTH + 1)
    if len(data) > MAX_LENGTH:
        raise InputError(f"{file.origin} is over {MAX_LENGTH // 10**6} MB, which is the limit for a document")
    mark = next((mark for mark in _MARKS if data.startswith(mark)), b"")
    encoding = _MARKS.get(mark, file.encoding)
    try:
        content = data[len(mark) :].decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, len(mark) + error.start) + 1
        raise InputError(f"{file.origin}, line {line}: not valid in {encoding}; {ENCODING_HINT}") from None
    try:
        return DocumentFile(file.origin, kind, CLASSES[kind](content, direction), encoding, mark)
    except InputError as error:
        raise InputError(f"{file.origin}{',' if str(error).startswith('line ') else ':'} {error}") from None
