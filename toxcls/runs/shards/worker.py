"""Does one shard after another: fetches it, runs the pipeline over it, and stores its outputs and then its note."""

import filecmp
import json
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from toxcls.errors import InputError, first_line
from toxcls.formats.read.formats import open_table
from toxcls.formats.table import BadRowError, Reading
from toxcls.runs.pipeline import Run
from toxcls.runs.saved import agrees
from toxcls.runs.shards.folders import Folder, Stamp
from toxcls.runs.shards.ledger import Mirror, note_of, stopped_name
from toxcls.runs.summary import Summary
from toxcls.runs.task import Job

_ENTRIES_NOTED = 200

DoFile = Callable[[str, Run, list[Path]], Summary]
"""Takes one file, and writes it to the run's output, if there is one, and to any further paths."""


class Shard(NamedTuple):
    name: str
    stamp: Stamp
    is_replayed: bool = False  # its outputs are there already, and are only compared


class Outcome(NamedTuple):
    """All that comes back from a worker. Its size does not grow with the shard's."""

    state: dict[str, Any]
    warnings: list[str]
    error: Exception | None = None


class _ShardRun(Run):
    is_quiet = True

    @contextmanager
    def writer(self, *arguments: Any) -> Iterator[Any]:  # type: ignore[override]
        """At a bad row, the rows before it still become a whole file."""
        problem = None
        with super().writer(*arguments) as writer:
            try:
                yield writer
            except InputError as error:
                if not writer.rows_done:
                    raise
                problem = error
        if problem:
            raise problem


class Worker(NamedTuple):
    source: Folder
    mirrors: Sequence[Mirror]
    job: Job
    do_file: DoFile
    run: Run

    @property
    def signature(self) -> str:
        return self.job.signature

    def toxic_among(self, names: list[str]) -> list[str]:
        texts = {name: self.source.read(name).decode(errors="replace") for name in names}
        return [name for name, text in texts.items() if any(self.job.task.flags(text.splitlines()))]

    def do(self, shard: Shard) -> Outcome:
        """Whatever goes wrong is this shard's fault alone."""
        source, mirrors = self.source, self.mirrors
        for needed in filter(None, [source.path, *(each.folder.drafts for each in mirrors)]):
            if not needed.is_dir():
                raise InputError(f"cannot see {needed}; use a folder that all nodes share, or an object store")
        path = place = source.place(shard.name)
        names, drafts = [each.name_of(shard.name) for each in mirrors], []
        with ExitStack() as stack:
            caught = stack.enter_context(warnings.catch_warnings(record=True))
            warnings.simplefilter("always", UserWarning)
            try:
                path = str(source.fetched(shard.name, Path(stack.enter_context(TemporaryDirectory()))))
                for (folder, _), name in zip(mirrors, names, strict=True):
                    drafts.append(stack.enter_context(folder.scratch()) / Path(name).name)
                state, error = self._finish(shard, path, drafts, names), None
            except Exception as problem:
                state, message = {}, first_line(problem).replace(path, place)
                message = message if place in message else f"{place}: {message}"
                if isinstance(problem, InputError) and drafts and drafts[0].exists() and not shard.is_replayed:
                    with suppress(OSError):
                        mirrors[0].folder.put(drafts[0], stopped_name(names[0]))
                        message += f"; the rows before it are in {mirrors[0].folder.place(stopped_name(names[0]))}"
                kind = BadRowError if isinstance(problem, BadRowError) else InputError
                error = kind(message) if isinstance(problem, InputError) else RuntimeError(message)
            messages = dict.fromkeys(str(each.message).replace(path, place) for each in caught)
        return Outcome(state, list(messages), error)

    def _finish(self, shard: Shard, path: str, drafts: list[Path], names: list[str]) -> dict[str, Any]:
        _, mirrors, _, do_file, asked = self
        run = _ShardRun(asked.reading, raw_cells=asked.raw_cells, summary_by=asked.summary_by)
        run.output = next(iter(drafts), None)
        state: dict[str, Any] = _shortened(do_file(path, run, drafts[1:]).state)
        if shard.is_replayed:
            with TemporaryDirectory() as scratch:
                if not _has_same_rows(mirrors[0].folder.fetched(names[0], Path(scratch)), drafts[0]):
                    raise InputError("its rows differ")
            return state
        sizes = [draft.stat().st_size for draft in drafts]
        for (folder, _), draft, name in zip(mirrors, drafts, names, strict=True):
            folder.put(draft, name)
        if mirrors:
            note = {"input": shard.stamp, "outputs": sizes, "signature": self.signature, "state": state}
            mirrors[0].folder.write(note_of(shard.name), json.dumps(note).encode())
        return state


def _has_same_rows(saved: Path, today: Path) -> bool:
    """The bytes may differ, as those of two versions of a compressor do."""
    if filecmp.cmp(saved, today, shallow=False):
        return True
    tables = [open_table(str(path), [], Reading(header=False)) for path in (saved, today)]
    rows = [(row.record for row in table.rows) for table in tables]
    return all(agrees(old, new) and agrees(new, old) for old, new in zip_longest(*rows))


def _shortened(value: Any) -> Any:
    """A classifier's entries are any words of the corpus, so only the commonest are noted."""
    if isinstance(value, Counter):
        return dict(value.most_common(_ENTRIES_NOTED))
    if isinstance(value, dict):
        return {key: _shortened(each) for key, each in value.items()}
    return list(map(_shortened, value)) if isinstance(value, list | tuple) else value
