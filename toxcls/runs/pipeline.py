"""The run that every row-by-row command makes: read, do the task, write, count."""

import hashlib
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import Any, Self

from toxcls.documents.document import Change
from toxcls.documents.rows import DocumentTable
from toxcls.errors import InputError
from toxcls.formats.names import FORMATS, format_of
from toxcls.formats.table import Column, Reading, ReadingOptions, Record, optional_column
from toxcls.formats.write.encoder import Encoder
from toxcls.options import split_options
from toxcls.runs.checkpoints import ResumableWriter
from toxcls.runs.document import WrittenDocument, asks_for_document
from toxcls.runs.inputs import Input, Item, refused
from toxcls.runs.layouts import RowsWithResults
from toxcls.runs.output import Output, check_outputs
from toxcls.runs.saved import Settings, settings_of
from toxcls.runs.summary import Summary
from toxcls.runs.task import Job
from toxcls.storage import Location, as_names
from toxcls.text.batches import batches

_BATCHES_FOR_A_WORKER = 4

DoneBatches = Iterator[tuple[list[Item], list[Record]]]
Count = Callable[[Summary, Item, Record], None]
"""Counts a good row. It may add to the row's result, which is written afterwards."""


class RunOptions(ReadingOptions, total=False):
    """The keywords of every row-by-row command, named as their flags are."""

    format: str | None
    output: Location | None
    resume: bool
    restart: bool
    raw_cells: bool
    summary: bool
    summary_by: str | None
    engine: str
    ray_address: str | None


@dataclass
class Run:
    reading: Reading
    format: str | None = None
    output: Path | None = None
    resume: bool = False
    restart: bool = False
    raw_cells: bool = False
    summary: bool = False
    summary_by: str | None = None
    engine: str = "local"
    ray_address: str | None = None

    is_quiet = False  # no option: a shard's run leaves the progress bar to its folder's

    @classmethod
    def split(cls, options: Mapping[str, Any], *printed: str) -> tuple[Self, dict[str, Any]]:
        """A run, and the keywords that are left for its task. `printed` are the command's formats for people."""
        own, others = split_options(RunOptions, options)
        run = cls(Reading.of(options), **split_options(ReadingOptions, own)[1])
        run.output, run.summary = as_path(run.output), run.summary or run.summary_by is not None
        if run.format not in (None, *printed, *FORMATS[1:]):
            raise InputError(f"the format must be one of {', '.join([*printed, *FORMATS[1:]])}, not {run.format!r}")
        if run.engine not in ("local", "ray"):
            raise InputError(f"there is no engine {run.engine!r}")
        if run.resume and run.restart:
            raise InputError("give --resume or --restart, not both")
        if run.ray_address and run.engine != "ray":
            raise InputError("--ray-address needs --engine ray")
        return run, others

    @property
    def group_columns(self) -> list[Column]:
        """To be read last."""
        return optional_column(self.summary_by, "--summary-by")

    def group_of(self, item: Item) -> str:
        return item.texts[-1].strip() or "(none)" if self.summary_by else ""

    @property
    def on_terminal(self) -> bool:
        return str(self.output) in ("None", "-") and sys.stdout.isatty()

    @property
    def gives_rows(self) -> bool:
        """With no output, the summary stands in their place."""
        return bool(self.output) or not self.summary

    def chosen_format(self, default: str, source: Input | None = None, *, can_be_text: bool = False) -> str:
        named = (source.format_for if source else format_of)(self.output) if self.output else None
        return self.format or (named if named and (named != "text" or can_be_text) else default)

    def results(
        self,
        source: Input,
        form: str,
        printers: Mapping[str, Encoder],
        echoes: Sequence[str],
        fields: Sequence[str],
        change: Callable[[Record], Change] | None = None,
        *,
        rewrites: bool = False,
    ) -> Output:
        """The input's rows with their results; or, if that is asked for, its document with each row's `change`."""
        if change and asks_for_document(source, self.output, self.format, form, rewrites=rewrites):
            return WrittenDocument(self.output, source, change)
        return RowsWithResults(self.output, printers.get(form, form), source, echoes, fields, self.raw_cells)

    def writer(self, source: Input, outputs: Sequence[Output], job: Job) -> ResumableWriter:
        check_outputs(outputs, [*source.names, *side_inputs(job.options)])
        source.screen_with(job.task.flags)
        stamps, writes_files = list(map(_stamp, source.names)), all(output.part for output in outputs)
        if self.resume and not (outputs and writes_files):
            raise InputError("--resume needs every output to be a file")
        given = job.settings | _input_settings(source) | {"input": [each or "a pipe" for each in stamps]}
        given |= {"format": self.format, "raw_cells": self.raw_cells}
        given |= {"outputs": [str(each.path or "-") for each in outputs], "fields": [each.fields for each in outputs]}
        can_skip = writes_files and all(stamps)
        return ResumableWriter(outputs, settings_of(job.signature, given), restart=self.restart, can_skip=can_skip)

    def process(self, source: Input, outputs: Sequence[Output], job: Job, count: Count) -> Summary:
        is_typed = "-" in source.names and sys.stdin.isatty()
        rows_show_progress = self.on_terminal and bool(outputs)
        with (
            self.writer(source, outputs, job) as writer,
            progress(writer.rows_done, hidden=rows_show_progress or self.is_quiet) as advance,
        ):
            summary = Summary(writer.state, job.signature, writer.to_review)
            pending = batches(islice(source, writer.rows_done, None), 1 if is_typed else job.batch_size, _length)
            for items, results in _until_a_bad_row(self._done(job, pending), source):
                for at, (item, result) in enumerate(zip(items, results, strict=True)):
                    if not item.error and "error" in result:
                        items[at] = item = refused(item, f"{item.place}: {result['error']}", source.reading)
                    if item.error:
                        results[at] = {}
                        summary.add("error", group=self.group_of(item))
                    else:
                        count(summary, item, result)
                for output in outputs:
                    output.add(items, results)
                writer.advance(len(items), summary.state, summary.to_review)
                advance(len(items))
        return summary

    def _done(self, job: Job, pending: Iterable[list[Item]]) -> DoneBatches:
        if self.engine == "local":
            yield from ((batch, job.task([item.texts for item in batch])) for batch in pending)
            return
        from toxcls.runs.engines import ray_pool

        # Reading, writing and resuming stay here, so the rows are those of the local engine, in its order.
        with ray_pool(job, job, self.ray_address, None, job.signature) as pool:
            for wave in batches(pending, _BATCHES_FOR_A_WORKER * pool.size, lambda _: 0):  # a bad row ends one
                rows = [[item.texts for item in batch] for batch in wave]
                done = dict(pool.map(lambda own, rows: own.task(rows), rows))
                for at, batch in enumerate(wave):
                    if isinstance(done[at], Exception):
                        raise RuntimeError(f"the batch from {batch[0].place}: {done[at]}")
                    yield batch, done[at]


def _until_a_bad_row(done: DoneBatches, source: Input) -> DoneBatches:
    """A row that will stop the run starts a batch of its own, so that those before it are written."""
    for items, results in done:
        bad = next((at for at, each in enumerate(results) if "error" in each), 0)
        if bad and source.reading.on_error == "stop":
            yield items[:bad], results[:bad]
            yield items[bad:], results[bad:]
        else:
            yield items, results


def _stamp(name: str) -> str | None:
    """What changes when a file does. None for a pipe, which cannot be told from the last one."""
    if name == "-" or not (path := Path(name)).is_file():
        return None
    status = path.stat()
    return f"{path.resolve()}|{status.st_size} bytes|changed {datetime.fromtimestamp(status.st_mtime, UTC)}"


def reading_settings(reading: Reading) -> Settings:
    return asdict(reading) | {"languages": None}  # the signature has them, in one spelling


def _input_settings(source: Input) -> Settings:
    settings = reading_settings(source.reading) | {
        each.flag[2:].replace("-", "_"): each.given for each in source.columns
    }
    texts = hashlib.sha256(ascii(source.texts).encode()).hexdigest()[:12] if source.texts else None
    # What the reader made of the input, which another version might read otherwise.
    tables = [len(each.texts) if isinstance(each, DocumentTable) else each.names for each in source.tables]
    return settings | {"texts": texts, "input_layout": tables}


def as_path(location: Location | None) -> Path | None:
    return None if location is None else Path(location)


def side_inputs(options: Mapping[str, Any]) -> list[str]:
    """The files that a scorer's options name. No output may take the place of one."""
    return [name for option in ("lists", "allow", "glossary", "calibration") for name in as_names(options.get(option))]


def _length(item: Item) -> int:
    return sum(len(value) for row in item.rows for value in row.record.values() if isinstance(value, str | bytes))


@contextmanager
def progress(
    done: int, hidden: bool = False, unit: str = "rows", total: int | None = None
) -> Iterator[Callable[[int], object]]:
    if hidden or not sys.stderr.isatty():
        yield lambda _: None
        return
    from tqdm import tqdm

    with tqdm(initial=done, total=total, unit=f" {unit}", leave=False, delay=2) as meter:
        yield meter.update
