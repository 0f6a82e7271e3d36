"""Does one shard after another: fetches it, runs the pipeline over it, and stores its outputs and then its note."""

import json
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from toxcls.corpus.pipeline import Run
from toxcls.corpus.read.inputs import Item
from toxcls.corpus.shards.folders import Folder, Stamp
from toxcls.corpus.shards.ledger import Mirror, note_of, stopped_name
from toxcls.corpus.summary import Summary
from toxcls.corpus.task import DoneBatches, Recipe, RowTask
from toxcls.errors import InputError

_ENTRIES_NOTED = 200

DoFile = Callable[[str, Run, RowTask, list[Path]], Summary]
"""Takes one file, and writes it to the run's output, if there is one, and to any further paths."""


class Job(NamedTuple):
    """It travels to each worker once."""

    source: Folder
    mirrors: Sequence[Mirror]
    recipe: Recipe
    do_file: DoFile
    run: Run


class Shard(NamedTuple):
    name: str
    stamp: Stamp
    job_hash: str


class Outcome(NamedTuple):
    """All that comes back from a worker. Its size does not grow with the shard's."""

    shard: str
    state: dict[str, Any]
    warnings: list[str]
    error: str | None = None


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

    def _done(self, recipe: Recipe, task: RowTask, pending: Iterable[list[Item]]) -> DoneBatches:
        """A row that the task refuses starts a batch of its own, so that those before it are written."""
        for items, results in super()._done(recipe, task, pending):
            if bad := next((at for at, each in enumerate(results) if "error" in each), 0):
                yield items[:bad], results[:bad]
            yield items[bad:], results[bad:]


class Worker:
    def __init__(self, job: Job) -> None:
        self._job, self._task = job, job.recipe.make()

    def signature(self) -> str:
        return self._task.signature

    def do(self, shard: Shard) -> Outcome:
        source, mirrors = self._job.source, self._job.mirrors
        with ExitStack() as stack:
            heard = stack.enter_context(warnings.catch_warnings(record=True))
            warnings.simplefilter("always", UserWarning)
            path = str(source.fetched(shard.name, Path(stack.enter_context(TemporaryDirectory()))))
            names = [each.name_of(shard.name) for each in mirrors]
            drafts = [
                stack.enter_context(each.folder.scratch()) / Path(name).name
                for each, name in zip(mirrors, names, strict=True)
            ]
            try:
                state, error = self._finish(shard, path, drafts, names), None
            except InputError as problem:
                state, error = {}, _about(source.place(shard.name), path, problem)
                if drafts and drafts[0].exists():
                    mirrors[0].folder.put(drafts[0], stopped_name(names[0]))
                    error += f"; the rows before it are in {mirrors[0].folder.place(stopped_name(names[0]))}"
            told = dict.fromkeys(str(each.message).replace(path, source.place(shard.name)) for each in heard)
        return Outcome(shard.name, state, list(told), error)

    def _finish(self, shard: Shard, path: str, drafts: list[Path], names: list[str]) -> dict[str, Any]:
        _, mirrors, _, do_file, asked = self._job
        run = _ShardRun(output=next(iter(drafts), None), raw_cells=asked.raw_cells, summary_by=asked.summary_by)
        state: dict[str, Any] = _shortened(do_file(path, run, self._task, drafts[1:]).state)
        sizes = [draft.stat().st_size for draft in drafts]
        for (folder, _), draft, name in zip(mirrors, drafts, names, strict=True):
            folder.put(draft, name)
        if mirrors:
            note = {"job": shard.job_hash, "input": shard.stamp, "outputs": sizes, "signature": self.signature()}
            mirrors[0].folder.write(note_of(shard.name), json.dumps(note | {"state": state}).encode())
        return state


def _about(place: str, path: str, problem: InputError) -> str:
    return str(problem).replace(path, place) if path in str(problem) else f"{place}: {problem}"


def _shortened(value: Any) -> Any:
    """A classifier's entries are any words of the corpus, so only the commonest are noted."""
    if isinstance(value, Counter):
        return dict(value.most_common(_ENTRIES_NOTED))
    if isinstance(value, dict):
        return {key: _shortened(each) for key, each in value.items()}
    return list(map(_shortened, value)) if isinstance(value, list | tuple) else value
