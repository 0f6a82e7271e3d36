"""What `translate`, `repair` and `generate` compute for a batch of rows."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Any

import resetox
from toxcls.corpus.encoders import Record
from toxcls.corpus.engines import Texts
from toxcls.errors import InputError


class Translating:
    def __init__(self, **options: Any) -> None:
        self._translator = resetox.Translator(**options)
        self.signature = self._translator.signature

    def __call__(self, rows: Sequence[Texts]) -> list[Record]:
        from resetox.translator import check_text

        return _records(rows, check_text, self._rows)

    def _rows(self, rows: Sequence[Texts]) -> list[resetox.Translation]:
        return self._translator.translate([row[0] for row in rows])


class Repairing(Translating):
    def _rows(self, rows: Sequence[Texts]) -> list[resetox.Translation]:
        return self._translator.repair([row[0] for row in rows], [row[1] for row in rows])


class Generating:
    def __init__(self, **options: Any) -> None:
        self._generator = resetox.Generator(**options)
        self.signature = self._generator.signature

    def __call__(self, rows: Sequence[Texts]) -> list[Record]:
        return _records(rows, self._generator._tokenize, lambda good: self._generator.generate(row[0] for row in good))


def _records(
    rows: Sequence[Texts], check: Callable[[str], object], work: Callable[[Sequence[Texts]], Sequence[Any]]
) -> list[Record]:
    """A row that fails the check is bad alone."""
    errors = {}
    for at, row in enumerate(rows):
        try:
            check(row[0])
        except InputError as error:
            errors[at] = {"error": str(error)}
    done = iter(work([row for at, row in enumerate(rows) if at not in errors]))
    return [errors.get(at) or asdict(next(done)) for at in range(len(rows))]
