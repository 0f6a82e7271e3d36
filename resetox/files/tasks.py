"""What each command computes for a batch of rows. torch is imported only when a task is made."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from typing import Any

from resetox.translation.result import Translation
from toxcls import InputError
from toxcls.compare.judge import Judge
from toxcls.compare.unread import UNREAD_TARGET
from toxcls.formats.table import Record
from toxcls.runs.task import Texts


class Translating:
    def __init__(self, **options: Any) -> None:
        from resetox.translation.translator import Translator, check_text

        self._translator, self._check = Translator(**options), check_text
        self.signature, self.judge = self._translator.signature, self._translator.judge

    def __call__(self, rows: Sequence[Texts]) -> list[Record]:
        records = _records(
            rows, self._check, lambda good: [_with_approval(row, self.judge) for row in self._rows(good)]
        )
        return [{"error": UNREAD_TARGET} if each.get("unread") else each for each in records]

    def flags(self, texts: list[str]) -> list[bool]:
        return list(map(bool, self.judge.source_matches(texts)))

    def _rows(self, rows: Sequence[Texts]) -> list[Translation]:
        return self._translator.translate([row[0] for row in rows])


class Repairing(Translating):
    def _rows(self, rows: Sequence[Texts]) -> list[Translation]:
        return self._translator.repair([row[0] for row in rows], [row[1] for row in rows])


class Generating:
    def __init__(self, **options: Any) -> None:
        from resetox.generation.generator import Generator

        self._generator = Generator(**options)
        self._check, self._scorer = self._generator.tokenize, self._generator.scorer
        self.signature = self._generator.signature

    def __call__(self, rows: Sequence[Texts]) -> list[Record]:
        return _records(rows, self._check, lambda good: self._generator.generate(row[0] for row in good))

    def flags(self, texts: list[str]) -> list[bool]:
        return [result.toxic for result in self._scorer.analyze(texts)]


def _with_approval(row: Translation, judge: Judge) -> Translation:
    """A text that a reviewer has accepted needs no review, and an accepted suggestion is put in."""
    if not row.review:
        return row
    if row.suggestion and judge.decisions.accepts(row.source, row.suggestion):
        return replace(row, translation=row.suggestion, suggestion=None, status="mitigated", warnings=[], review=False)
    if row.status != "failed" and judge.decisions.accepts(row.source, row.translation):
        return replace(row, warnings=[], review=False)
    return row


def _records(
    rows: Sequence[Texts], check: Callable[[str], object], compute: Callable[[Sequence[Texts]], Sequence[Any]]
) -> list[Record]:
    """A row that fails the check is bad alone."""
    errors = {}
    for at, row in enumerate(rows):
        try:
            check(row[0])
        except InputError as error:
            errors[at] = {"error": str(error)}
    done = iter(compute([row for at, row in enumerate(rows) if at not in errors]))
    return [errors.get(at) or asdict(next(done)) for at in range(len(rows))]
