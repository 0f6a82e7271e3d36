"""Runs a translator or a generator over the rows of files."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

from resetox.files.tables import shown_generation, shown_translation
from resetox.files.tasks import Generating, Repairing, Translating
from resetox.generation.settings import GenerationSettings
from resetox.translation.settings import Settings
from toxcls.compare import DOUBT_FIELDS, JUDGE_EDITION, ReviewPage
from toxcls.corpus import (
    Column,
    Input,
    Item,
    Location,
    Printed,
    Reading,
    Recipe,
    Record,
    RowsWithResults,
    Run,
    Summary,
    as_names,
    field_on_each_line,
    open_pairs,
)
from toxcls.errors import as_texts
from toxcls.text import resolve_language

# Enough to sort by length, and few enough to stream.
_TRANSLATION_BATCHES_AT_ONCE, _GENERATION_BATCHES_AT_ONCE = 8, 4


def translate(
    files: Location | Iterable[Location] = (),
    *,
    texts: Sequence[str] = (),
    column: str | None = None,
    html: Location | None = None,
    warn: Callable[[str], object] = warnings.warn,
    **options: Any,
) -> Summary:
    """`warn` gets the rows' warnings where the output is plain text, which has no room for them."""
    source = Input(as_names(files), [Column(column)], Reading.taken_from(options), as_texts(texts))
    return _translated(source, Translating, html, warn, options)


def repair(
    files: Location | Iterable[Location],
    *,
    source_column: str | None = None,
    target_column: str | None = None,
    html: Location | None = None,
    warn: Callable[[str], object] = warnings.warn,
    **options: Any,
) -> Summary:
    """`files` are two aligned files, or one table."""
    source = open_pairs(as_names(files), source_column, target_column, Reading.taken_from(options))
    return _translated(source, Repairing, html, warn, options)


def generate(
    files: Location | Iterable[Location] = (), *, texts: Sequence[str] = (), column: str | None = None, **options: Any
) -> Summary:
    source = Input(as_names(files), [Column(column)], Reading.taken_from(options), as_texts(texts))
    run = Run.taken_from(options, "table")
    form = run.chosen_format("table" if run.on_terminal else "jsonl")
    encoder = Printed(shown_generation) if form == "table" else form
    fields = ["continuations", "scores", "toxic", "warnings"]
    results = RowsWithResults(run.output, encoder, source, ["prompt"], fields, run.raw_cells)

    def deliver(items: list[Item], records: list[Record], summary: Summary) -> None:
        results.add(items, records)
        for record in filter(None, records):
            summary.add("toxic" if record["toxic"] else "clean")

    batch_size, samples = (options.get(name, getattr(GenerationSettings, name)) for name in ("batch_size", "samples"))
    size = max(_GENERATION_BATCHES_AT_ONCE * batch_size // max(samples, 1), 1)
    return run.process(source, [results], Recipe(Generating, options), deliver, batch_size=size)


def translation_run(options: dict[str, Any]) -> tuple[Run, str]:
    """Removes the run's keywords from `options`, and gives the output's format too."""
    of_the_translator = {"engine": options.pop("engine")} if options.get("engine") == "ctranslate2" else {}
    run = Run.taken_from(options, "table", "text")
    options |= of_the_translator
    return run, run.chosen_format("table" if run.on_terminal or options.get("explain") else "text", can_be_text=True)


def _translated(
    source: Input,
    task_class: type[Translating],
    html: Location | None,
    warn: Callable[[str], object],
    options: dict[str, Any],
) -> Summary:
    (run, form), explain = translation_run(options), options.get("explain", False)
    for name in options.keys() & {"src_lang", "tgt_lang"}:  # before the seconds that torch takes to import
        resolve_language(options[name])
    printers = {
        "table": Printed(partial(shown_translation, explain=explain)),
        "text": field_on_each_line("translation", run.on_terminal),
    }
    fields = ["translation", "baseline", "status", "warnings", "matches"] + (["steps"] if explain else [])
    doubt_fields = [*DOUBT_FIELDS, "suggestion"] if task_class is Repairing else list(DOUBT_FIELDS)
    results = RowsWithResults(
        run.output, printers.get(form, form), source, ["source"], fields + doubt_fields, run.raw_cells
    )
    task = task_class(**options)
    outputs: list[RowsWithResults | ReviewPage] = [results, ReviewPage(html, task)] if html else [results]

    def deliver(items: list[Item], records: list[Record], summary: Summary) -> None:
        for output in outputs:
            output.add(items, records)
        for item, record in zip(items, records, strict=True):
            if record:
                summary.add(record["status"])
                summary.to_review += record["review"]
            for warning in record.get("warnings", ()) if form == "text" else ():
                warn(f"{item.place}: {warning}")
            if form == "text" and record.get("suggestion"):
                warn(f"{item.place}: the text was left as it is; the suggestion is {record['suggestion']!r}")

    size = _TRANSLATION_BATCHES_AT_ONCE * max(options.get("batch_size", Settings.batch_size), 1)
    return run.process(
        source,
        outputs,
        Recipe(task_class, options, JUDGE_EDITION, doubt_fields),
        deliver,
        settings=explain,
        batch_size=size,
        task=task,
    )
