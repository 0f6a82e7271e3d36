"""Takes the strings of a request apart into texts for the translator, and builds each one's answer from their rows."""

from collections.abc import Sequence
from itertools import chain, islice
from typing import Any

from resetox.translation.result import Translation, confidence_of_all, worst
from toxcls.documents.html import Html
from toxcls.documents.lines import TOKEN


class RequestTexts:
    def __init__(self, strings: Sequence[str], are_html: bool) -> None:
        self._pages = list(map(Html, strings)) if are_html else None
        self._parts = [page.texts for page in self._pages] if self._pages else [[each] for each in strings]
        self.texts = list(chain.from_iterable(self._parts))

    @property
    def words(self) -> list[str]:
        """Of each string, without its markup."""
        return [TOKEN.sub("", "\n".join(texts)) for texts in self._parts]

    def answered(self, translations: Sequence[Translation]) -> dict[str, list[Any]]:
        """A page is as bad and as doubtful as its worst text."""
        left = iter(translations)
        groups = [list(islice(left, len(texts))) for texts in self._parts]
        written = [[row.translation for row in rows] for rows in groups]
        pages = zip(self._pages, written, strict=True) if self._pages else None
        return {
            "translatedText": [page.translated(own) for page, own in pages] if pages else [own[0] for own in written],
            "status": [worst(row.status for row in rows) for rows in groups],
            "review": [any(row.review for row in rows) for rows in groups],
            "confidence": list(map(confidence_of_all, groups)),
            "warnings": [list(dict.fromkeys(chain.from_iterable(row.warnings for row in rows))) for rows in groups],
        }
