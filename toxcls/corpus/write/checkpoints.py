"""Writes a run's outputs so that, if it is killed, it can go on.

Until the run ends, `.NAME.part` holds each output and `.NAME.resume`, beside the first, says how much of them is good.
Its format 1 is {"format": 1, "job": a hash of the inputs and settings, "rows": input rows done,
"outputs": [[bytes, whether it has a row]], "state": the counts so far, "to_review": rows, if any,
"names_lists": whether its matches have a `list`}.
"""

import hashlib
import json
import os
import sys
import tempfile
import time
from collections.abc import Collection, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, Self

from toxcls.corpus.read.inputs import Input
from toxcls.corpus.table import BadRowError
from toxcls.corpus.write.atomic import publish, replacing
from toxcls.corpus.write.output import Output, refuse_to_append, refuse_to_overwrite
from toxcls.errors import InputError

FORMAT = 1
_SECONDS_BETWEEN_CHECKPOINTS = 1.0
_ROWS_WORTH_KEEPING = 1000  # before a bad one, in a run too short for a checkpoint


class FormerJob(NamedTuple):
    """How an earlier release described a job, and the fields that its rows lacked. Its files go on without them."""

    job: object
    lacking: Collection[str]


class ResumableWriter:
    """A context for one run. `job` is what must be the same for a run to be resumed."""

    def __init__(
        self,
        outputs: Sequence[Output],
        source: Input,
        job: object,
        resume: bool,
        guarded: Sequence[str],
        former: FormerJob | None = None,
    ) -> None:
        """`guarded` are the other files that the run reads."""
        self.rows_done, self._outputs, self._resume = 0, outputs, resume
        self.state: Any = None
        self.to_review, self._names_lists = 0, True
        places = [output.path for output in outputs if output.part or output.path is None]
        if len(set(places)) < len(places):
            raise InputError("two outputs have the same name")
        if None in places or not outputs:
            refuse_to_append([*source.names, *guarded])
        for output in outputs:
            if output.path and output.part:
                refuse_to_overwrite(output.path, [*source.names, *guarded])
                if not output.part.parent.is_dir():
                    raise InputError(f"cannot write {output.path}: there is no such folder")
        stamp = source.stamp()
        self._job, self._former_job, *when_stopping = (
            hashlib.sha256(json.dumps([read, each, list(map(str, places))]).encode()).hexdigest()
            for read in (stamp, source.stamp(on_error="stop"))
            for each in (job, former.job if former else job)
        )
        # A run that stopped at bad rows may go on marking them.
        self._when_marking = dict(zip(when_stopping, (self._job, self._former_job), strict=True))
        self._lacking = former.lacking if former else ()
        resumable = stamp is not None and bool(outputs) and all(output.part for output in outputs)
        self._note = outputs[0].part.with_suffix(".resume") if resumable and outputs[0].part else None
        if resume and not self._note:
            raise InputError("--resume needs the input and every output to be a file")
        self._saved_at, self._stack = time.monotonic(), ExitStack()

    def __enter__(self) -> Self:
        with self._stack:
            for output in self._outputs:
                self._open(output)
            saved = self._saved() if self._resume else None
            if saved is None and self._note:
                self._note.unlink(missing_ok=True)
            for at, output in enumerate(self._outputs):
                size, output.has_rows = saved["outputs"][at] if saved else (0, False)
                if output.part:
                    output.file.truncate(size)
                if not saved:
                    output.write_bytes(output.encoder.opening())
            if saved:
                self.rows_done, self.state, self.to_review = saved["rows"], saved["state"], saved.get("to_review", 0)
                if saved["job"] != self._job:
                    self._start_marking()
            self._stack = self._stack.pop_all()
        return self

    def _open(self, output: Output) -> None:
        from filelock import FileLock, Timeout

        try:
            if output.part:
                lock = output.part.with_suffix(".lock")
                self._stack.enter_context(FileLock(lock, timeout=0))
                self._stack.callback(_remove, lock)
                output.file = output.part.open("ab")
            elif output.encoder.is_spooled:
                output.file = Path(self._stack.enter_context(tempfile.TemporaryDirectory()), "spool").open("wb")
            else:
                output.file = output.path.open("wb") if output.path else sys.stdout.buffer
        except Timeout:
            raise InputError(f"another run is writing {output.path}") from None
        except OSError as error:
            raise InputError(f"cannot write {output.path}: {error.strerror}") from None
        if output.file is not sys.stdout.buffer:
            self._stack.callback(_close, output.file)

    def _saved(self) -> Any:
        if not (self._note and self._note.exists()):
            return None
        saved = json.loads(self._note.read_bytes())
        if saved["format"] > FORMAT:
            raise InputError(f"{self._note} was written by a newer toxcls; upgrade to resume it")
        job = self._when_marking.get(saved["job"], saved["job"])
        if job == self._former_job != self._job:
            self._job = self._former_job
            for output in self._outputs:
                output.leave_out(self._lacking)
        self._names_lists = saved.get("names_lists", False)
        for output in self._outputs:
            output.names_lists = self._names_lists
        sizes = [os.fstat(output.file.fileno()).st_size for output in self._outputs]
        if job != self._job or any(size < each[0] for size, each in zip(sizes, saved["outputs"], strict=True)):
            raise InputError("the input, settings or partial output have changed; start again without --resume")
        return saved

    def _start_marking(self) -> None:
        _remove(self._note)  # its sizes are about to be wrong
        for output in self._outputs:
            output.file.close()
            output.add_error_column()
            output.file = Path(str(output.part)).open("ab")
            self._stack.callback(_close, output.file)
        self._save()

    def advance(self, rows: int, state: Any, to_review: int = 0) -> None:
        """Every output has all that it will get from this many more input rows."""
        self.rows_done += rows
        self.state, self.to_review = state, to_review
        if time.monotonic() - self._saved_at >= _SECONDS_BETWEEN_CHECKPOINTS:
            self._save()

    def _save(self) -> None:
        if self._note:
            for output in self._outputs:
                os.fsync(output.file.fileno())
            sizes = [(os.fstat(output.file.fileno()).st_size, output.has_rows) for output in self._outputs]
            saved = {"format": FORMAT, "job": self._job, "rows": self.rows_done, "outputs": sizes, "state": self.state}
            saved["names_lists"] = self._names_lists
            with replacing(self._note) as draft:
                draft.write_text(json.dumps(saved | ({"to_review": self.to_review} if self.to_review else {})))
            self._saved_at = time.monotonic()

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, _: object) -> None:
        with self._stack:
            worth_keeping = kind is not InputError and self._note is not None and self._note.exists()
            if kind is BadRowError and self._note and (worth_keeping or self.rows_done >= _ROWS_WORTH_KEEPING):
                self._save()  # a bad row is met between two batches, so the outputs and the counts agree
                raise BadRowError(f"{error}; {self.rows_done:,} rows are kept for --resume --on-error mark") from None
            try:
                if kind is None:
                    self._finish()
                    worth_keeping = False
            finally:
                for path in () if worth_keeping else (self._note, *(output.part for output in self._outputs)):
                    _remove(path)

    def _finish(self) -> None:
        """No file takes its name until all are whole."""
        with ExitStack() as renames:
            for output in self._outputs:
                output.write_bytes(output.encoder.closing())
                if output.encoder.is_spooled:
                    target = (
                        renames.enter_context(replacing(output.path)) if output.path and output.part else output.path
                    )
                    with target.open("wb") if target else open(sys.stdout.fileno(), "wb", closefd=False) as file:
                        output.encoder.finish(Path(output.file.name), file)
                elif output.part:
                    os.fsync(output.file.fileno())
        for output in self._outputs:
            if output.path and output.part and not output.encoder.is_spooled:
                output.file.close()
                publish(output.part, output.path)


def _close(file: BinaryIO) -> None:
    with suppress(OSError):  # all was flushed as it was written, so this could only repeat an error
        file.close()


def _remove(path: Path | None) -> None:
    with suppress(OSError):
        if path:
            path.unlink(missing_ok=True)
