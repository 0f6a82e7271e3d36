"""Scores the rows of files."""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Unpack

from toxcls.documents.document import Change
from toxcls.documents.rows import DocumentTable, Purpose
from toxcls.errors import InputError, as_texts
from toxcls.files.tasks import Scoring, ScoringOptions, scoring_job
from toxcls.formats.names import format_of
from toxcls.formats.table import Column, Record, optional_column
from toxcls.formats.write.printed import Printed, field_on_each_line
from toxcls.runs.inputs import Input, Item
from toxcls.runs.pipeline import Run
from toxcls.runs.shards.folders import is_sharded
from toxcls.runs.shards.names import json_lines_name, same_name
from toxcls.runs.summary import Summary
from toxcls.storage import Location, as_names
from toxcls.text.display import highlighted, printable
from toxcls.text.languages import is_auto

_TABLE_ROW = "{:>6}  {:>5}  {:<7}  {}\n"


def score(
    files: Location | Iterable[Location] = (),
    *,
    texts: Sequence[str] = (),
    column: str | None = None,
    lang_column: str | None = None,
    censor: bool = False,
    include: str | None = None,
    workers: int | None = None,
    **options: Unpack[ScoringOptions],
) -> Summary:
    (run, of_task), names = Run.split(options, "table", "text"), as_names(files)
    settings = {"command": "score", "censor": censor, "column": column, "lang_column": lang_column}
    job = scoring_job(Scoring, of_task | {"by_language": bool(lang_column), "censor": censor}, settings)
    columns = [Column(column), *optional_column(lang_column, "--lang-column"), *run.group_columns]
    reading, purpose = run.reading, Purpose.of("score", options)
    # A row says which language it was read in, wherever that may not be the one that the user named.
    names_language = is_auto(options.get("lang")) or bool(options.get("fallback_lang"))
    fields = ["score", "toxic", "labels", "matches"] + ["read_as"] * names_language + ["censored"] * censor

    def count(summary: Summary, item: Item, record: Record) -> None:
        entries = [match["entry"] for match in record["matches"]]
        summary.add("toxic" if record["toxic"] else "clean", entries, run.group_of(item))

    def score_rows(source: Input, run: Run, fields: list[str]) -> Summary:
        printers = {"table": _table(run.on_terminal), "text": field_on_each_line("censored", run.on_terminal)}
        form, change = score_format(run, censor, source), partial(_change, censor=censor)
        if not run.gives_rows:
            return run.process(source, [], job, count)
        results = run.results(source, form, printers, ["text"], fields, change, rewrites=censor)
        return run.process(source, [results], job, count)

    if not is_sharded(names, include, workers):
        return score_rows(Input(names, columns, reading, as_texts(texts), purpose), run, fields)
    if texts:
        raise InputError("a folder of shards must be the only input; leave out --text")

    def name_of(shard: str) -> str:
        has_no_room = not censor and (reading.input_format or format_of(shard)) == "text"
        return json_lines_name(shard) if has_no_room else same_name(shard)

    def do_file(name: str, run: Run, _: list[Path]) -> Summary:
        source = Input([name], columns, reading, purpose=purpose)
        if isinstance(source.tables[0], DocumentTable):
            raise InputError(f"{name} is a document, and no shard of rows; name such files one by one")
        run.summary = not run.output
        run.format = source.tables[0].kind if name_of(name) == same_name(name) else "jsonl"
        # Every shard has `error`, so that a run can go on with --on-error mark.
        return score_rows(source, run, fields + ["error"] * (reading.on_error == "stop"))

    from toxcls.runs.shards.mirroring import mirror_folder

    return mirror_folder(names[0], include, workers, run, job, do_file, [(run.output, name_of)])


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
