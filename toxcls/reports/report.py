"""The result of an evaluation, in a form that the terminal, the JSON and the page all read."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from toxcls.reports.statistics import Estimate
from toxcls.text.display import aligned, printable
from toxcls.text.words import Span

FORMAT = 1

Figure = Estimate | float | int | None


class Sheet(NamedTuple):
    """One table. `columns` gives each key's heading and number format."""

    title: str
    columns: dict[str, tuple[str, str]]
    rows: dict[str, dict[str, Figure]]

    def lines(self) -> list[str]:
        return list(filter(None, [self.title, *aligned(list(self.cells()))]))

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
    notes: dict[str, Marked]  # lines that are no method's output, such as the reference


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

    def as_text(self) -> str:
        return "".join(printable(line) + "\n" for sheet in self.sheets.values() for line in [*sheet.lines(), ""])

    def as_json(self) -> dict[str, object]:
        figures = {name: sheet.rows for name, sheet in self.sheets.items()}
        found = {"format": FORMAT, "signatures": self.signatures, **figures, "sweep": self.sweep}
        return dict(as_json(found | {"examples": self.examples}))


def _shown(figure: Figure, form: str) -> str:
    return "-" if figure is None else figure.shown(form) if isinstance(figure, Estimate) else format(figure, form)


def as_json(value: Any) -> Any:
    """Named tuples become objects, at any depth."""
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {key: as_json(each) for key, each in value.items()}
    return [as_json(each) for each in value] if isinstance(value, list | tuple) else value
