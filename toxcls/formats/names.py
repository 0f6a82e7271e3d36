"""The names of the file formats, and the endings by which they are known."""

import re
from pathlib import PurePath

FORMATS = "text", "csv", "tsv", "json", "jsonl", "parquet", "xlsx"
COMPRESSIONS = {".gz": "gzip", ".zst": "zstd", ".zstd": "zstd"}
_SUFFIXES = {f".{name}": name for name in FORMATS} | {
    ".txt": "text",
    ".tab": "tsv",
    ".ndjson": "jsonl",
    ".pq": "parquet",
}
DOCUMENTS = {
    "srt": (".srt",),
    "vtt": (".vtt",),
    "po": (".po", ".pot"),
    "xliff": (".xlf", ".xliff", ".sdlxliff", ".mqxliff", ".mxliff"),
    "tmx": (".tmx",),
    "i18n": (".arb",),
    "markdown": (".md", ".markdown"),
    "html": (".html", ".htm", ".xhtml"),
}
UNREAD_ENDINGS = (
    ".adoc", ".ass", ".dfxp", ".ftl", ".ini", ".ipynb", ".mdx", ".plist", ".properties", ".resw", ".resx", ".rst",
    ".rtf", ".sbv", ".ssa", ".strings", ".stringsdict", ".sub", ".svg", ".tex", ".toml", ".ttml", ".xcstrings", ".xml",
    ".yaml", ".yml",
)  # fmt: skip
_PROLOG = r"(?:<\?[^<>]*+>\s*+|<!--(?:(?!-->).)*+-->\s*+|<!DOCTYPE[^<>]*+>\s*+)*+"
_SIGNATURES = {
    "vtt": r"WEBVTT\s",
    "srt": r"\d+\s+\d+:\d\d:\d\d[,.]\d+ *-->",
    "po": r'(?:#[^\r\n]*+\s++)*+msg(?:id|ctxt) "',
    "xliff": rf"{_PROLOG}<(?:\w+:)?xliff\b",
    "tmx": rf"{_PROLOG}<tmx\b",
    "html": rf"(?i:<!doctype html|{_PROLOG}<html\b)",
}


def format_of(name: str | PurePath) -> str | None:
    return _SUFFIXES.get(ending_of(name))


def document_format_of(name: str | PurePath) -> str | None:
    return next((kind for kind, endings in DOCUMENTS.items() if ending_of(name) in endings), None)


def is_compressed(name: str | PurePath) -> bool:
    return str(name).lower().endswith((*COMPRESSIONS, ".xz", ".bz2"))


def ending_of(name: str | PurePath) -> str:
    path = PurePath(str(name).lower())
    return path.with_suffix("").suffix if is_compressed(path) else path.suffix


def sniffed(start: str) -> str | None:
    """For standard input, and a name that says nothing, such as `strings.xml`."""
    return next((kind for kind, signature in _SIGNATURES.items() if re.match(signature, start, re.DOTALL)), None)
