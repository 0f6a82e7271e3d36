"""Gathers the entries that `toxcls.load("etox", ...)` asks for."""

import hashlib
import warnings
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from toxcls.errors import InputError, as_list
from toxcls.scorer import Scorer
from toxcls.storage import Location
from toxcls.text.languages import resolve_language
from toxcls.wordlist.entries import Entry, checked
from toxcls.wordlist.etox import EtoxCompatibleScorer
from toxcls.wordlist.read.forms import parse, read_list
from toxcls.wordlist.read.suspects import is_wildcard
from toxcls.wordlist.scorer import WordListScorer
from toxcls.wordlist.sources import (
    INSTALL_HINT,
    STARTER,
    Named,
    available_lists,
    default_source,
    labels_of,
    named_sources,
)

GivenWord = str | tuple[str, float] | tuple[str, float, str]

_DOTLESS_I = {"tur_Latn", "azj_Latn", "crh_Latn"}


def load_word_list(
    *,
    lang: str | Iterable[str] | None = None,
    lists: Location | Iterable[Location] | None = None,
    words: Iterable[GivenWord] | None = None,
    allow: Location | Iterable[Location] = (),
    look_alikes: bool | str = False,
    wildcards: bool = False,
    etox_compatible: bool = False,
    threshold: float = 0.5,
    threads: int = 1,
) -> Scorer:
    codes = tuple(dict.fromkeys(map(resolve_language, [lang] if isinstance(lang, str) else lang or ())))
    if paths := _paths(lists):
        sources = named_sources(paths, codes)
    elif words is not None:
        sources = []
    elif codes:
        sources = [default_source(code) for code in codes]
    else:
        raise InputError("name a language with --lang, or a word list with --lists")

    entries: list[Entry] = []
    names: list[str] = []
    etox_lines: list[tuple[str, str]] = []
    for source, label in zip(sources, labels_of(sources), strict=True):
        listed = source.listed
        if not listed.entries:
            raise InputError(f"the list {source.name} is empty; {INSTALL_HINT}")
        if listed.has_wildcards and not (wildcards or etox_compatible):
            _refuse_wildcards(listed.entries, source.name)
        entries += (
            [each._replace(turkic=True) for each in listed.entries] if _is_turkic(source.languages) else listed.entries
        )
        names += [label] * len(listed.entries)
        if etox_compatible:
            etox_lines += [(line, label) for line in listed.lines]
    given = [_entry(word, _is_turkic(codes)) for word in as_list(words or (), "words")]  # type: ignore[arg-type]
    entries += given
    names += ["words"] * len(given)
    if not entries:
        raise InputError(f"`words` is empty; give at least one, or leave it out: {INSTALL_HINT}")

    origin = "+".join(dict.fromkeys([source.kind for source in sources] + (["words"] if given else [])))
    allowed = allowed_phrases(allow)
    if etox_compatible:
        if allowed or look_alikes or wildcards:
            raise InputError("the original ETOX has no allow-list, no look-alike spellings and no wildcards")
        return EtoxCompatibleScorer(etox_lines + [(entry.text, "words") for entry in given], codes, origin, threshold)
    if not wildcards:
        _refuse_wildcards(given, "`words`")
    return WordListScorer(entries, names, allowed, codes, origin, look_alikes, threshold, threads, wildcards)


def names_a_list(options: Mapping[str, Any]) -> bool:
    return bool(options.get("lists")) or options.get("words") is not None


def survey(options: Mapping[str, Any]) -> tuple[list[str], bool, str]:
    """The languages that have a list of their own, whether one serves all, and a hash of all that is listed."""
    paths, words = _paths(options.get("lists")), options.get("words")
    codes, serves_all, contents = available_lists(paths) if paths or words is None else ([], True, iter(()))
    found = hashlib.sha256(ascii([words, allowed_phrases(options.get("allow"))]).encode())
    for content in contents:
        found.update(hashlib.sha256(content).digest())
    return codes, serves_all, found.hexdigest()[:12]


def _paths(lists: Location | Iterable[Location] | None) -> list[Named]:
    given = [lists] if isinstance(lists, str | PathLike) else lists or ()
    paths: list[Named] = [STARTER if each == STARTER else Path(each).expanduser() for each in given]
    if missing := next((path for path in paths if isinstance(path, Path) and not path.exists()), None):
        raise InputError(f"the list {missing} does not exist; {INSTALL_HINT}")
    if STARTER in paths and Path(STARTER).exists() and Path(STARTER) not in paths:
        warnings.warn("the list `starter` is the shipped one; write ./starter for your own of that name", stacklevel=1)
    return paths


def _refuse_wildcards(entries: Iterable[Entry], origin: str) -> None:
    if starred := next((entry.text for entry in entries if is_wildcard(entry.text)), None):
        raise InputError(f"{origin} has {starred!r}, which would match only with its star; give --wildcards")


def _is_turkic(codes: Sequence[str]) -> bool:
    return bool(codes) and _DOTLESS_I.issuperset(codes)


def _entry(word: GivenWord, turkic: bool) -> Entry:
    entry = Entry(*word) if isinstance(word, tuple | list) else Entry(word)
    return checked(entry._replace(turkic=turkic))


def allowed_phrases(allow: Location | Iterable[Location] | None) -> list[str]:
    """A lone string is a file, as for `lists`; in a list, strings are phrases and paths are files."""
    phrases = []
    for item in [Path(allow)] if isinstance(allow, str | PathLike) else allow or ():
        if isinstance(item, PathLike):
            phrases += [entry.text for entry in parse(read_list(Path(item)), str(item), is_allow_list=True).entries]
        else:
            phrases.append(checked(Entry(item)).text)
    return phrases
