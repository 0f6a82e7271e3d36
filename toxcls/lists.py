"""Installing, listing and auditing word lists: what `toxcls lists` does."""

import codecs
import warnings
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

from toxcls.errors import InputError
from toxcls.scorer import Scorer
from toxcls.text.batches import batches
from toxcls.text.languages import language_table
from toxcls.wordlist import archives, sources, store
from toxcls.wordlist.entries import WordList
from toxcls.wordlist.read.forms import parse

__all__ = ["PUBLISHER_URL", "Audit", "FiringEntry", "Installed", "ListInfo", "audit", "available", "install"]

PUBLISHER_URL = "https://dl.fbaipublicfiles.com/nllb/NLLB-200_TWL/nllb-200_twl.zip"


@dataclass(frozen=True)
class ListInfo:
    code: str
    name: str
    kind: str  # installed, starter or none
    entries: int
    origin: str


@dataclass(frozen=True)
class Installed:
    languages: list[str]
    path: Path
    rot13: bool


@dataclass(frozen=True)
class FiringEntry:
    entry: str
    lines: int
    example: str


@dataclass(frozen=True)
class Audit:
    lines: int
    flagged: int
    findings: list[FiringEntry]  # the commonest first
    allow: list[str]


def available() -> list[ListInfo]:
    """Every language, with the list that `toxcls.load` would take for it."""
    installed = store.read()
    rows = []
    for code, language in language_table().items():
        if code in installed:
            kind, (origin, listed) = "installed", installed[code]
        elif bundled := sources.starter(code):
            kind, origin, listed = "starter", "model-written", bundled
        else:
            kind, origin, listed = "none", "", WordList([])
        rows.append(ListInfo(code, language.name, kind, len(listed.entries), origin))
    return rows


def install(source: str | PathLike[str] = PUBLISHER_URL, *, rot13: bool | None = None) -> Installed:
    """Installs all the lists in a URL, zip, folder or file, or none. `rot13=None` tells from the letters."""
    reader = archives.ArchiveReader()
    origin, found = _fetch(source, reader)
    if not found:
        raise InputError(f"{origin} has no word list named by its language, such as fra_Latn.txt")
    if rot13 is None:
        rot13 = archives.looks_like_rot13([each.text for each in found])
    is_published = origin.endswith(PurePosixPath(PUBLISHER_URL).name)
    rot13 = is_published if rot13 is None else rot13

    files: dict[str, dict[str, str]] = {}  # for each language, its distinct texts and their names
    for code, name, stored in sorted(found):
        files.setdefault(code, {}).setdefault(codecs.decode(stored, "rot13") if rot13 else stored, name)
    store.add({code: _joined(code, names, is_published) for code, names in files.items()}, origin)
    if reader.left_out:
        names = ", ".join(sorted(reader.left_out))[:200]
        warnings.warn(f"not installed, as no known language is named: {names}; --lists takes any file", stacklevel=2)
    return Installed(sorted(files), store.path(), rot13)


def _joined(code: str, names: dict[str, str], is_trusted: bool) -> WordList:
    """The entries of all a language's files."""
    lists = [parse(text, name, is_trusted=is_trusted) for text, name in names.items()]
    if empty := next((name for name, listed in zip(names.values(), lists, strict=True) if not listed.entries), None):
        raise InputError(f"{empty} is empty; nothing was installed")
    if len(names) > 1:
        warnings.warn(f"the list for {code} is joined from {' and '.join(names.values())}", stacklevel=3)
    entries = [entry for listed in lists for entry in listed.entries]
    lines = [line for listed in lists for line in listed.lines]
    is_trimmed = lines == [entry.text for entry in entries]
    return WordList(entries, None if is_trimmed else lines, any(each.has_wildcards for each in lists))


def _fetch(source: str | PathLike[str], reader: archives.ArchiveReader) -> tuple[str, list[archives.ListFile]]:
    if isinstance(source, str) and source.lower().startswith(("http://", "https://")):
        url = urlsplit(source)
        origin = f"{url.scheme}://{url.netloc.rpartition('@')[2]}{url.path}"  # a query may hold a secret
        return origin, list(reader.file(PurePosixPath(url.path).name, archives.download(source)))
    path = Path(source).expanduser().resolve()
    if path.is_dir():
        return str(path), list(reader.folder(path))
    if not path.is_file():
        raise InputError(f"{source} is not a file, a folder or an http(s) URL")
    return str(path), list(reader.path(path))


def audit(scorer: Scorer, texts: Iterable[str], *, min_rate: float = 0.001, min_lines: int = 2) -> Audit:
    """Ranks the entries that fire on texts known to be clean, and proposes to allow the common ones."""
    counts: Counter[str] = Counter()
    examples: dict[str, str] = {}
    lines = flagged = 0
    for batch in batches(texts):
        lines += sum(map(bool, map(str.strip, batch)))
        suspects = [batch[row] for row in scorer.score(batch).nonzero()[0]]
        for text, result in zip(suspects, scorer.analyze(suspects), strict=True):
            flagged += result.toxic
            fired = {match.entry: match for match in result.matches if match.entry is not None}
            counts.update(fired.keys())
            for entry, match in fired.items():
                examples.setdefault(entry, text[max(match.start - 30, 0) : match.end + 30])
    if not lines:
        raise InputError("the corpus has no text to audit")
    findings = [FiringEntry(entry, count, examples[entry]) for entry, count in counts.most_common()]
    common = [each.entry for each in findings if each.lines >= max(min_lines, min_rate * lines)]
    return Audit(lines, flagged, findings, common)
