"""Drops the toxic rows or pairs of files, and gives the others as they are."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Unpack

from toxcls.errors import InputError
from toxcls.files.density import DensityScoring, cheapest_task, check_density
from toxcls.files.dropping import Rule, filter_blocks
from toxcls.files.tasks import PairScoring, Scoring, ScoringOptions, scoring_job
from toxcls.formats.table import Column, Record, optional_column
from toxcls.runs.blocks import is_plain_text
from toxcls.runs.inputs import Input, Item, open_pairs
from toxcls.runs.layouts import CopiedRows, DroppedRows
from toxcls.runs.pipeline import Run, as_path
from toxcls.runs.shards.folders import is_sharded
from toxcls.runs.shards.names import json_lines_name, same_name
from toxcls.runs.summary import Summary
from toxcls.runs.task import Job
from toxcls.storage import Location, as_names


def filter(
    files: Location | Iterable[Location],
    *,
    column: str | None = None,
    lang_column: str | None = None,
    src_lang: str | None = None,
    tgt_lang: str | None = None,
    source_column: str | None = None,
    target_column: str | None = None,
    keep: str = "clean",
    max_difference: int | None = None,
    max_density: float | None = None,
    target_output: Location | None = None,
    rejects: Location | None = None,
    include: str | None = None,
    workers: int | None = None,
    **options: Unpack[ScoringOptions],
) -> Summary:
    """With `src_lang` and `tgt_lang`, `files` are pairs: two aligned files, or one table."""
    if keep not in ("clean", "toxic") or (max_difference or 0) < 0:
        raise InputError("keep must be clean or toxic, and max_difference at least 0")
    direction = {"src_lang": src_lang, "tgt_lang": tgt_lang} if src_lang or tgt_lang else {}
    run, of_task = Run.split({**options, **direction}, "text")
    rule, names = Rule(keep, max_difference, check_density(max_density)), as_names(files)
    settings = {"command": "filter", "summary": run.summary and max_density is None, "rejects": bool(rejects)}
    settings |= rule._asdict() | {"column": column, "lang_column": lang_column}
    settings |= {"source_column": source_column, "target_column": target_column}
    if direction:
        if not (src_lang and tgt_lang) or column or lang_column or "lang" in options:
            raise InputError("pairs take --src-lang and --tgt-lang, and none of --lang, --lang-column and --column")
        if max_density is not None:
            raise InputError("--max-density is for single texts; pairs have --max-difference")
        job = scoring_job(PairScoring, of_task, settings)
    elif source_column or target_column or max_difference is not None:
        raise InputError("--max-difference, --source-column and --target-column are for pairs; give both languages")
    else:
        task_class = cheapest_task(needs_density=max_density is not None or run.summary, needs_matches=bool(rejects))
        job = scoring_job(task_class, of_task | {"by_language": bool(lang_column)}, settings)

    def opened(names: list[str]) -> Input:
        if direction:
            return open_pairs(names, source_column, target_column, run.reading, *run.group_columns)
        columns = [Column(column), *optional_column(lang_column, "--lang-column"), *run.group_columns]
        return Input(names, columns, run.reading)

    def do_file(name: str, run: Run, further: list[Path]) -> Summary:
        source = opened([name])
        kind = source.tables[0].kind
        run.format, run.output = kind if run.output or kind == "text" else "jsonl", run.output or Path(os.devnull)
        return _filter(source, run, job, rule, None, next(iter(further), None))

    if not is_sharded(names, include, workers):
        summary = _filter(opened(names), run, job, rule, target_output, rejects)
    elif target_output:
        raise InputError("--target-output is for two aligned files; each shard must hold both sides of its pairs")
    else:
        from toxcls.runs.shards.mirroring import mirror_folder

        outputs = [(run.output, same_name), (rejects, json_lines_name)]
        summary = mirror_folder(names[0], include, workers, run, job, do_file, outputs)
    summary.drops.include(rule.max_density)
    return summary


def _filter(
    source: Input, run: Run, job: Job, rule: Rule, target_output: Location | None, rejects: Location | None
) -> Summary:
    is_pairs, has_density = job.task_class is PairScoring, job.task_class is DensityScoring
    if (len(source.tables) == 2) != (target_output is not None):
        raise InputError("two aligned files need --output and --target-output, which is for them alone")
    copies = [
        CopiedRows(path, run.format or source.format_for(path), source, side, run.raw_cells)
        for side, path in enumerate([run.output, as_path(target_output)][: len(source.tables)])
    ]
    if is_pairs and len(copies) == 1 and copies[0].form == "text":
        raise InputError("a table of pairs cannot be written as text, which has one column")
    dropped = [_rejects(Path(rejects), source, is_pairs, run.raw_cells)] if rejects else []

    def count(summary: Summary, item: Item, record: Record) -> None:
        fault = rule.add_row(summary, record, has_density, run.group_of(item))
        if bool(fault) != (rule.keep == "toxic"):
            record["reason"] = fault or "clean"

    task = job.task
    needs_rows = dropped or run.summary or run.on_terminal or run.engine != "local" or copies[0].form != "text"
    if not needs_rows and isinstance(task, Scoring) and task.scorer.abilities.scores_utf8 and is_plain_text(source):
        with run.writer(source, copies, job) as writer:
            return filter_blocks(source, task, rule, copies[0], writer, run.is_quiet)
    return run.process(source, [*copies, *dropped], job, count)


def _rejects(path: Path, source: Input, is_pairs: bool, verbatim: bool) -> DroppedRows:
    sides = ["source", "target"] if is_pairs else []
    fields = [f"{side}_{name}" for side in sides for name in ("score", "matches")] or ["score", "matches"]
    form = source.format_for(path) or "jsonl"
    return DroppedRows(
        path, "jsonl" if form == "text" else form, source, sides or ["text"], ["reason", *fields], verbatim
    )
