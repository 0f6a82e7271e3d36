"""Two ways to run `toxcls` or `resetox` in a folder. Both give what `subprocess.run` does, with the output as text."""

import contextlib
import os
import subprocess
import sys
import tempfile
import warnings
from importlib import import_module
from unittest import mock

import pytest


def in_new_process(folder, tool, *arguments, stdin=b""):
    line = [sys.executable, "-m", tool, *map(str, arguments)]
    done = subprocess.run(line, input=stdin, capture_output=True, cwd=folder)
    return subprocess.CompletedProcess(line, done.returncode, done.stdout.decode(), done.stderr.decode())


def in_this_process(folder, tool, *arguments, stdin=b""):
    """The streams are real files, as the commands read and write their descriptors."""
    line, main = [tool, *map(str, arguments)], import_module(f"{tool}.cli").main
    with contextlib.ExitStack() as stack:
        streams = {name: stack.enter_context(_stream()) for name in ("stdin", "stdout", "stderr")}
        os.pwrite(streams["stdin"].fileno(), stdin, 0)
        with (
            mock.patch.multiple(sys, argv=line, **streams),
            mock.patch.dict(os.environ),
            contextlib.chdir(folder),
            _as_at_start(),
            pytest.raises(SystemExit) as stop,
        ):
            main()
        return subprocess.CompletedProcess(line, stop.value.code, _text(streams["stdout"]), _text(streams["stderr"]))


def _stream():
    return tempfile.TemporaryFile("w+", encoding="utf-8", errors="backslashreplace", newline="")


def _text(stream):
    stream.seek(0)
    return stream.read()


@contextlib.contextmanager
def _as_at_start():
    """Python's own filters for warnings, and no bars: transformers read the variable that hides them long ago."""
    if "transformers" in sys.modules:
        sys.modules["transformers"].logging.disable_progress_bar()
    with warnings.catch_warnings():
        warnings.resetwarnings()
        for category in DeprecationWarning, PendingDeprecationWarning, ImportWarning, ResourceWarning:
            warnings.simplefilter("ignore", category)
        yield
