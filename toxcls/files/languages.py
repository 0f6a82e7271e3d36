"""Scores rows that are not all in one language: a column names it, or it is told from the text."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from toxcls.errors import InputError
from toxcls.formats.table import Record
from toxcls.loading import Loader
from toxcls.multilingual.scorer import Codes
from toxcls.runs.task import Texts
from toxcls.scorer import Scorer
from toxcls.text.languages import UnreadLanguageError, is_auto


def language_fields(options: Mapping[str, Any]) -> list[str]:
    """A row says which language it was read in, wherever that may not be the one that the user named."""
    return ["read_as"] if is_auto(options.get("lang")) or options.get("fallback_lang") else []


class RowsByLanguage:
    """With `has_column`, each row's second text names its language."""

    def __init__(self, scorer: str | Sequence[str], has_column: bool, options: dict[str, Any]) -> None:
        if options.get("lang") and not is_auto(options["lang"]):
            raise InputError("--lang-column names each row's language; leave out --lang, or make it --fallback-lang")
        self._has_column = has_column
        self._scorer = Loader(scorer, **options).by_language(detects=is_auto(options.get("lang")))
        self.signature = self._scorer.signature

    def records(self, rows: Sequence[Texts], judge: Callable[[Scorer, list[str]], list[Record]]) -> list[Record]:
        places: dict[Codes, list[int]] = {}
        records: dict[int, Record] = {}
        for at, row in enumerate(rows):
            try:
                places.setdefault(self._scorer.languages_of(row[0], row[1] if self._has_column else ""), []).append(at)
            except UnreadLanguageError as error:
                records[at] = {"error": str(error)}
        for codes, group in places.items():
            found = judge(self._scorer.scorer_for(codes), [rows[at][0] for at in group])
            records.update((at, each | {"read_as": "+".join(codes)}) for at, each in zip(group, found, strict=True))
        return [records[at] for at in range(len(rows))]
