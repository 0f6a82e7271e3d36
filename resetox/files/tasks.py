"""What each command computes for a batch of rows. torch is imported only when a task is made."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Any

from resetox.files.approvals import with_approval
from resetox.translation.result import Translation
from toxcls import InputError
from toxcls.compare.judge import Judge
from toxcls.compare.unread import UNREAD_TARGET
from toxcls.formats.table import Record
from toxcls.runs.task import Texts


class Translating:
    def __init__(self, **options: Any) -> None:
        from resetox.translation.translator import Translator

        self._translator = Translator(**options)
        self.signature = self._translator.signature

    @property
    def judge(self) -> Judge:

        return self._translator.judge

    def __call__(self, rows: Sequence[Texts]) -> list[Record]:
        from resetox.translation.translator import check_text

        records = _records(rows, check_text, self._approved_rows)
        return [{"error": UNREAD_TARGET} if each.get("unread") else each for each in records]

    def flags(self, texts: list[str]) -> list[bool]:
        return list(map(bool, self.judge.source_matches(texts)))

    def _approved_rows(self, rows: Sequence[Texts]) -> list[Translation]:
        return [with_approval(row, self.judge) if row.review else row for row in self._rows(rows)]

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
