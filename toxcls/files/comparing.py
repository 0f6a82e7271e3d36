"""Compares files of translations with their sources."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from toxcls.compare.comparer import Comparer, comparison_row
from toxcls.compare.finding import DOUBT_FIELDS, explained
from toxcls.documents.document import Change
from toxcls.documents.rows import Purpose
from toxcls.formats.table import Reading, Record
from toxcls.formats.write.printed import Printed
from toxcls.review.output import ReviewPage
from toxcls.runs.document import WrittenDocument, asks_for_document
from toxcls.runs.inputs import Item, open_pairs
from toxcls.runs.layouts import RowsWithResults
from toxcls.runs.pipeline import Run
from toxcls.runs.summary import Summary
from toxcls.runs.task import Recipe, Texts
from toxcls.storage import Location, as_names
from toxcls.text.display import highlighted, printable


def compare(
    files: Location | Iterable[Location],
    *,
    source_column: str | None = None,
    target_column: str | None = None,
    html: Location | None = None,
    **options: Any,
) -> Summary:
    """`files` are two aligned files, or one table or bilingual document. `html` names a page for a reviewer."""
    run, reading = Run.taken_from(options, "table"), Reading.taken_from(options)
    purpose = Purpose.of("compare", options)
    source = open_pairs(as_names(files), source_column, target_column, reading, *run.group_columns, purpose=purpose)
    form = run.chosen_format("table", source)
    encoder = Printed(partial(_shown, terminal=run.on_terminal)) if form == "table" else form
    fields = ["verdict", "source_matches", "target_matches", *DOUBT_FIELDS]
    results: RowsWithResults | WrittenDocument
    if asks_for_document(source, run.output, run.format, form, rewrites=False):
        results = WrittenDocument(run.output, source, _change)
    else:
        results = RowsWithResults(run.output, encoder, source, ["source", "target"], fields, run.raw_cells)
    task = Comparing(**options)
    outputs: list[RowsWithResults | WrittenDocument | ReviewPage] = [results] if run.gives_rows else []
    outputs += [ReviewPage(html, task)] if html else []

    def deliver(items: list[Item], records: list[Record], summary: Summary) -> None:
        for item, record in zip(items, records, strict=True):
            if record:
                added = [match["entry"] for match in record["target_matches"] if not match["reason"]]
                summary.add(record["verdict"], added, run.group_of(item))
                summary.to_review += record["review"]
        for output in outputs:
            output.add(items, records)

    recipe, settings = Recipe(Comparing, options), {"command": "compare"}
    return run.process(source, outputs, recipe, deliver, settings=settings, batch_size=1024, task=task)


class Comparing:
    def __init__(self, **options: Any) -> None:
        self._comparer = Comparer(**options)
        self.signature, self.judge = self._comparer.signature, self._comparer.judge

    def __call__(self, rows: Sequence[Texts]) -> list[Record]:
        return list(map(comparison_row, self._comparer.compare([row[0] for row in rows], [row[1] for row in rows])))

    def flags(self, texts: list[str]) -> list[bool]:
        return list(map(any, zip(self.judge.source_matches(texts), self.judge.target_matches(texts), strict=True)))


def _change(record: Record) -> Change:
    return Change(is_doubtful=record["verdict"] == "added" or record["review"])


def _shown(row: Record, terminal: bool) -> str:
    if row["verdict"] is None:
        return f"error    {printable(row['error'])}\n"
    source, target = (highlighted(row[side], row[f"{side}_matches"], terminal) for side in ("source", "target"))
    notes = "".join(f"{'':<8} {explained(row['target'], each)}\n" for each in row["target_matches"])
    place = f"{printable(row['_place'])}\n" if row["_place"] else ""
    return f"{place}{row['verdict']:<8} {source}\n{'review' if row['review'] else '':<8} {target}\n{notes}"
