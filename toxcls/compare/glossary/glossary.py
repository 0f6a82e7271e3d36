"""Looks a source text up in several files at once."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from toxcls.compare.glossary.decisions import Decisions, Entry
from toxcls.compare.glossary.dictd import Dictionary
from toxcls.compare.glossary.phrases import Found
from toxcls.compare.glossary.table import read_table
from toxcls.compare.glossary.tbx import read_tbx
from toxcls.errors import InputError
from toxcls.formats.read.text_file import blaming
from toxcls.storage import Location, as_names
from toxcls.text.forms import folded_words, word_spans, written_words


class Term(NamedTuple):
    start: int
    end: int
    translations: list[str]
    is_own: bool  # and not from a dictionary


class Glossary:
    """Tables, TBX files and dictd dictionaries, known by their names. `source` and `target` are FLORES codes."""

    def __init__(self, files: Location | Iterable[Location] | None, source: str, target: str) -> None:
        entries: list[Entry] = []
        paths: list[Path] = []
        self._dictionaries: list[Dictionary] = []
        for name in as_names(files):
            paths.append(path := _checked(name))
            if path.suffix.lower() == ".index":
                self._dictionaries.append(Dictionary(name, source, target))
                paths.append(self._dictionaries[-1].body)
            elif path.suffix.lower() == ".tbx":
                entries += (Entry(*pair) for pair in read_tbx(name, source, target))
            else:
                entries += read_table(name, source, target)
        self.decisions = Decisions(entries, source, target)
        self.signature = hashlib.sha256(b"".join(map(_digest, paths))).hexdigest()[:12]

    def __bool__(self) -> bool:
        return bool(self.decisions or self._dictionaries)

    def terms_in(self, source_text: str) -> list[Term]:
        """Longest first, and own terms before a dictionary's.

        Words that are listed as they stand hide other forms, except that no dictionary hides an own term.
        """
        spans = word_spans(source_text) if self else []
        words = [source_text[start:end] for start, end in spans]
        own = list(self.decisions.faithful.phrases.among(words))
        translations: dict[tuple[int, int, bool], list[str]] = defaultdict(list)
        for found in own:
            wanted = (self.decisions.faithful.translations[at] for at in found.entries)
            translations[found.first, found.last, True] += wanted
        for book, found in _looked_up([each for each in self._dictionaries if not each.is_thesaurus], words, own):
            for entry in found.entries:
                translations[found.first, found.last, False] += book.translations(entry)
        terms = [
            Term(spans[first][0], spans[last][1], list(dict.fromkeys(listed)), is_own)
            for (first, last, is_own), listed in translations.items()
            if listed
        ]
        return sorted(terms, key=lambda term: (term.start - term.end, not term.is_own, term.start))

    def synonyms(self, word: str) -> list[str]:
        """In the source language, first sense first."""
        words = written_words(word)
        listed = (
            synonym
            for book in self._dictionaries
            for found in book.phrases.among(words)
            if (found.first, found.last) == (0, len(words) - 1)
            for entry in found.entries
            for synonym in book.synonyms(entry)
        )
        return [synonym for synonym in dict.fromkeys(listed) if folded_words(synonym) != folded_words(word)]


def _looked_up(books: Sequence[Dictionary], words: list[str], own: list[Found]) -> list[tuple[Dictionary, Found]]:
    hits = [(book, found) for book in books for found in book.phrases.among(words)]
    exact = {(found.first, found.last) for found in own + [found for _, found in hits] if found.is_exact}
    return [(book, found) for book, found in hits if found.is_exact or (found.first, found.last) not in exact]


def _checked(name: str) -> Path:
    path = Path(name)
    with blaming(name):
        if not path.is_file():  # a pipe could not be read again for the signature
            raise InputError(
                f"cannot read {name}: {'it is no plain file' if path.exists() else 'there is no such file'}"
            )
    if (stem := name.removesuffix(".dz")).endswith(".dict") and (index := Path(stem).with_suffix(".index")).is_file():
        raise InputError(f"{name} is a dictionary's body; give {index}")
    return path


def _digest(path: Path) -> bytes:
    with blaming(str(path)), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
