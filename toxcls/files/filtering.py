"""Drops the toxic rows or pairs of files, and gives the others as they are."""

import os
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

from toxcls.errors import InputError
from toxcls.files.density import Weighing, cheapest_task, check_density
from toxcls.files.dropping import Rule, count_row, filter_blocks
from toxcls.files.tasks import Scoring, ScoringPairs
from toxcls.formats.table import Column, Reading, Record, optional_column
from toxcls.loading import uses_models
from toxcls.runs.blocks import is_plain_text
from toxcls.runs.inputs import Input, Item, open_pairs
from toxcls.runs.layouts import CopiedRows, RowsWithResults
from toxcls.runs.pipeline import Run, as_path
from toxcls.runs.shards.mirroring import Sharding
from toxcls.runs.shards.names import json_lines_name, same_name
from toxcls.runs.summary import Summary
from toxcls.runs.task import Recipe, RowTask
from toxcls.storage import Location, as_names

_COLUMN_OPTIONS = "column", "lang_column", "source_column", "target_column"
_FOR_PAIRS = "--max-difference, --source-column and --target-column are for pairs; give both languages"


def filter(
    files: Location | Iterable[Location],
    *,
    keep: str = "clean",
    max_difference: int | None = None,
    max_density: float | None = None,
    target_output: Location | None = None,
    rejects: Location | None = None,
    **options: Any,
) -> Summary:
    """With `src_lang` and `tgt_lang`, `files` are pairs: two aligned files, or one table."""
    if keep not in ("clean", "toxic") or (max_difference or 0) < 0:
        raise InputError("keep must be clean or toxic, and max_difference at least 0")
    run, rule = Run.taken_from(options, "text"), Rule(keep, max_difference, check_density(max_density))
    names, reading = as_names(files), Reading.taken_from(options)
    sharding = Sharding.taken_from(options, names)
    columns = {name: options.pop(name, None) for name in _COLUMN_OPTIONS}
    task_class = cheapest_task(needs_density=max_density is not None or run.summary, needs_matches=bool(rejects))
    recipe = _recipe(options, rule, columns, task_class)
    opened = partial(_opened, recipe, reading, columns, run.group_columns)
    settings = {"command": "filter", "summary": run.summary and max_density is None, "rejects": bool(rejects)}
    settings |= rule._asdict() | columns
    recipe = recipe._replace(uses_models=uses_models(options.get("scorer", ())))
    if not sharding:
        return _filter(opened(names), run, recipe, rule, settings, target_output, rejects)
    if target_output:
        raise InputError("--target-output is for two aligned files; each shard must hold both sides of its pairs")

    def do_file(name: str, run: Run, task: RowTask, further: list[Path]) -> Summary:
        source = opened([name])
        kind = source.tables[0].kind
        run.format, run.output = kind if run.output or kind == "text" else "jsonl", run.output or Path(os.devnull)
        return _filter(source, run, recipe, rule, settings, None, next(iter(further), None), task)

    outputs = [(run.output, same_name), (rejects, json_lines_name)]
    summary = sharding.mirror(run, reading, recipe, do_file, outputs, settings)
    summary.drops.include(rule.max_density or 0.0)
    return summary


def _filter(
    source: Input,
    run: Run,
    recipe: Recipe,
    rule: Rule,
    settings: dict[str, Any],
    target_output: Location | None,
    rejects: Location | None,
    task: RowTask | None = None,
) -> Summary:
    is_pairs, weighs = recipe.task_class is ScoringPairs, recipe.task_class is Weighing
    if (len(source.tables) == 2) != (target_output is not None):
        raise InputError("two aligned files need --output and --target-output, which is for them alone")

    paths = [run.output, as_path(target_output)][: len(source.tables)]
    kept = [
        CopiedRows(path, run.format or source.format_for(path), source, side, run.raw_cells)
        for side, path in enumerate(paths)
    ]
    if is_pairs and len(kept) == 1 and kept[0].form == "text":
        raise InputError("a table of pairs cannot be written as text, which has one column")
    dropped = [_rejects(Path(rejects), source, is_pairs, run.raw_cells)] if rejects else []

    def deliver(items: list[Item], records: list[Record], summary: Summary) -> None:
        summary.drops.include(rule.max_density or 0.0)
        staying, leaving, reasons = [], [], []
        for item, record in zip(items, records, strict=True):
            fault = rule.fault(record) if record else None
            if record and bool(fault) == (rule.keep == "toxic"):
                staying.append(item)
            else:
                leaving.append(item)
                reasons.append(record | {"reason": "bad row" if item.error else fault or "clean"})
            if record:
                count_row(summary, record, bool(fault), weighs, run.group_of(item))
        for output in kept:
            output.add(staying)
        for results in dropped:
            results.add(leaving, reasons)

    task = task or recipe.make()
    scorer = getattr(task, "scorer", None)
    needs_rows = dropped or run.summary or run.on_terminal or run.engine != "local" or kept[0].form != "text"
    if not needs_rows and scorer and scorer.abilities.scores_utf8 and is_plain_text(source):
        with run.writer(source, kept, recipe, task, settings) as writer:
            return filter_blocks(source, scorer, rule, task if weighs else None, kept[0], writer, run.is_quiet)
    return run.process(source, [*kept, *dropped], recipe, deliver, settings=settings, task=task)


def _recipe(options: dict[str, Any], rule: Rule, columns: dict[str, Any], for_texts: type[Scoring]) -> Recipe:
    column, lang_column, *sides = columns.values()
    if "src_lang" in options or "tgt_lang" in options:
        if not ("src_lang" in options and "tgt_lang" in options) or column or lang_column or "lang" in options:
            raise InputError("pairs take --src-lang and --tgt-lang, and none of --lang, --lang-column and --column")
        if rule.max_density is not None:
            raise InputError("--max-density is for single texts; pairs have --max-difference")
        return Recipe(ScoringPairs, options)
    if any(sides) or rule.max_difference is not None:
        raise InputError(_FOR_PAIRS)
    return Recipe(for_texts, options | {"by_language": bool(lang_column)})


def _opened(recipe: Recipe, reading: Reading, columns: dict[str, Any], groups: list[Column], names: list[str]) -> Input:
    column, lang_column, source, target = columns.values()
    if recipe.task_class is ScoringPairs:
        return open_pairs(names, source, target, reading, *groups)
    return Input(names, [Column(column), *optional_column(lang_column, "--lang-column"), *groups], reading)


def _rejects(path: Path, source: Input, is_pairs: bool, verbatim: bool) -> RowsWithResults:
    sides = ["source", "target"] if is_pairs else []
    fields = [f"{side}_{name}" for side in sides for name in ("score", "matches")] or ["score", "matches"]
    form = source.format_for(path) or "jsonl"
    return RowsWithResults(
        path, "jsonl" if form == "text" else form, source, sides or ["text"], ["reason", *fields], verbatim
    )
