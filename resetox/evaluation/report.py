"""The result of a study, in a form that the table, the JSON and the page all read."""

from collections.abc import Iterator
from typing import NamedTuple

from toxcls.statistics import Estimate

FORMAT = 1

Figure = Estimate | float | int | None
Span = tuple[int, int]


class Sheet(NamedTuple):
    """One table. `columns` gives each key's heading and number format."""

    title: str
    columns: dict[str, tuple[str, str]]
    rows: dict[str, dict[str, Figure]]

    def cells(self) -> Iterator[list[str]]:
        keys = [key for key in self.columns if any(row.get(key) is not None for row in self.rows.values())]
        yield ["", *(self.columns[key][0] for key in keys)]
        for name, row in self.rows.items():
            yield [name, *(_shown(row.get(key), self.columns[key][1]) for key in keys)]


class Marked(NamedTuple):
    text: str
    offensive: list[Span]


class Example(NamedTuple):
    source: Marked
    outputs: dict[str, Marked]  # the plain model's first


class SweepPoint(NamedTuple):
    setting: str
    value: float
    still_toxic: float
    labse: float


class Report(NamedTuple):
    signatures: dict[str, str]
    sheets: dict[str, Sheet]
    sweep: list[SweepPoint]
    examples: list[Example]

    def as_json(self) -> dict[str, object]:
        from toxcls.statistics import as_json

        figures = {name: sheet.rows for name, sheet in self.sheets.items()}
        found = {"format": FORMAT, "signatures": self.signatures, **figures, "sweep": self.sweep}
        return dict(as_json(found | {"examples": self.examples}))


def _shown(figure: Figure, form: str) -> str:
    return "-" if figure is None else figure.shown(form) if isinstance(figure, Estimate) else format(figure, form)
