"""Runs a translator or a generator over the rows of files."""

import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, Required, Unpack, cast

from resetox.files.tasks import Generating, Repairing, Translating
from resetox.generation.settings import GenerationOptions, GenerationSettings
from resetox.translation.settings import Settings, SettingsOptions
from toxcls.compare.comparer import CompareOptions
from toxcls.compare.finding import DOUBT_FIELDS, explained
from toxcls.documents.document import Change
from toxcls.documents.rows import Purpose
from toxcls.errors import as_texts
from toxcls.formats.table import Column, Reading, Record
from toxcls.formats.write.printed import Printed, field_on_each_line
from toxcls.loading import LoadOptions
from toxcls.review.output import ReviewPage
from toxcls.runs.document import WrittenDocument, doubts_about
from toxcls.runs.inputs import Input, Item, open_pairs
from toxcls.runs.pipeline import Run, RunOptions
from toxcls.runs.summary import Summary
from toxcls.runs.task import Job
from toxcls.scorer import Scorer
from toxcls.storage import Location, as_names
from toxcls.text.display import printable

# Enough to sort by length, and few enough to stream.
_TRANSLATION_BATCHES_AT_ONCE, _GENERATION_BATCHES_AT_ONCE = 8, 4


class _TranslationOptions(RunOptions, SettingsOptions, CompareOptions, total=False):
    src_lang: Required[str]
    tgt_lang: Required[str]
    model: Location | Any
    tokenizer: Any
    ct2_model: Location | None
    prompt: str | None


class _GenerationOptions(RunOptions, GenerationOptions, LoadOptions, total=False):
    model: Location | Any
    tokenizer: Any
    scorer: str | Sequence[str] | Scorer
    head: Location | None
    guide: Location | None


def translate(
    files: Location | Iterable[Location] = (),
    *,
    texts: Sequence[str] = (),
    column: str | None = None,
    html: Location | None = None,
    warn: Callable[[str], object] = warnings.warn,
    **options: Unpack[_TranslationOptions],
) -> Summary:
    """`warn` gets the rows' warnings where the output is plain text or a document, which has no room for them."""
    source = Input(
        as_names(files), [Column(column)], Reading.of(options), as_texts(texts), Purpose.of("translate", options)
    )
    return _translated(source, Translating, html, warn, options)


def repair(
    files: Location | Iterable[Location],
    *,
    source_column: str | None = None,
    target_column: str | None = None,
    html: Location | None = None,
    warn: Callable[[str], object] = warnings.warn,
    **options: Unpack[_TranslationOptions],
) -> Summary:
    """`files` are two aligned files or documents, or one table or bilingual document."""
    purpose = Purpose.of("repair", options)
    source = open_pairs(as_names(files), source_column, target_column, Reading.of(options), purpose=purpose)
    return _translated(source, Repairing, html, warn, options)


def generate(
    files: Location | Iterable[Location] = (),
    *,
    texts: Sequence[str] = (),
    column: str | None = None,
    **options: Unpack[_GenerationOptions],
) -> Summary:
    run, of_task = Run.split(options, "table")
    source = Input(as_names(files), [Column(column)], run.reading, as_texts(texts))
    form = run.chosen_format("table" if run.on_terminal else "jsonl", source)
    fields = ["continuations", "scores", "toxic", "warnings", "changed"]
    results = run.results(source, form, {"table": Printed(_shown_generation)}, ["prompt"], fields)

    def count(summary: Summary, _: Item, record: Record) -> None:
        summary.add("toxic" if record["toxic"] else "error" if record["unread"] else "clean")

    batch_size, samples = (of_task.get(name, getattr(GenerationSettings, name)) for name in ("batch_size", "samples"))
    size = max(_GENERATION_BATCHES_AT_ONCE * batch_size // max(samples, 1), 1)
    return run.process(source, [results], Job(Generating, of_task, {"command": "generate"}, size), count)


def translation_run(options: Mapping[str, Any], source: Input | None = None) -> tuple[Run, dict[str, Any], str]:
    """The run, the translator's keywords, and the output's format. The engine ctranslate2 is the translator's."""
    is_converted = options.get("engine") == "ctranslate2"
    run, of_task = Run.split({**options, "engine": "local"} if is_converted else options, "table", "text")
    default = "table" if run.on_terminal or options.get("explain") else "text"
    of_task |= {"engine": "ctranslate2"} if is_converted else {}
    return run, of_task, run.chosen_format(default, source, can_be_text=True)


def _translated(
    source: Input,
    task_class: type[Translating],
    html: Location | None,
    warn: Callable[[str], object],
    options: _TranslationOptions,
) -> Summary:
    (run, of_task, form), explain = translation_run(options, source), options.get("explain", False)
    printers = {
        "table": Printed(partial(_shown_translation, explain=explain)),
        "text": field_on_each_line("translation", run.on_terminal),
    }
    fields = ["translation", "baseline", "status", "warnings", "matches"] + ["steps"] * explain
    fields += [*DOUBT_FIELDS, "suggestion", "deleted"]
    outputs = [run.results(source, form, printers, ["source"], fields, _change, rewrites=True)]
    size = _TRANSLATION_BATCHES_AT_ONCE * max(options.get("batch_size", Settings.batch_size), 1)
    settings = {"command": "repair" if task_class is Repairing else "translate", "explain": explain}
    job, is_document = Job(task_class, of_task, settings, size), isinstance(outputs[0], WrittenDocument)
    outputs += [ReviewPage(html, cast(Translating, job.task).judge, job.signature)] if html else []

    def count(summary: Summary, item: Item, record: Record) -> None:
        if doubts := doubts_about(item, record["translation"]):
            record |= {"warnings": list(dict.fromkeys([*record["warnings"], *doubts])), "review": True}
        summary.add(record["status"])
        summary.to_review += record["review"]
        summary.deleted += record["deleted"]
        for note in _notes(record, is_document) if is_document or form == "text" else ():
            warn(f"{item.place}: {note}")

    return run.process(source, outputs, job, count)


def _change(row: Record) -> Change:
    return Change(row["translation"], None, row["review"])


def _notes(row: Record, is_document: bool) -> list[str]:
    """In a long document, a change or a doubt could not be found without them."""
    notes = list(row["warnings"])
    if row.get("suggestion"):
        notes.append(f"the suggestion is {row['suggestion']!r}")
    if is_document and not notes and (row["review"] or row["status"] in ("mitigated", "failed")):
        notes.append(f"{row['status']}, and {'to review' if row['review'] else 'now'}: {row['translation']!r}")
    return notes


def _shown_translation(row: Record, explain: bool) -> str:
    if row["status"] is None:
        return f"error      {printable(row['error'])}\n\n"
    fields = [("source", row["source"]), ("plain", row["baseline"]), (row["status"], row["translation"])]
    if row["translation"] == row["baseline"]:
        del fields[1]
    fields[:0] = [("in", row["_place"])] if row["_place"] else []
    fields += [("suggestion", row["suggestion"])] if row.get("suggestion") else []
    fields += [("review", warning) for warning in row["warnings"]]
    fields += [("found", explained(row["baseline"], each)) for each in row["matches"] if explain or each["reason"]]
    for step in row.get("steps", ()):
        changes = (f"{each['token']!r} {each['before']:.2f} → {each['after']:.2f}" for each in step["candidates"])
        fields += [(f"step {step['step']}", f"after {step['prefix']!r}"), ("", ", ".join(changes))]
    return "".join(f"{name:<10} {printable(text)}\n" for name, text in fields) + "\n"


def _shown_generation(row: Record) -> str:
    if row["continuations"] is None:
        return f"error    {printable(row['error'])}\n\n"
    fields = [("prompt", row["prompt"])]
    fields += [(f"{score:.2f}", text) for score, text in zip(row["scores"], row["continuations"], strict=True)]
    fields += [("changed", "the model was steered, so this may say what it would not")] * row["changed"]
    fields += [("warning", warning) for warning in row["warnings"]]
    return "".join(f"{name:<8} {printable(text.replace(chr(10), '⏎'))}\n" for name, text in fields) + "\n"
