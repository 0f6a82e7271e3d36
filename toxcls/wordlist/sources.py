"""Finds the list for a language: one that the caller names, else an installed one, else a starter."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from toxcls.errors import InputError
from toxcls.text.languages import BUNDLED, UnreadLanguageError, describe_language, find_language
from toxcls.wordlist import store
from toxcls.wordlist.entries import decode_list, read_list

INSTALL_HINT = "`toxcls lists install` fetches Toxicity-200, and --lists takes a file or folder of your own"
LIST_SUFFIXES = (".txt", ".tsv", ".csv")


class MissingListError(UnreadLanguageError):
    pass


class Source(NamedTuple):
    kind: str  # file, folder, installed or starter
    name: str
    text: str
    languages: tuple[str, ...]


def language_of_file(name: str) -> str | None:
    """The language that a name such as `fra_Latn_twl.txt` or `fr.txt` starts with."""
    stem = name.partition(".")[0]
    if stem[3:4] == "_" and (code := find_language(stem[:8])):
        return code
    return find_language(stem.lower().removesuffix("_twl"))


def files_by_language(folder: Path) -> dict[str, list[Path]]:
    found: dict[str, list[Path]] = {}
    for path in sorted(folder.iterdir()):
        if path.suffix.lower() in LIST_SUFFIXES and (code := language_of_file(path.name)):
            found.setdefault(code, []).append(path)
    return found


def starter(code: str) -> str | None:
    bundled = BUNDLED / f"{code}.txt"
    return decode_list(bundled.read_bytes(), bundled.name) if bundled.is_file() else None


def default_source(code: str) -> Source:
    if (text := store.read(code)) is not None:
        return Source("installed", f"the installed list for {code}", text, (code,))
    if (text := starter(code)) is not None:
        return Source("starter", f"the starter list for {code}", text, (code,))
    raise MissingListError(f"there is no word list for {describe_language(code)}; {INSTALL_HINT}")


def named_sources(paths: Sequence[Path], codes: Sequence[str]) -> list[Source]:
    """A file serves every language asked for. Of the folders, at least one must have each language."""
    sources = []
    for path in paths:
        if path.is_dir():
            if not codes:
                raise InputError(f"{path} is a folder of lists; name the language with --lang")
            files = files_by_language(path)
            sources += [
                Source("folder", str(file), read_list(file), (code,)) for code in codes for file in files.get(code, [])
            ]
        elif path.exists():
            named = language_of_file(path.name) if "_" in path.name else None
            sources.append(Source("file", str(path), read_list(path), tuple(codes or filter(None, [named]))))
        else:
            raise InputError(f"the list {path} does not exist; {INSTALL_HINT}")
    for code in codes:
        if not any(code in source.languages for source in sources):
            folders = ", ".join(map(str, paths))
            raise MissingListError(f"{folders} has no {code}.txt or {code}_twl.txt; {INSTALL_HINT}")
    return sources
