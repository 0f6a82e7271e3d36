"""Which files of a folder are shards, and what their mirrors are called."""

import warnings
from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from toxcls.corpus.formats import COMPRESSIONS, format_of
from toxcls.errors import InputError

_ONLY_READ = ".xz", ".bz2"


def is_visible(name: str) -> bool:
    """Spark, Hadoop and Arrow mark their own files and folders with a first dot or underscore."""
    return not any(part.startswith((".", "_")) for part in name.split("/"))


def shards_among(names: Iterable[str], include: str | None, has_format: bool, origin: str) -> list[str]:
    """With `has_format`, the user has named the format, so the endings do not matter."""
    wanted = sorted(name for name in names if is_visible(name) and fnmatchcase(name, include or "*"))
    shards = [name for name in wanted if has_format or format_of(name)]
    if not shards:
        advice = "see --input-format" if wanted else "see --include" if include else "give a folder of files"
        raise InputError(f"{origin} has no shards, such as .jsonl.gz or .parquet files; {advice}")
    if others := sorted(set(wanted) - set(shards)):
        more = f" and {len(others) - 1:,} more" if others[1:] else ""
        warnings.warn(f"{others[0]}{more} in {origin} will not be read, as no format of rows ends so", stacklevel=1)
    return shards


def same_name(name: str) -> str:
    path = PurePosixPath(name)
    return str(path.with_suffix(".gz")) if path.suffix.lower() in _ONLY_READ else name


def json_lines_name(name: str) -> str:
    """a.csv.gz becomes a.csv.jsonl.gz."""
    path = PurePosixPath(same_name(name))
    packing = path.suffix if path.suffix.lower() in COMPRESSIONS else ""
    return str(path) if format_of(path) == "jsonl" else f"{str(path).removesuffix(packing)}.jsonl{packing}"
