"""The run over a folder: finds the shards that are not finished, hands them to workers, and adds up their counts."""

import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass
from itertools import combinations
from typing import Any, Self

from toxcls.corpus.formats import DOCUMENTS
from toxcls.corpus.pipeline import Run, progress
from toxcls.corpus.ray_engine import ray_running
from toxcls.corpus.shards.cluster import Cluster
from toxcls.corpus.shards.cores import Cores
from toxcls.corpus.shards.folders import Folder, folder_at, is_folder
from toxcls.corpus.shards.ledger import Ledger, Mirror, held, on_any_device, refuse_strangers
from toxcls.corpus.shards.names import shards_among
from toxcls.corpus.shards.worker import DoFile, Job, Outcome, Shard
from toxcls.corpus.summary import Summary
from toxcls.corpus.table import Location, Reading
from toxcls.corpus.task import Recipe
from toxcls.errors import InputError

_HOPELESS = 20  # stopped shards, with none finished
_WARNINGS_SHOWN = 10


@dataclass
class Sharding:
    """The options of a run over a folder, named as their flags are."""

    source: Folder
    include: str | None
    workers: int | None

    @classmethod
    def taken_from(cls, options: dict[str, Any], names: Sequence[str]) -> Self | None:
        """Removes its own keywords from `options`. None if `names` are files."""
        include, workers = options.pop("include", None), options.pop("workers", None)
        if not any(map(is_folder, names)):
            if include or workers:
                raise InputError("--include and --workers are for a folder of shards")
            return None
        if len(names) > 1:
            raise InputError(f"{next(filter(is_folder, names))} is a folder of shards, so it must be the only input")
        if workers is not None and workers < 1:
            raise InputError(f"--workers must be at least 1, not {workers}")
        return cls(folder_at(names[0]), include, workers)

    def mirror(
        self,
        run: Run,
        reading: Reading,
        recipe: Recipe,
        do_file: DoFile,
        outputs: Sequence[tuple[Location | None, Callable[[str], str]]],
        settings: dict[str, Any],
    ) -> Summary:
        """`outputs` are the folders, and how each names a shard. `settings` are any others that shape them."""
        _check_flags(run, reading, [location for location, _ in outputs])
        mirrors = [Mirror(folder_at(location), name_of) for location, name_of in outputs if location]
        for one, other in combinations([self.source, *(each.folder for each in mirrors)], 2):
            if one.overlaps(other):
                raise InputError(f"{one.shown} and {other.shown} overlap; each output needs a folder of its own")
        files = self.source.files()
        names = shards_among(files, self.include, bool(reading.input_format), self.source.shown)
        for mirror in mirrors:
            if (commonest := Counter(map(mirror.name_of, names)).most_common(1)[0])[1] > 1:
                raise InputError(f"two shards would be written to {mirror.folder.place(commonest[0])}; see --include")
            refuse_strangers(mirror, files)

        # A shard that was finished had no bad row, or has marked them, so on_error may change.
        settings = settings | asdict(reading) | {"on_error": None, "raw_cells": run.raw_cells}
        settings |= {"summary_by": run.summary_by, "precision": recipe.options.get("precision", "auto")}
        with _crew(Job(self.source, mirrors, recipe, do_file, run), self.workers) as crew, held(mirrors):
            ledger = Ledger(mirrors, settings | {"scorer": on_any_device(crew.signature)})
            notes = ledger.finished({name: files[name] for name in names})
            largest_first = sorted(set(names) - set(notes), key=lambda name: (-files[name].size, name))
            with closing(crew.do([Shard(name, files[name], ledger.job) for name in largest_first])) as outcomes:
                states = _gathered(outcomes, {name: note["state"] for name, note in notes.items()}, len(names))
        summary = Summary(None, crew.signature)
        for name in names:
            summary.merge(states[name])
        summary.shards = Counter(done=len(largest_first), skipped=len(notes))
        return summary


@contextmanager
def _crew(job: Job, count: int | None) -> Iterator[Cores | Cluster]:
    if job.run.engine == "local":
        yield Cores(job, count)
    else:
        with ray_running(job.run.ray_address) as proxies:
            yield Cluster(job, count, proxies)


def _check_flags(run: Run, reading: Reading, locations: list[Location | None]) -> None:
    if "-" in map(str, locations) or not (run.output or (run.summary and not any(locations))):
        raise InputError("a folder of shards needs a folder as --output, or else --summary alone")
    if run.format and run.output:
        raise InputError("each shard keeps its own format; leave out --format")
    if reading.input_format in DOCUMENTS:
        raise InputError(f"a folder is read as shards of rows; name {reading.input_format} files one by one")


def _gathered(outcomes: Iterable[Outcome], states: dict[str, Any], total: int) -> dict[str, Any]:
    """A shard that stops does not stop the others."""
    errors: dict[str, str] = {}
    told: set[str] = set()
    with progress(len(states), unit="shards", total=total) as advance:
        for outcome in outcomes:
            for message in [each for each in outcome.warnings if each not in told]:
                told.add(message)
                if len(told) <= _WARNINGS_SHOWN:
                    warnings.warn(message, stacklevel=1)
            if outcome.error:
                errors[outcome.shard] = outcome.error
            else:
                states[outcome.shard] = outcome.state
            if len(errors) == _HOPELESS and not states:
                break
            advance(1)
    if len(told) > _WARNINGS_SHOWN:
        warnings.warn(f"other shards gave {len(told) - _WARNINGS_SHOWN:,} more warnings", stacklevel=1)
    if errors:
        raise InputError(f"{errors[min(errors)]} ({len(states):,} of {total:,} shards are finished)")
    return states
