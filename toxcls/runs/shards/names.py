"""Which files of a folder are shards, and what their mirrors are called."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from toxcls.errors import InputError
from toxcls.formats.names import COMPRESSIONS, format_of

_ONLY_READ = ".xz", ".bz2"
# What Spark, Hadoop, Delta, Git, the model hub, macOS and we keep among data. Any other name may hold rows.
_BOOKKEEPING = re.compile(
    r"(^|/)(\.(toxcls|git|cache|ipynb_checkpoints)|_temporary|_delta_log|_spark_metadata)/"
    r"|(^|/)(_SUCCESS|_(common_)?metadata|_(started|committed)_\w+|\.\w+|\._[^/]*|[^/]*(\.crc|_\$folder\$))$"
)
_CARD = re.compile(r"(^|/)(readme|licen[cs]e)(\.md)?$", re.IGNORECASE)


def is_data(name: str) -> bool:
    return not _BOOKKEEPING.search(name)


def shards_among(
    names: Iterable[str], include: str | None, has_format: bool, origin: str
) -> tuple[list[str], list[str]]:
    """The shards, and the cards that describe them. With `has_format`, the endings do not matter."""
    wanted = sorted(name for name in names if is_data(name) and fnmatchcase(name, include or "*"))
    shards, cards = [name for name in wanted if not _CARD.search(name)], list(filter(_CARD.search, wanted))
    if not shards:
        advice = "see --include" if include else "give a folder of files"
        raise InputError(f"{origin} has no shards, such as .jsonl.gz or .parquet files; {advice}")
    if others := [name for name in shards if not (has_format or format_of(name))]:
        more = f" and {len(others) - 1:,} more" if others[1:] else ""
        problem = f"{origin} has {others[0]}{more}, whose ending names no format of rows"
        raise InputError(f"{problem}; name it with --input-format, or pick the shards with --include")
    return shards, cards


def same_name(name: str) -> str:
    path = PurePosixPath(name)
    return str(path.with_suffix(".gz")) if path.suffix.lower() in _ONLY_READ else name


def json_lines_name(name: str) -> str:
    """a.csv.gz becomes a.csv.jsonl.gz."""
    path = PurePosixPath(same_name(name))
    packing = path.suffix if path.suffix.lower() in COMPRESSIONS else ""
    return str(path) if format_of(path) == "jsonl" else f"{str(path).removesuffix(packing)}.jsonl{packing}"
