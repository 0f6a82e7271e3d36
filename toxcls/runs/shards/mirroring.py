"""The run over a folder: finds the shards that are not finished, hands them to workers, and adds up their counts."""

import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import combinations
from typing import Any, Self

from toxcls.errors import InputError
from toxcls.formats.names import DOCUMENTS
from toxcls.formats.table import BadRowError, Reading
from toxcls.runs.pipeline import Run, progress, reading_settings
from toxcls.runs.ray_engine import ray_running
from toxcls.runs.saved import Note, Settings, other_rows, settings_of
from toxcls.runs.shards.cluster import Cluster
from toxcls.runs.shards.cores import Cores
from toxcls.runs.shards.folders import Folder, Stamp, folder_at, is_folder
from toxcls.runs.shards.ledger import Ledger, Mirror, held, on_any_device
from toxcls.runs.shards.names import shards_among
from toxcls.runs.shards.worker import DoFile, Job, Outcome, Shard
from toxcls.runs.summary import Summary
from toxcls.runs.task import Recipe
from toxcls.storage import Location

_HOPELESS = 20  # stopped shards, with none finished
_SHOWN = 10  # warnings, or stopped shards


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
        settings: Settings,
    ) -> Summary:
        """`outputs` are the folders, and how each names a shard. `settings` are any others that shape them."""
        _check_flags(run, reading, [location for location, _ in outputs])
        mirrors = [Mirror(folder_at(location), name_of) for location, name_of in outputs if location]
        for one, other in combinations([self.source, *(each.folder for each in mirrors)], 2):
            if one.overlaps(other):
                raise InputError(f"{one.shown} and {other.shown} overlap; each output needs a folder of its own")
        files = self.source.files()
        names, cards = shards_among(files, self.include, bool(reading.input_format), self.source.shown)
        for mirror in mirrors:
            if (commonest := Counter(map(mirror.name_of, names)).most_common(1)[0])[1] > 1:
                raise InputError(f"two shards would be written to {mirror.folder.place(commonest[0])}; see --include")
        Ledger(mirrors, files, run.restart)  # refuses a stranger's folder before a lock is left in it

        # A shard that was finished had no bad row, or has marked them, so on_error may change.
        settings = settings | reading_settings(reading) | {"on_error": None, "raw_cells": run.raw_cells}
        settings |= {"summary_by": run.summary_by, "precision": recipe.options.get("precision", "auto")}
        with _crew(Job(self.source, mirrors, recipe, do_file, run), self.workers) as crew, held(mirrors):
            ledger, settings = Ledger(mirrors, files, run.restart), settings_of(on_any_device(crew.signature), settings)
            self._screen(cards, crew)
            if unvouched := ledger.unvouched(settings):
                _replay(unvouched, files, crew, mirrors[0].folder.shown)
            ledger.claim(settings)
            notes = ledger.finished(names)
            largest_first = sorted(set(names) - set(notes), key=lambda name: (-files[name].size, name))
            with closing(crew.do([Shard(name, files[name]) for name in largest_first])) as outcomes:
                states = _gathered(outcomes, {name: note["state"] for name, note in notes.items()}, len(names))
        summary = Summary(None, crew.signature)
        for name in names:
            summary.merge(states[name])
        summary.shards = Counter(done=len(largest_first), skipped=len(notes))
        return summary

    def _screen(self, cards: list[str], crew: Cores | Cluster) -> None:
        for name in cards:
            if any(crew.flags(self.source.read(name).decode(errors="replace").splitlines())):
                problem = f"{self.source.place(name)} is toxic, but was taken for a description of the shards"
                raise InputError(f"{problem}; pick them with --include")


def _replay(notes: dict[str, Note], files: dict[str, Stamp], crew: Cores | Cluster, place: str) -> None:
    """Nothing is written until every one of these shards has come out as it was saved."""
    shards = [Shard(name, files[name], is_replayed=True) for name in sorted(notes)]
    with closing(crew.do(shards)) as outcomes, progress(0, unit="saved shards", total=len(shards)) as advance:
        for shard, state, _, error in outcomes:
            if isinstance(error, RuntimeError):
                raise error
            if error or Summary(state, "").verdicts != Summary(notes[shard]["state"], "").verdicts:
                raise InputError(f"{other_rows(place)} ({error or shard})")
            advance(1)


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
    errors: dict[str, Exception] = {}
    told: set[str] = set()
    with progress(len(states), unit="shards", total=total) as advance:
        for outcome in outcomes:
            for message in [each for each in outcome.warnings if each not in told]:
                told.add(message)
                if len(told) <= _SHOWN:
                    warnings.warn(message, stacklevel=1)
            if outcome.error:
                errors[outcome.shard] = outcome.error
            else:
                states[outcome.shard] = outcome.state
            if len(errors) == _HOPELESS and not states:
                break
            advance(1)
    if len(told) > _SHOWN:
        warnings.warn(f"other shards gave {len(told) - _SHOWN:,} more warnings", stacklevel=1)
    if errors:
        first, *others = sorted(errors)
        message = f"{errors[first]} ({len(states):,} of {total:,} shards are finished)"
        if others:
            message += f"; {len(others):,} more stopped: {', '.join(others[:_SHOWN])}{' …' * (len(others) > _SHOWN)}"
        if isinstance(errors[first], BadRowError) and "--on-error" not in message:
            message += "; --on-error mark goes on past bad rows"
        raise type(errors[first])(message)
    return states
