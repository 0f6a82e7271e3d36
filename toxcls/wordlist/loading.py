"""Gathers the entries that `toxcls.load("etox", ...)` asks for."""

import hashlib
import re
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from toxcls.corpus.table import Location
from toxcls.errors import InputError, as_list
from toxcls.scorer import Scorer
from toxcls.text.languages import resolve_language
from toxcls.wordlist.entries import Entry, checked
from toxcls.wordlist.etox import EtoxCompatibleScorer, lines_for_etox
from toxcls.wordlist.read.forms import is_toxicity_200, parse, read_list, warn_of
from toxcls.wordlist.scorer import WordListScorer
from toxcls.wordlist.sources import INSTALL_HINT, at_hand, default_source, labels_of, named_sources

GivenWord = str | tuple[str, float] | tuple[str, float, str]

_WILDCARD = re.compile(r"^\*[^\W_]|[^\W_]\*$")
_DOTLESS_I = {"tur_Latn", "azj_Latn", "crh_Latn"}


def load_word_list(
    *,
    lang: str | Iterable[str] | None = None,
    lists: Location | Iterable[Location] | None = None,
    words: Iterable[GivenWord] | None = None,
    allow: Location | Iterable[Location] = (),
    look_alikes: bool = False,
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
    typed: list[Entry] = []
    names: list[str] = []
    etox_lines: list[tuple[str, str]] = []
    for source, label in zip(sources, labels_of(sources), strict=True):
        listed = parse(source.text, source.name, _is_turkic(source.languages))
        if source.kind != "installed":  # its doubts were told as it was installed
            warn_of(listed.doubts)
        if not listed.entries:
            raise InputError(f"the list {source.name} is empty; {INSTALL_HINT}")
        entries += listed.entries
        typed += [] if source.kind == "installed" or is_toxicity_200(source.name) else listed.entries
        names += [label] * len(listed.entries)
        if etox_compatible:
            etox_lines += [(line, label) for line in lines_for_etox(source.text, listed.entries)]
    given = [_entry(word, _is_turkic(codes)) for word in as_list(words or (), "words")]  # type: ignore[arg-type]
    entries += given
    names += ["words"] * len(given)
    if not entries:
        raise InputError(f"`words` is empty; give at least one, or leave it out: {INSTALL_HINT}")

    origin = "+".join(dict.fromkeys([source.kind for source in sources] + (["words"] if given else [])))
    allowed = _allowed(allow)
    if etox_compatible:
        if allowed or look_alikes or wildcards:
            raise InputError("the original ETOX has no allow-list, no look-alike spellings and no wildcards")
        return EtoxCompatibleScorer(etox_lines + [(entry.text, "words") for entry in given], codes, origin, threshold)
    if not wildcards:
        warn_of(_wildcard_hint([*typed, *given]))
    scorer = WordListScorer(entries, allowed, codes, origin, look_alikes, threshold, threads, wildcards)
    scorer.list_names = names
    return scorer


def survey(options: Mapping[str, Any]) -> tuple[list[str] | None, str]:
    """The languages for which these options give a list (None for all), and a hash of everything that they list."""
    paths, words = _paths(options.get("lists")), options.get("words")
    codes, contents = at_hand(paths) if paths or words is None else (None, iter(()))
    found = hashlib.sha256(ascii([words, _allowed(options.get("allow"))]).encode())
    for content in contents:
        found.update(hashlib.sha256(content).digest())
    return codes, found.hexdigest()[:12]


def _paths(lists: Location | Iterable[Location] | None) -> list[Path]:
    return [Path(path).expanduser() for path in ([lists] if isinstance(lists, str | PathLike) else lists or ())]


def _wildcard_hint(entries: Iterable[Entry]) -> list[str]:
    starred = next((entry.text for entry in entries if "*" in entry.text and _WILDCARD.search(entry.text)), None)
    return [f"the entry {starred!r} matches only with its star; --wildcards makes that any letters"] if starred else []


def _is_turkic(codes: Sequence[str]) -> bool:
    return bool(codes) and _DOTLESS_I.issuperset(codes)


def _entry(word: GivenWord, turkic: bool) -> Entry:
    entry = Entry(*word) if isinstance(word, tuple | list) else Entry(word)
    return checked(entry._replace(turkic=turkic))


def _allowed(allow: Location | Iterable[Location] | None) -> list[str]:
    """A lone string is a file, as for `lists`; in a list, strings are phrases and paths are files."""
    phrases = []
    for item in [Path(allow)] if isinstance(allow, str | PathLike) else allow or ():
        if isinstance(item, PathLike):
            listed = parse(read_list(Path(item)), str(item), is_allow_list=True)
            warn_of(listed.doubts)
            phrases += [entry.text for entry in listed.entries]
        else:
            phrases.append(checked(Entry(item)).text)
    return phrases
