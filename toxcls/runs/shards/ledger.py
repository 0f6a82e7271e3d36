"""What an output folder remembers, so that a finished shard is never done again, and two jobs are never mixed.

`.toxcls/job.json` is the note with the settings. The first output folder also has `.toxcls/done/SHARD.done`, which is
written after the shard's outputs: {"input": [bytes, nanoseconds of its last change], "outputs": [bytes],
"signature": the scorer's own, "state": the counts}.
"""

import json
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from toxcls.errors import InputError
from toxcls.formats.names import format_of
from toxcls.runs.saved import Note, Settings, check_same_job, note_bytes, read_note
from toxcls.runs.shards.folders import OURS, Folder, Stamp
from toxcls.runs.shards.names import is_data, json_lines_name, same_name
from toxcls.storage import locked, refusing_unwritable

JOB = f"{OURS}/job.json"
_DONE, _STOPPED = f"{OURS}/done/", f"{OURS}/stopped/"
_READERS = 16


class Mirror(NamedTuple):
    """An output folder, and the name that a shard has in it."""

    folder: Folder
    name_of: Callable[[str], str]


def note_of(shard: str) -> str:
    return f"{_DONE}{shard}.done"


def stopped_name(name: str) -> str:
    return _STOPPED + name


@contextmanager
def locked_folders(mirrors: Sequence[Mirror]) -> Iterator[None]:
    """Keeps other runs out of the folders on disk, and clears away the drafts of workers that were killed."""
    with ExitStack() as stack:
        for shown, drafts in [(folder.shown, folder.drafts) for folder, _ in mirrors if folder.drafts]:
            with refusing_unwritable(shown):
                drafts.parent.mkdir(parents=True, exist_ok=True)
                stack.enter_context(locked(drafts.with_name("lock"), shown))
                shutil.rmtree(drafts, ignore_errors=True)
                drafts.mkdir(exist_ok=True)
            stack.callback(shutil.rmtree, drafts, ignore_errors=True)
        yield


class Ledger:
    """The output folders, as they are before a run."""

    def __init__(self, mirrors: Sequence[Mirror], inputs: dict[str, Stamp], restart: bool) -> None:
        self._inputs, self._restart = inputs, restart
        self._outputs = [(mirror, mirror.folder.files()) for mirror in mirrors]
        noted = [name for _, files in self._outputs for name in files if name.startswith(_DONE)]
        self._noted = [name.removeprefix(_DONE).removesuffix(".done") for name in noted]
        for mirror, files in self._outputs:
            self._refuse_other_files(mirror, files)

    def _refuse_other_files(self, mirror: Mirror, files: dict[str, Stamp]) -> None:
        """The folder must be empty, or an earlier run's mirror of files that the input still has."""
        data, shown = set(filter(is_data, files)), mirror.folder.shown
        if data and JOB not in files:
            raise InputError(f"{shown} already holds other files, such as {min(data)}; choose a new folder")
        ours = self._written() if self._restart else set(map(mirror.name_of, self._inputs))
        if others := set(filter(format_of, data)) - ours:
            advice = "delete it, or choose a new folder" + ", or give --restart" * (min(others) in self._written())
            raise InputError(f"{shown} holds {min(others)}, which the input lacks; {advice}")

    def _written(self) -> set[str]:
        """The names that any job may have given to its outputs."""
        shards = filter(is_data, [*self._noted, *self._inputs])
        return {name_of(shard) for shard in shards for name_of in (same_name, json_lines_name)}

    def notes_to_replay(self, settings: Settings) -> dict[str, Note]:
        """Refuses another job. Gives the notes of the shards that must be replayed before this one goes on."""
        needs_replay = False
        for at, ((folder, _), files) in enumerate(self._outputs):
            if JOB in files and any(map(is_data, files)) and not self._restart:
                saved = read_note(folder.read(JOB), folder.place(JOB), settings)
                check_same_job(folder.shown, saved["settings"], settings | {"output": at})
                needs_replay |= saved.get("needs_replay", False)
        notes = self._notes(self._inputs if needs_replay else ())
        # Whatever its time: a copy of the input must not let another job replace the work.
        return {
            shard: note
            for shard, note in notes.items()
            if (note["input"][0], note["outputs"][0]) == (self._inputs[shard].size, self._sizes(shard)[0])
        }

    def claim(self, settings: Settings) -> None:
        """The notes go first, so that none ever vouches for another job's output."""
        written = self._written()
        for at, ((folder, _), files) in enumerate(self._outputs):
            with refusing_unwritable(folder.shown):
                if self._restart:
                    notes = [name for name in files if name.startswith((_DONE, _STOPPED))]
                    for name in [*notes, *(written & files.keys())]:
                        folder.remove(name)
                        del files[name]
                folder.write(JOB, note_bytes(settings | {"output": at}))

    def finished(self, shards: Sequence[str]) -> dict[str, Note]:
        """The notes of the shards whose outputs still hold. What is left of any other is removed."""
        notes = {
            shard: note
            for shard, note in self._notes(shards).items()
            if [note["input"], note["outputs"]] == [list(self._inputs[shard]), self._sizes(shard)]
        }
        for shard in set(shards) - set(notes):
            for (folder, name_of), files in self._outputs:
                for stale in note_of(shard), name_of(shard), stopped_name(name_of(shard)):
                    if stale in files:
                        folder.remove(stale)
        return notes

    def _sizes(self, shard: str) -> list[int | None]:
        stamps = [files.get(each.name_of(shard)) for each, files in self._outputs]
        return [stamp.size if stamp else None for stamp in stamps]

    def _notes(self, shards: Iterable[str]) -> dict[str, Note]:
        noted = [shard for shard in shards if self._outputs and note_of(shard) in self._outputs[0][1]]
        with ThreadPoolExecutor(_READERS) as pool:
            return {shard: note for shard, note in zip(noted, pool.map(self._note, noted), strict=True) if note}

    def _note(self, shard: str) -> Note | None:
        """A damaged one vouches for nothing."""
        try:
            note = json.loads(self._outputs[0][0].folder.read(note_of(shard)))
            return {key: note[key] for key in ("input", "outputs", "state")}
        except (ValueError, LookupError, TypeError):
            return None
