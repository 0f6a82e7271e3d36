"""The run over a folder: finds the shards that are not finished, hands them to workers, and adds up their counts."""

import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from itertools import combinations
from typing import Any

from toxcls.errors import InputError
from toxcls.formats.names import DOCUMENTS
from toxcls.formats.table import BadRowError
from toxcls.runs.engines import local_pool, ray_pool
from toxcls.runs.pipeline import Run, progress, reading_settings
from toxcls.runs.pool import Pool, on_any_device
from toxcls.runs.saved import Note, other_rows, settings_of
from toxcls.runs.shards.folders import Folder, Stamp
from toxcls.runs.shards.ledger import Ledger, Mirror, locked_folders
from toxcls.runs.shards.names import shards_among
from toxcls.runs.shards.worker import DoFile, Outcome, Shard, Worker
from toxcls.runs.summary import Summary
from toxcls.runs.task import Job
from toxcls.storage import Location

_BYTES_WORTH_A_POOL = 16 << 20  # its processes take about a second to start
_STOPS_TO_GIVE_UP = 20  # stopped shards, with none finished
_SHOWN = 10  # warnings, or stopped shards


def mirror_folder(
    folder: Location,
    include: str | None,
    workers: int | None,
    run: Run,
    job: Job,
    do_file: DoFile,
    outputs: Sequence[tuple[Location | None, Callable[[str], str]]],
) -> Summary:
    """`outputs` are the folders, and how each names a shard."""
    _check_flags(run, [location for location, _ in outputs])
    source, mirrors = Folder(folder), [Mirror(Folder(location), name_of) for location, name_of in outputs if location]
    for one, other in combinations([source, *(each.folder for each in mirrors)], 2):
        if one.overlaps(other):
            raise InputError(f"{one.shown} and {other.shown} overlap; each output needs a folder of its own")
    files = source.files()
    names, cards = shards_among(files, include, bool(run.reading.input_format), source.shown)
    for mirror in mirrors:
        if (commonest := Counter(map(mirror.name_of, names)).most_common(1)[0])[1] > 1:
            raise InputError(f"two shards would be written to {mirror.folder.place(commonest[0])}; see --include")
    Ledger(mirrors, files, run.restart)  # refuses a folder of other files before a lock is left in it

    # A shard that was finished had no bad row, or has marked them, so on_error may change.
    settings = job.settings | reading_settings(run.reading) | {"on_error": None, "raw_cells": run.raw_cells}
    settings |= {"summary_by": run.summary_by, "precision": job.options.get("precision", "auto")}
    worker = Worker(source, mirrors, job, do_file, run)
    with _pool(worker, workers, [files[name].size for name in names]) as pool, locked_folders(mirrors):
        ledger, settings = Ledger(mirrors, files, run.restart), settings_of(on_any_device(pool.signature), settings)
        if toxic := dict(pool.map(Worker.toxic_among, [cards]))[0]:
            problem = f"{source.place(toxic[0])} is toxic, but was taken for a description of the shards"
            raise InputError(f"{problem}; pick them with --include")
        if saved := ledger.notes_to_replay(settings):
            _replay(saved, files, pool, mirrors[0].folder.shown)
        ledger.claim(settings)
        notes = ledger.finished(names)
        largest_first = sorted(set(names) - set(notes), key=lambda name: (-files[name].size, name))
        outcomes = _outcomes(pool, [Shard(name, files[name]) for name in largest_first])
        states = _all_states(outcomes, {name: note["state"] for name, note in notes.items()}, len(names))
    summary = Summary(None, pool.signature)
    for name in names:
        summary.merge(states[name])
    summary.shards = Counter(done=len(largest_first), skipped=len(notes))
    return summary


def _pool(worker: Worker, size: int | None, shard_sizes: list[int]) -> AbstractContextManager[Pool]:
    if worker.run.engine == "ray":
        return ray_pool(worker, worker.job, worker.run.ray_address, size)
    one_is_enough = worker.job.uses_models or sum(shard_sizes) < _BYTES_WORTH_A_POOL  # torch takes all cores itself
    return local_pool(worker, size or (1 if one_is_enough else None), len(shard_sizes))


def _outcomes(pool: Pool, shards: list[Shard]) -> Iterator[tuple[str, Outcome]]:
    for at, result in pool.map(Worker.do, shards):
        name = shards[at].name
        yield name, result if isinstance(result, Outcome) else Outcome({}, [], RuntimeError(f"{name}: {result}"))


def _replay(notes: dict[str, Note], files: dict[str, Stamp], pool: Pool, place: str) -> None:
    """Nothing is written until every one of these shards has come out as it was saved."""
    shards = [Shard(name, files[name], is_replayed=True) for name in sorted(notes)]
    with progress(0, unit="saved shards", total=len(shards)) as advance:
        for shard, (state, _, error) in _outcomes(pool, shards):
            if isinstance(error, RuntimeError):
                raise error
            if error or Summary(state, "").verdicts != Summary(notes[shard]["state"], "").verdicts:
                raise InputError(f"{other_rows(place)} ({error or shard})")
            advance(1)


def _check_flags(run: Run, locations: list[Location | None]) -> None:
    if "-" in map(str, locations) or not (run.output or (run.summary and not any(locations))):
        raise InputError("a folder of shards needs a folder as --output, or else --summary alone")
    if run.format and run.output:
        raise InputError("each shard keeps its own format; leave out --format")
    if run.reading.input_format in DOCUMENTS:
        raise InputError(f"a folder is read as shards of rows; name {run.reading.input_format} files one by one")


def _all_states(outcomes: Iterable[tuple[str, Outcome]], states: dict[str, Any], total: int) -> dict[str, Any]:
    """A shard that stops does not stop the others."""
    errors: dict[str, Exception] = {}
    warned: set[str] = set()
    with progress(len(states), unit="shards", total=total) as advance:
        for shard, outcome in outcomes:
            for message in [each for each in outcome.warnings if each not in warned]:
                warned.add(message)
                if len(warned) <= _SHOWN:
                    warnings.warn(message, stacklevel=1)
            if outcome.error:
                errors[shard] = outcome.error
            else:
                states[shard] = outcome.state
            if len(errors) == _STOPS_TO_GIVE_UP and not states:
                break
            advance(1)
    if len(warned) > _SHOWN:
        warnings.warn(f"other shards gave {len(warned) - _SHOWN:,} more warnings", stacklevel=1)
    if errors:
        first, *others = sorted(errors)
        message = f"{errors[first]} ({len(states):,} of {total:,} shards are finished)"
        if others:
            message += f"; {len(others):,} more stopped: {', '.join(others[:_SHOWN])}{' …' * (len(others) > _SHOWN)}"
        if isinstance(errors[first], BadRowError) and "--on-error" not in message:
            message += "; --on-error mark goes on past bad rows"
        raise type(errors[first])(message)
    return states
