"""What an output folder remembers, so that a finished shard is never done again, and two jobs are never mixed.

In format 1, `.toxcls/job.json` is {"format": 1, "settings": all that shapes the output}. The first output folder also
has `.toxcls/done/SHARD.done`, which is written after the shard's outputs: {"job": a hash of the settings, "input":
[bytes, nanoseconds of its last change], "outputs": [bytes], "signature": the scorer's own, "state": the counts}.
"""

import hashlib
import json
import re
import shutil
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

from toxcls.corpus.formats import format_of
from toxcls.corpus.shards.folders import OURS, Folder, OnDisk, Stamp
from toxcls.corpus.shards.names import is_visible
from toxcls.errors import InputError, first_line

FORMAT = 1
JOB = f"{OURS}/job.json"
_READERS = 16


class Mirror(NamedTuple):
    """An output folder, and the name that a shard has in it."""

    folder: Folder
    name_of: Callable[[str], str]


def on_any_device(signature: str) -> str:
    """Without the precision that `auto` chose for the device at hand."""
    return re.sub(r"\|precision:[^|]*", "", signature)


def note_of(shard: str) -> str:
    return f"{OURS}/done/{shard}.done"


def stopped_name(name: str) -> str:
    return f"{OURS}/stopped/{name}"


@contextmanager
def held(mirrors: Sequence[Mirror]) -> Iterator[None]:
    """Keeps other runs out of the folders on disk, and clears away the drafts of workers that were killed."""
    from filelock import FileLock, Timeout

    with ExitStack() as stack:
        for folder in [each.folder for each in mirrors if isinstance(each.folder, OnDisk)]:
            try:
                folder.drafts.parent.mkdir(parents=True, exist_ok=True)
                stack.enter_context(FileLock(folder.drafts.with_name("lock"), timeout=0))
                shutil.rmtree(folder.drafts, ignore_errors=True)
                folder.drafts.mkdir(exist_ok=True)
                stack.callback(shutil.rmtree, folder.drafts, ignore_errors=True)
            except Timeout:
                raise InputError(f"another run is writing {folder.shown}") from None
            except OSError as error:
                raise InputError(f"cannot write {folder.shown}: {error.strerror}") from None
        yield


def refuse_strangers(mirror: Mirror, inputs: Collection[str]) -> None:
    """The folder must be empty, or an earlier run's mirror of files that the input still has."""
    files, shown = mirror.folder.files(), mirror.folder.shown
    visible = set(filter(is_visible, files))
    if visible and JOB not in files:
        raise InputError(f"{shown} already holds other files, such as {min(visible)}; choose a new folder")
    if strangers := set(filter(format_of, visible)) - set(map(mirror.name_of, inputs)):
        raise InputError(f"{shown} holds {min(strangers)}, which the input lacks; delete it, or choose a new folder")


class Ledger:
    """Claims the folders for these settings."""

    def __init__(self, mirrors: Sequence[Mirror], settings: dict[str, Any]) -> None:
        self._mirrors, self._files = mirrors, [each.folder.files() for each in mirrors]
        # An option that a later release adds changes no hash while it is not given.
        settings = {name: value for name, value in settings.items() if value is not None}
        self.job = hashlib.sha256(json.dumps(settings, sort_keys=True).encode()).hexdigest()
        claims = [json.loads(json.dumps(settings | {"output": at})) for at in range(len(mirrors))]
        for (folder, _), files, claim in zip(mirrors, self._files, claims, strict=True):
            _check_job(folder, files, claim)
        for (folder, _), claim in zip(mirrors, claims, strict=True):
            try:
                folder.write(JOB, json.dumps({"format": FORMAT, "settings": claim}, indent=1).encode())
            except OSError as error:
                raise InputError(f"cannot write {folder.shown}: {first_line(error)}") from None

    def finished(self, shards: dict[str, Stamp]) -> dict[str, dict[str, Any]]:
        """The notes of the shards whose outputs still hold. What is left of any other is removed."""
        with ThreadPoolExecutor(_READERS) as pool:
            notes = dict(zip(shards, pool.map(self._standing_note, shards, shards.values()), strict=True))
        return {shard: note for shard, note in notes.items() if note}

    def _standing_note(self, shard: str, stamp: Stamp) -> dict[str, Any] | None:
        names = [each.name_of(shard) for each in self._mirrors]
        sizes = [files[name].size if name in files else None for name, files in zip(names, self._files, strict=True)]
        if self._mirrors and note_of(shard) in self._files[0]:
            note = _parsed(self._mirrors[0].folder.read(note_of(shard)))
            if [note.get(key) for key in ("job", "input", "outputs")] == [self.job, list(stamp), sizes]:
                return note
        for (folder, _), files, name in zip(self._mirrors, self._files, names, strict=True):
            for stale in note_of(shard), name, stopped_name(name):
                if stale in files:
                    folder.remove(stale)
        return None


def _check_job(folder: Folder, files: Collection[str], settings: dict[str, Any]) -> None:
    if JOB not in files:
        return
    stored = _parsed(folder.read(JOB))
    if stored.get("format", 0) > FORMAT:
        raise InputError(f"{folder.shown} was written by a newer toxcls; upgrade to go on with it")
    former = stored.get("settings", {})
    changed = [name for name in settings | former if settings.get(name) != former.get(name)]
    if changed and any(map(is_visible, files)):
        problem = f"{folder.shown} was made with other settings ({', '.join(changed)})"
        raise InputError(f"{problem}; give those in its {JOB}, or choose a new folder")


def _parsed(data: bytes) -> dict[str, Any]:
    """A damaged file vouches for nothing."""
    try:
        return dict(json.loads(data))
    except (ValueError, TypeError):
        return {}
