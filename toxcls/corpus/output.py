"""Writes results: files appear whole or not at all, and users' text stays text."""

import base64
import json
import os
import re
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from toxcls.errors import InputError

_CONTROLS = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def _spelt(value: object) -> str:
    return base64.b64encode(value).decode() if isinstance(value, bytes) else str(value)


_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=_spelt).encode


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a draft to write, which takes the place of `path` only if all goes well."""
    path = path.resolve()
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        draft.touch()
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    try:
        if path.exists():
            shutil.copymode(path, draft)
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """Gives a draft to fill, which becomes `path` only if all goes well."""
    path = path.expanduser().resolve()
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError(f"{path} already exists; choose a new folder")
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        draft.mkdir(parents=True)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    try:
        yield draft
        if path.exists():
            path.rmdir()
        draft.rename(path)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def is_stream(path: Path) -> bool:
    """A device or a pipe."""
    return path.exists() and not path.is_file() and not path.is_dir()


def refuse_to_overwrite(path: Path, inputs: Iterable[str]) -> None:
    if path.is_dir():
        raise InputError(f"the output {path} is a folder")
    for name in inputs:
        if path.is_file() and Path(name).is_dir() and path.parent.samefile(name):
            raise InputError(f"the output {path} is in a folder of lists that is read; choose another name")
        if path.is_file() and (name == "-" or Path(name).exists()):
            status = os.fstat(sys.stdin.fileno()) if name == "-" else Path(name).stat()
            if os.path.samestat(status, path.stat()):
                raise InputError(f"the output {path} is also an input; choose another name")


@contextmanager
def open_output(path: Path | None, inputs: Iterable[str] = ()) -> Iterator[TextIO]:
    if path is None or str(path) == "-":
        sys.stdout.reconfigure(encoding="utf-8", newline="")  # type: ignore[union-attr]
        yield sys.stdout
        sys.stdout.flush()
    elif is_stream(path):
        with path.open("w", encoding="utf-8", newline="") as file:
            yield file
    else:
        refuse_to_overwrite(path, inputs)
        with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
            yield file


def printable(text: str) -> str:
    """Spells out the characters that would move a terminal's cursor or split a line."""
    return _CONTROLS.sub(lambda control: f"\\u{ord(control[0]):04x}", text)


def json_text(row: object) -> str:
    try:
        return printable(_encode(row))
    except ValueError:  # JSON has no NaN or infinity
        return printable(_encode(json.loads(json.dumps(row, default=_spelt), parse_constant=lambda _: None)))


def json_line(row: object) -> str:
    return json_text(row) + "\n"
