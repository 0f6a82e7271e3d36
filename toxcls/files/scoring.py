"""Scores the rows of files."""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from toxcls.documents.document import Change
from toxcls.documents.rows import DocumentTable, Purpose
from toxcls.errors import InputError, as_texts
from toxcls.files.languages import language_fields
from toxcls.files.tasks import Scoring
from toxcls.formats.names import format_of
from toxcls.formats.table import Column, Reading, Record, optional_column
from toxcls.formats.write.printed import Printed, field_on_each_line
from toxcls.loading import uses_models
from toxcls.runs.document import WrittenDocument, asks_for_document
from toxcls.runs.inputs import Input, Item
from toxcls.runs.layouts import RowsWithResults
from toxcls.runs.pipeline import Run
from toxcls.runs.shards.mirroring import Sharding
from toxcls.runs.shards.names import json_lines_name, same_name
from toxcls.runs.summary import Summary
from toxcls.runs.task import Recipe, RowTask
from toxcls.storage import Location, as_names
from toxcls.text.display import highlighted, printable

_TABLE_ROW = "{:>6}  {:>5}  {:<7}  {}\n"


def score(
    files: Location | Iterable[Location] = (),
    *,
    texts: Sequence[str] = (),
    column: str | None = None,
    lang_column: str | None = None,
    censor: bool = False,
    **options: Any,
) -> Summary:
    run, reading = Run.taken_from(options, "table", "text"), Reading.taken_from(options)
    names = as_names(files)
    sharding = Sharding.taken_from(options, names)
    recipe = Recipe(
        Scoring, options | {"by_language": bool(lang_column), "censor": censor}, uses_models(options.get("scorer", ()))
    )
    columns = [Column(column), *optional_column(lang_column, "--lang-column"), *run.group_columns]
    purpose = Purpose.of("score", options)
    fields = ["score", "toxic", "labels", "matches", *language_fields(options)] + (["censored"] if censor else [])
    if not sharding:
        return _score(Input(names, columns, reading, as_texts(texts), purpose), run, recipe, fields, censor)
    if texts:
        raise InputError("a folder of shards must be the only input; leave out --text")

    def name_of(shard: str) -> str:
        has_no_room = not censor and (reading.input_format or format_of(shard)) == "text"
        return json_lines_name(shard) if has_no_room else same_name(shard)

    def do_file(name: str, run: Run, task: RowTask, _: list[Path]) -> Summary:
        source = Input([name], columns, reading, purpose=purpose)
        if isinstance(source.tables[0], DocumentTable):
            raise InputError(f"{name} is a document, and no shard of rows; name such files one by one")
        run.summary = not run.output
        run.format = source.tables[0].kind if name_of(name) == same_name(name) else "jsonl"
        # Every shard has `error`, so that a run can go on with --on-error mark.
        return _score(source, run, recipe, fields + ["error"] * (reading.on_error == "stop"), censor, task)

    settings = {"command": "score", "column": column, "lang_column": lang_column, "censor": censor}
    return sharding.mirror(run, reading, recipe, do_file, [(run.output, name_of)], settings)


def _score(
    source: Input, run: Run, recipe: Recipe, fields: list[str], censor: bool, task: RowTask | None = None
) -> Summary:
    form = score_format(run, censor, source)
    printers = {"table": _table(run.on_terminal), "text": field_on_each_line("censored", run.on_terminal)}
    results: RowsWithResults | WrittenDocument
    if run.gives_rows and asks_for_document(source, run.output, run.format, form, rewrites=censor):
        results = WrittenDocument(run.output, source, partial(_change, censor=censor))
    else:
        results = RowsWithResults(run.output, printers.get(form, form), source, ["text"], fields, run.raw_cells)
    outputs = [results] if run.gives_rows else []

    def deliver(items: list[Item], records: list[Record], summary: Summary) -> None:
        for item, record in zip(items, records, strict=True):
            if record:
                entries = [match["entry"] for match in record["matches"]]
                summary.add("toxic" if record["toxic"] else "clean", entries, run.group_of(item))
        for output in outputs:
            output.add(items, records)

    return run.process(source, outputs, recipe, deliver, settings={"command": "score", "censor": censor}, task=task)


def _change(record: Record, censor: bool) -> Change:
    return Change(masked=record["censored"]) if censor else Change(is_doubtful=record["toxic"])


def score_format(run: Run, censor: bool, source: Input | None = None) -> str:
    form = run.chosen_format("text" if censor else "table", source, can_be_text=censor)
    if form == "text" and not censor:
        raise InputError("--format text gives the censored texts, so it needs --censor")
    return form


def _table(terminal: bool) -> Printed:
    def line(row: Record) -> str:
        if row["score"] is None:
            return _TABLE_ROW.format(row["_number"], "-", "error", printable(row["error"]))
        shown = highlighted(row["censored" if "censored" in row else "text"], row["matches"], terminal)
        shown = f"{printable(row['_place'])}: {shown}" if row["_place"] else shown
        entries = dict.fromkeys(match["entry"] for match in row["matches"] if match["entry"])
        if entries and "censored" not in row:
            shown += printable(f"  [{', '.join(entries)}]")
        return _TABLE_ROW.format(row["_number"], f"{row['score']:.2f}", "toxic" if row["toxic"] else "clean", shown)

    return Printed(line, _TABLE_ROW.format("row", "score", "verdict", "text"))
