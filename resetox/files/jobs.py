"""Runs a translator or a generator over the rows of files."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

from resetox.files.tables import shown_generation, shown_translation
from resetox.files.tasks import Generating, Repairing, Translating
from resetox.generation.settings import GenerationSettings
from resetox.translation.settings import Settings
from toxcls.compare.finding import DOUBT_FIELDS
from toxcls.documents.document import Change
from toxcls.documents.rows import Purpose
from toxcls.errors import as_texts
from toxcls.formats.table import Column, Reading, Record
from toxcls.formats.write.printed import Printed, field_on_each_line
from toxcls.review.output import ReviewPage
from toxcls.runs.document import WrittenDocument, asks_for_document, doubts_about
from toxcls.runs.inputs import Input, Item, open_pairs
from toxcls.runs.layouts import RowsWithResults
from toxcls.runs.pipeline import Run
from toxcls.runs.summary import Summary
from toxcls.runs.task import Recipe
from toxcls.storage import Location, as_names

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
    """`warn` gets the rows' warnings where the output is plain text or a document, which has no room for them."""
    purpose = Purpose.of("translate", options)
    source = Input(as_names(files), [Column(column)], Reading.taken_from(options), as_texts(texts), purpose)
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
    """`files` are two aligned files or documents, or one table or bilingual document."""
    purpose = Purpose.of("repair", options)
    source = open_pairs(as_names(files), source_column, target_column, Reading.taken_from(options), purpose=purpose)
    return _translated(source, Repairing, html, warn, options)


def generate(
    files: Location | Iterable[Location] = (), *, texts: Sequence[str] = (), column: str | None = None, **options: Any
) -> Summary:
    source = Input(as_names(files), [Column(column)], Reading.taken_from(options), as_texts(texts))
    run = Run.taken_from(options, "table")
    form = run.chosen_format("table" if run.on_terminal else "jsonl", source)
    encoder = Printed(shown_generation) if form == "table" else form
    fields = ["continuations", "scores", "toxic", "warnings"]
    results = RowsWithResults(run.output, encoder, source, ["prompt"], fields, run.raw_cells)

    def deliver(items: list[Item], records: list[Record], summary: Summary) -> None:
        results.add(items, records)
        for record in filter(None, records):
            summary.add("toxic" if record["toxic"] else "error" if record["unread"] else "clean")

    batch_size, samples = (options.get(name, getattr(GenerationSettings, name)) for name in ("batch_size", "samples"))
    size = max(_GENERATION_BATCHES_AT_ONCE * batch_size // max(samples, 1), 1)
    recipe, settings = Recipe(Generating, options), {"command": "generate"}
    return run.process(source, [results], recipe, deliver, settings=settings, batch_size=size)


def translation_run(options: dict[str, Any], source: Input | None = None) -> tuple[Run, str]:
    """Removes the run's keywords from `options`, and gives the output's format too."""
    of_the_translator = {"engine": options.pop("engine")} if options.get("engine") == "ctranslate2" else {}
    run = Run.taken_from(options, "table", "text")
    options |= of_the_translator
    default = "table" if run.on_terminal or options.get("explain") else "text"
    return run, run.chosen_format(default, source, can_be_text=True)


def _translated(
    source: Input,
    task_class: type[Translating],
    html: Location | None,
    warn: Callable[[str], object],
    options: dict[str, Any],
) -> Summary:
    (run, form), explain = translation_run(options, source), options.get("explain", False)
    printers = {
        "table": Printed(partial(shown_translation, explain=explain)),
        "text": field_on_each_line("translation", run.on_terminal),
    }
    fields = ["translation", "baseline", "status", "warnings", "matches"] + (["steps"] if explain else [])
    doubt_fields = [*DOUBT_FIELDS, "suggestion"] if task_class is Repairing else list(DOUBT_FIELDS)
    results: RowsWithResults | WrittenDocument
    if is_document := asks_for_document(source, run.output, run.format, form, rewrites=True):
        results = WrittenDocument(run.output, source, lambda row: Change(row["translation"], None, row["review"]))
    else:
        encoder = printers.get(form, form)
        results = RowsWithResults(run.output, encoder, source, ["source"], fields + doubt_fields, run.raw_cells)
    task = task_class(**options)
    outputs: list[RowsWithResults | WrittenDocument | ReviewPage] = [results]
    outputs += [ReviewPage(html, task)] if html else []

    def deliver(items: list[Item], records: list[Record], summary: Summary) -> None:
        for item, record in zip(items, records, strict=True):
            if record and (doubts := doubts_about(item, record["translation"])):
                record |= {"warnings": [*record["warnings"], *doubts], "review": True}
        for output in outputs:
            output.add(items, records)
        for item, record in zip(items, records, strict=True):
            if record:
                summary.add(record["status"])
                summary.to_review += record["review"]
            for note in _notes(record, is_document) if record and (is_document or form == "text") else ():
                warn(f"{item.place}: {note}")

    size = _TRANSLATION_BATCHES_AT_ONCE * max(options.get("batch_size", Settings.batch_size), 1)
    recipe, command = Recipe(task_class, options), "repair" if task_class is Repairing else "translate"
    settings = {"command": command, "explain": explain}
    return run.process(source, outputs, recipe, deliver, settings=settings, batch_size=size, task=task)


def _notes(row: Record, is_document: bool) -> list[str]:
    """In a long document, a change or a doubt could not be found without them."""
    notes = list(row["warnings"])
    if row.get("suggestion"):
        notes.append(f"the text was left as it is; the suggestion is {row['suggestion']!r}")
    if is_document and not notes and (row["review"] or row["status"] in ("mitigated", "failed")):
        notes.append(f"{row['status']}, and {'to review' if row['review'] else 'now'}: {row['translation']!r}")
    return notes
