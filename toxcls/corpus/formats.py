"""The names of the file formats, and the endings by which they are known."""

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


def format_of(name: str | PurePath) -> str | None:
    return _SUFFIXES.get(ending_of(name))


def document_format_of(name: str | PurePath) -> str | None:
    return next((kind for kind, endings in DOCUMENTS.items() if ending_of(name) in endings), None)


def ending_of(name: str | PurePath) -> str:
    path = PurePath(str(name).lower())
    return path.with_suffix("").suffix if path.suffix in (*COMPRESSIONS, ".xz", ".bz2") else path.suffix
