"""Writes a run's outputs so that, however it stops, it can go on.

Until the run ends, `.NAME.part` holds each output, and the note `.NAME.resume` says how much of them is good:
{"rows": input rows done, "outputs": [[bytes, rows]], "state": the counts so far, "to_review": rows}.
Each output has a copy of the note, to keep other jobs off it. The first one's counts.
"""

import csv
import json
import os
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, BinaryIO, Self

from toxcls.errors import InputError
from toxcls.formats.table import BadRowError, Record
from toxcls.runs.output import Output
from toxcls.runs.saved import Note, Settings, agrees, check_same_job, note_bytes, other_rows, read_note, refusal
from toxcls.runs.summary import Summary
from toxcls.storage import locked, naming_in_errors, publish, refusing_unwritable, replacing

_SECONDS_BETWEEN_CHECKPOINTS = 1.0
_SMALL_NOTE = 200_000  # bytes; a larger one takes too long to draw up after each batch


class ResumableWriter:
    """A context for one run. Without `can_skip`, as with a pipe at either end, saved rows are replayed."""

    def __init__(self, outputs: Sequence[Output], settings: Settings, *, restart: bool, can_skip: bool) -> None:
        self.rows_done, self.to_review = 0, 0
        self.state: Any = None
        self._outputs, self._settings, self._restart, self._can_skip = outputs, settings, restart, can_skip
        self._parts = {output: output.part for output in outputs if output.part}
        self._note = b""  # of the last whole batch
        self._replayed: Note | None = None  # until its rows have been given again
        self._next_comparison = 1
        self._saved_at, self._stack = time.monotonic(), ExitStack()

    def __enter__(self) -> Self:
        with self._stack:
            for output, part in self._parts.items():
                with refusing_unwritable(output.path):
                    self._stack.enter_context(locked(part.with_suffix(".lock"), output.path))
                self._stack.callback(_unlink, part.with_suffix(".lock"))
            saved = None if self._restart else self._saved()
            if saved is None:
                self._remove(".resume")
                self._begin()
            elif saved.get("needs_replay") or not self._can_skip:
                self._replayed = saved
                self._begin(in_drafts=True)
            else:
                self._go_on(saved)
            self._stack = self._stack.pop_all()
        return self

    def _saved(self) -> Note | None:
        notes = []
        for output, part in self._parts.items():
            if part.exists() and (path := part.with_suffix(".resume")).exists():
                notes.append(note := read_note(path.read_bytes(), str(path), self._settings))
                # A run that stopped at bad rows may go on marking them.
                stopped = {"on_error": "stop"} if note["settings"].get("on_error") == "stop" else {}
                check_same_job(str(output.path), note["settings"], self._settings | stopped)
        if notes and not self._holds(notes[0]):
            raise refusal(self._place, "has saved work that is damaged, or was made with other outputs")
        return notes[0] if notes else None

    def _holds(self, saved: Note) -> bool:
        try:
            Summary(saved["state"], "")
            sizes = zip(self._parts.values(), saved["outputs"], strict=True)
            return saved["rows"] >= 0 and all(part.stat().st_size >= size for part, (size, _) in sizes)
        except (ValueError, LookupError, TypeError, AttributeError, FileNotFoundError):
            return False

    @property
    def _place(self) -> str:
        return str(next(iter(self._parts)).path)

    def _begin(self, *, in_drafts: bool = False) -> None:
        """Drafts leave the saved work as it is, until they have all its rows."""
        self._stack.callback(self._remove, ".draft")
        for output in self._outputs:
            self._open(output, output.part and output.part.with_suffix(".draft" if in_drafts else ".part"), 0)
            output.write_bytes(output.encoder.opening())

    def _go_on(self, saved: Note) -> None:
        self.rows_done, self.state, self.to_review = saved["rows"], saved["state"], saved.get("to_review", 0)
        if saved["settings"] == self._settings:
            for (output, part), (size, rows) in zip(self._parts.items(), saved["outputs"], strict=True):
                output.rows = rows
                self._open(output, part, size)
            self._draw_up_note()
            return
        self._begin(in_drafts=True)
        for output, (size, rows) in zip(self._parts, saved["outputs"], strict=True):
            output.copy_for_marking(size, rows)
        self._adopt_drafts()

    def _open(self, output: Output, path: Path | None, size: int) -> None:
        with refusing_unwritable(output.path):
            if path:
                output.file = path.open("ab")
                output.file.truncate(size)
            elif output.encoder.is_spooled:
                output.file = Path(self._stack.enter_context(tempfile.TemporaryDirectory()), "spool").open("wb")
            else:
                output.file = output.path.open("wb") if output.path else sys.stdout.buffer
        if output.file is not sys.stdout.buffer:
            self._stack.callback(_close, output.file)

    def _adopt_drafts(self) -> None:
        self._draw_up_note()
        self._remove(".resume")  # its sizes are about to be wrong
        for output, part in self._parts.items():
            output.file.close()
            publish(part.with_suffix(".draft"), part)
            self._open(output, part, part.stat().st_size)
        self._replayed = None
        self._save()

    def advance(self, rows: int, state: Any, to_review: int = 0) -> None:
        """Every output has all that it will get from this many more input rows."""
        self.rows_done += rows
        self.state, self.to_review = state, to_review
        is_due = time.monotonic() - self._saved_at >= _SECONDS_BETWEEN_CHECKPOINTS
        if self._replayed:
            self._compare(self._replayed)
        elif self._parts and self.rows_done and (is_due or len(self._note) < _SMALL_NOTE):
            self._draw_up_note()
            if is_due:
                self._save()

    def _compare(self, saved: Note) -> None:
        """Each time that the rows have doubled, so that another job is refused early, and in linear time."""
        if self.rows_done < min(self._next_comparison, saved["rows"]):
            return
        self._next_comparison, has_all = 2 * self.rows_done, self.rows_done >= saved["rows"]
        for (output, part), (size, _) in zip(self._parts.items(), saved["outputs"], strict=True):
            today = output.read_back(part.with_suffix(".draft"), _size(output))
            if not _begins_alike(output.read_back(part, size), today, has_all):
                raise other_rows(str(output.path))
        if has_all:
            if not Summary(saved["state"], "").verdicts <= Summary(self.state, "").verdicts:
                raise other_rows(self._place)
            self._adopt_drafts()

    def _draw_up_note(self) -> None:
        sizes = [(_size(output), output.rows) for output in self._parts]
        counts = {"rows": self.rows_done, "state": self.state, "to_review": self.to_review}
        self._note = note_bytes(self._settings, outputs=sizes, **counts)

    def _save(self) -> None:
        for output, part in reversed(self._parts.items()):
            with naming_in_errors(output.path), part.open("rb+") as file:
                os.fsync(file.fileno())
            with replacing(part.with_suffix(".resume")) as draft:
                draft.write_bytes(self._note)
        self._saved_at = time.monotonic()

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, _: object) -> None:
        with self._stack:
            if kind is None:
                try:
                    self._finish()
                except BaseException:
                    self._save_whole_batches()
                    raise
                return
            rows = self._save_whole_batches()
            if isinstance(error, BadRowError) and self._replayed:
                raise InputError(f"{other_rows(self._place)} ({error})") from None
            if isinstance(error, BadRowError):
                then = f"; {rows:,} {'row is' if rows == 1 else 'rows are'} kept until --restart" if rows else ""
                raise BadRowError(f"{error}{then}; --on-error mark goes on past bad rows") from None

    def _save_whole_batches(self) -> int:
        """Of a run that has failed. Gives their rows."""
        for output in self._parts:
            _close(output.file)
        if self._replayed:
            return 0
        if not self._note:
            self._remove(".part")
            return 0
        note = json.loads(self._note)
        with suppress(OSError, InputError):  # the last checkpoint stands, and the first error is the one to tell
            for part, (size, _) in zip(self._parts.values(), note["outputs"], strict=True):
                os.truncate(part, size)  # on a full disk, this makes room for the note
            self._save()
            return int(note["rows"])
        return 0

    def _finish(self) -> None:
        """No file takes its name until all are whole."""
        if self._replayed:
            raise other_rows(self._place)
        with ExitStack() as renames:
            for output in self._outputs:
                output.write_bytes(output.encoder.closing())
                if output.encoder.is_spooled:
                    path = output.path
                    target = renames.enter_context(replacing(path)) if path and output.part else path
                    with target.open("wb") if target else open(sys.stdout.fileno(), "wb", closefd=False) as file:
                        output.encoder.finish(Path(output.file.name), file)
                elif output.part:
                    with naming_in_errors(output.path):
                        os.fsync(output.file.fileno())
        for output, part in self._parts.items():
            output.file.close()
            if output.path and not output.encoder.is_spooled:
                publish(part, output.path)
        self._remove(".resume")
        self._remove(".part")

    def _remove(self, suffix: str) -> None:
        for part in self._parts.values():
            _unlink(part.with_suffix(suffix))


def _begins_alike(saved: Iterator[Record], today: Iterator[Record], has_all: bool) -> bool:
    try:
        for row in saved:
            if (again := next(today, None)) is None or not agrees(row, again):
                return again is None and not has_all
    except (ValueError, csv.Error):  # it is in another format
        return False
    return True


def _size(output: Output) -> int:
    return os.fstat(output.file.fileno()).st_size


def _close(file: BinaryIO) -> None:
    with suppress(OSError):  # all was flushed as it was written, so this could only repeat an error
        file.close()


def _unlink(path: Path) -> None:
    with suppress(OSError):
        path.unlink(missing_ok=True)
