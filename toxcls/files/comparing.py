"""Compares files of translations with their sources."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, Unpack, cast

from toxcls.compare.comparer import CompareOptions, Comparer, comparison_row
from toxcls.compare.finding import DOUBT_FIELDS, explained
from toxcls.documents.document import Change
from toxcls.documents.rows import Purpose
from toxcls.formats.table import Record
from toxcls.formats.write.printed import Printed
from toxcls.review.output import ReviewPage
from toxcls.runs.inputs import Item, open_pairs
from toxcls.runs.pipeline import Run, RunOptions
from toxcls.runs.summary import Summary
from toxcls.runs.task import Job, Texts
from toxcls.storage import Location, as_names
from toxcls.text.display import highlighted, printable


class _Options(RunOptions, CompareOptions):
    pass


def compare(
    files: Location | Iterable[Location],
    *,
    src_lang: str,
    tgt_lang: str,
    source_column: str | None = None,
    target_column: str | None = None,
    html: Location | None = None,
    **options: Unpack[_Options],
) -> Summary:
    """`files` are two aligned files, or one table or bilingual document. `html` names a page for a reviewer."""
    run, of_task = Run.split({**options, "src_lang": src_lang, "tgt_lang": tgt_lang}, "table")
    purpose = Purpose.of("compare", of_task)
    source = open_pairs(as_names(files), source_column, target_column, run.reading, *run.group_columns, purpose=purpose)
    form, printers = run.chosen_format("table", source), {"table": Printed(partial(_shown, terminal=run.on_terminal))}
    fields = ["verdict", "source_matches", "target_matches", *DOUBT_FIELDS, "warnings", "deleted"]
    outputs = [run.results(source, form, printers, ["source", "target"], fields, _change)] if run.gives_rows else []
    job = Job(Comparing, of_task, {"command": "compare"}, batch_size=1024)
    outputs += [ReviewPage(html, cast(Comparing, job.task).judge, job.signature)] if html else []

    def count(summary: Summary, item: Item, record: Record) -> None:
        added = [match["entry"] for match in record["target_matches"] if not match["reason"]]
        summary.add(record["verdict"], added, run.group_of(item))
        summary.to_review += record["review"]
        summary.deleted += record["deleted"]

    return run.process(source, outputs, job, count)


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
    lines = [explained(row["target"], each) for each in row["target_matches"]] + row["warnings"]
    notes = "".join(f"{'':<8} {printable(line)}\n" for line in lines)
    place = f"{printable(row['_place'])}\n" if row["_place"] else ""
    return f"{place}{row['verdict']:<8} {source}\n{'review' if row['review'] else '':<8} {target}\n{notes}"
