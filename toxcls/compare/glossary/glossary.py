"""Looks a source text up in several files at once."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from toxcls.compare.glossary import dictd_articles
from toxcls.compare.glossary.decisions import Decisions, GlossaryRow
from toxcls.compare.glossary.dictd import Dictionary
from toxcls.compare.glossary.table import read_table
from toxcls.compare.glossary.tbx import read_tbx
from toxcls.errors import InputError
from toxcls.formats.read.text_file import refusing_unreadable
from toxcls.pretrained import digest_of
from toxcls.storage import Location, as_names
from toxcls.text.forms import folded_words


class Term(NamedTuple):
    start: int
    end: int
    translations: list[str]
    is_own: bool  # and not from a dictionary


class Glossary:
    """Tables, TBX files and dictd dictionaries, known by their names. `source` and `target` are FLORES codes."""

    def __init__(self, files: Location | Iterable[Location] | None, source: str, target: str) -> None:
        rows: list[GlossaryRow] = []
        paths: list[Path] = []
        self._dictionaries: list[Dictionary] = []
        for name in as_names(files):
            paths.append(path := _checked(name))
            if path.suffix.lower() == ".index":
                self._dictionaries.append(Dictionary(name, source, target))
                paths.append(self._dictionaries[-1].body)
            elif path.suffix.lower() == ".tbx":
                rows += (GlossaryRow(*pair) for pair in read_tbx(name, source, target))
            else:
                rows += read_table(name, source, target)
        self.decisions = Decisions(rows, source, target)
        self.signature = digest_of(paths)

    def __bool__(self) -> bool:
        return bool(self.decisions or self._dictionaries)

    def terms_in(self, source_text: str) -> list[Term]:
        """Longest first, and own terms before a dictionary's.

        Words that are listed as they stand hide other forms, except that no dictionary hides an own term.
        """
        own = list(self.decisions.faithful.in_text(source_text))
        books = (book for book in self._dictionaries if not book.is_thesaurus)
        looked_up = [(book, match) for book in books for match in book.headwords.in_text(source_text)]
        exact = {match.span for match in own if match.is_exact} | {each.span for _, each in looked_up if each.is_exact}
        translations = defaultdict(list, {(match.span, True): match.values for match in own})
        for book, match in looked_up:
            if match.is_exact or match.span not in exact:
                for at in match.values:
                    translations[match.span, False] += dictd_articles.translations(book.article(at))
        terms = [
            Term(*span, list(dict.fromkeys(each)), is_own) for (span, is_own), each in translations.items() if each
        ]
        return sorted(terms, key=lambda term: (term.start - term.end, not term.is_own, term.start))

    def synonyms(self, word: str) -> list[str]:
        """In the source language, first sense first."""
        whole = folded_words(word)
        listed = (
            synonym
            for book in self._dictionaries
            for match in book.headwords.in_text(word)
            if folded_words(word[slice(*match.span)]) == whole
            for at in match.values
            for synonym in dictd_articles.synonyms(book.article(at))
        )
        return [synonym for synonym in dict.fromkeys(listed) if folded_words(synonym) != whole]


def _checked(name: str) -> Path:
    path = Path(name)
    with refusing_unreadable(name):
        if not path.is_file():  # a pipe could not be read again for the signature
            raise InputError(
                f"cannot read {name}: {'it is no plain file' if path.exists() else 'there is no such file'}"
            )
    if (stem := name.removesuffix(".dz")).endswith(".dict") and (index := Path(stem).with_suffix(".index")).is_file():
        raise InputError(f"{name} is a dictionary's body; give {index}")
    return path
