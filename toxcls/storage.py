"""Files on this machine: where they lie, and how one is stored whole or not at all."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from os import PathLike
from pathlib import Path

from toxcls.errors import InputError, first_line

Location = str | PathLike[str]

_URL = re.compile(r"([a-z][\w+.:-]+):[/\\]", re.IGNORECASE)  # `Path` makes one slash of the two; C: is a drive


def local(path: Path) -> Path:
    """A URL would otherwise become a folder named `s3a:`. Only its scheme is shown, as it may hold a key."""
    if url := _URL.match(str(path)):
        raise InputError(f"cannot use a URL ({url[1]}://); only folders of shards may be at s3://, gs:// or abfs://")
    return path


def data_folder() -> Path:
    if home := os.environ.get("TOXCLS_HOME"):
        return Path(home)
    import platformdirs

    return platformdirs.user_data_path("toxcls", appauthor=False)


def as_names(locations: Location | Iterable[Location] | None) -> list[str]:
    """One file or several."""
    return list(map(str, [locations] if isinstance(locations, str | PathLike) else locations or ()))


@contextmanager
def refusing_unwritable(path: object) -> Iterator[None]:
    """An output that cannot be opened is a bad call."""
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or first_line(error)}") from None


def locked(lock: Path, output: object) -> AbstractContextManager[object]:
    """Keeps a second run off an output."""
    from filelock import FileLock, Timeout

    try:
        return FileLock(lock).acquire(timeout=0)
    except Timeout:
        raise InputError(f"another run is writing {output}") from None


@contextmanager
def naming_in_errors(path: Path | None) -> Iterator[None]:
    """The system names no file when a write fails."""
    try:
        yield
    except OSError as error:
        if error.errno and not error.filename:
            error.filename = str(path or "standard output")
        raise


@contextmanager
def replacing(path: Path, *, is_folder: bool = False) -> Iterator[Path]:
    """Gives an empty draft to fill, which takes the place of `path` only if all goes well."""
    path = local(path).resolve()
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    with refusing_unwritable(path):
        if is_folder:
            draft.mkdir(parents=True)
        else:
            draft.touch()
            _keep_permissions(path, draft)  # before anything private is written
    try:
        with naming_in_errors(path):
            yield draft
            publish(draft, path)
    finally:
        if is_folder:
            shutil.rmtree(draft, ignore_errors=True)
        else:
            draft.unlink(missing_ok=True)


def new_folder(path: Path) -> AbstractContextManager[Path]:
    """As `replacing`, for a folder that must not hold anything yet."""
    path = local(path).expanduser().resolve()
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError(f"{path} already exists; choose a new folder")
    return replacing(path, is_folder=True)


def publish(draft: Path, path: Path) -> None:
    """Gives a finished draft its name. A folder can take the place only of an empty one."""
    if draft.is_file():
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        _keep_permissions(path, draft)
    elif path.exists():
        path.rmdir()
    draft.replace(path)


def _keep_permissions(path: Path, draft: Path) -> None:
    if path.exists():
        shutil.copymode(path, draft)
