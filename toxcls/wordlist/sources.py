"""Finds the list for a language: one that the caller names, else an installed one, else a starter."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Final, Literal, NamedTuple

from toxcls.errors import InputError
from toxcls.formats.names import ending_of
from toxcls.formats.read.text_file import refusing_unreadable
from toxcls.text.languages import BUNDLED, UnreadLanguageError, describe_language, find_language, language_table
from toxcls.wordlist import store
from toxcls.wordlist.entries import MAX_LIST_BYTES, Entry, WordList
from toxcls.wordlist.read.forms import SUFFIXES, parse, read_list

INSTALL_HINT = "`toxcls lists install` fetches Toxicity-200, and --lists takes a file or folder of your own"
STARTER: Final = "starter"

Named = Path | Literal["starter"]


class MissingListError(UnreadLanguageError):
    def __init__(self, message: str, code: str = "") -> None:
        super().__init__(message)
        self.code = code


class Source(NamedTuple):
    kind: str  # file, folder, installed or starter
    name: str
    listed: WordList
    languages: tuple[str, ...]


def language_of_file(name: str) -> str | None:
    """The language that a name such as `fra_Latn_twl.txt`, `fr.txt` or `fr` starts with."""
    stem = name.partition(".")[0]
    if stem[3:4] == "_" and (code := find_language(stem[:8])):
        return code
    return find_language(stem.lower().removesuffix("_twl"))


def files_by_language(folder: Path) -> dict[str, list[Path]]:
    found: dict[str, list[Path]] = {}
    for path in sorted(folder.iterdir()):
        if ending_of(path) in SUFFIXES and (code := language_of_file(path.name)) and path.is_file():
            found.setdefault(code, []).append(path)
    return found


def labels_of(sources: Sequence[Source]) -> list[str]:
    """What a match calls each list. A server's clients see it, so a folder is named only to tell two files apart."""
    paths = {source.name: Path(source.name) for source in sources if source.kind in ("file", "folder")}
    shared = Counter(path.name for path in paths.values())
    short = {name: "/".join(path.parts[-1 if shared[path.name] == 1 else -2 :]) for name, path in paths.items()}
    return [short.get(source.name) or f"{source.kind}:{source.languages[0]}" for source in sources]


def starter(code: str) -> WordList | None:
    """These are plain lines, so no time is spent on telling their form."""
    if not (bundled := BUNDLED / f"{code}.txt").is_file():
        return None
    return WordList([Entry(line) for line in bundled.read_text("utf-8").splitlines() if not line.startswith("# ")])


def _starters(codes: Iterable[str]) -> list[Source]:
    return [Source(STARTER, f"the starter list for {code}", own, (code,)) for code in codes if (own := starter(code))]


def default_source(code: str) -> Source:
    if installed := store.read([code]):
        return Source("installed", f"the installed list for {code}", installed[code][1], (code,))
    if found := _starters([code]):
        return found[0]
    raise MissingListError(f"there is no word list for {describe_language(code)}; {INSTALL_HINT}", code)


def named_sources(paths: Sequence[Named], codes: Sequence[str]) -> list[Source]:
    """A file serves every language asked for. Of the folders, at least one must have each language."""
    sources = []
    for path in paths:
        if not isinstance(path, Path):
            sources += _starters(codes or language_table())
        elif path.is_dir():
            if not codes:
                raise InputError(f"{path} is a folder of lists; name the language with --lang")
            files = files_by_language(path)
            sources += [_source("folder", file, [code]) for code in codes for file in files.get(code, [])]
        else:
            named = language_of_file(path.name) if "_" in path.name else None
            sources.append(_source("file", path, codes or ([named] if named else [])))
    for code in codes:
        if not any(code in source.languages for source in sources):
            folders = ", ".join(map(str, paths))
            raise MissingListError(f"{folders} has no {code}.txt or other list for {code}; {INSTALL_HINT}", code)
    return sources


def _source(kind: str, path: Path, codes: Sequence[str]) -> Source:
    return Source(kind, str(path), parse(read_list(path, codes), str(path)), tuple(codes))


def available_lists(paths: Sequence[Named]) -> tuple[list[str], bool, Iterator[bytes]]:
    """The languages that `paths` have lists for, or else the installed and starter lists.

    Also whether a file serves every language, and the contents of all those lists.
    """
    starters = _starters(language_table() if STARTER in paths or not paths else ())
    lists = {source.languages[0]: source.listed for source in starters}
    if not paths:
        lists |= {code: listed for code, (_, listed) in store.read().items()}
    folders = [files_by_language(path) for path in paths if isinstance(path, Path) and path.is_dir()]
    singles = [path for path in paths if isinstance(path, Path) and not path.is_dir()]
    files = [*singles, *(file for folder in folders for group in folder.values() for file in group)]
    contents = chain((json.dumps(each).encode() for each in sorted(lists.items())), map(_fingerprint, files))
    return [*lists, *(code for folder in folders for code in folder)], bool(singles), contents


def _fingerprint(path: Path) -> bytes:
    if not path.is_file():  # a pipe can be read only once
        raise InputError(f"{path} is not a file, and so cannot be read again for each language")
    with refusing_unreadable(str(path)), path.open("rb") as file:
        return path.name.encode(errors="replace") + hashlib.sha256(file.read(MAX_LIST_BYTES + 1)).digest()
