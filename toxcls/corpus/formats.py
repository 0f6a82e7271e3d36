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


def format_of(name: str | PurePath) -> str | None:
    path = PurePath(str(name).lower())
    return _SUFFIXES.get(path.with_suffix("").suffix if path.suffix in (*COMPRESSIONS, ".xz", ".bz2") else path.suffix)
