"""A folder on disk or in an object store. Names within it are relative, and have forward slashes."""

import os
import re
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from toxcls.errors import InputError, first_line
from toxcls.storage import Location, local, publish

OURS = ".toxcls"
_URL = re.compile(r"(s3|gs|gcs|abfss?):[/\\]+(.*)", re.IGNORECASE)  # `Path` makes one slash of the two


class Stamp(NamedTuple):
    size: int
    changed_ns: int


def is_folder(location: Location) -> bool:
    return bool(_URL.match(str(location))) or (str(location) != "-" and local(Path(location)).expanduser().is_dir())


def folder_at(location: Location) -> "Folder":
    url = _URL.match(str(location))
    return _InAStore(url[1].lower(), url[2].replace("\\", "/")) if url else OnDisk(local(Path(location)).expanduser())


class Folder(ABC):
    def __init__(self, shown: str) -> None:
        self.shown = shown

    def place(self, name: str) -> str:
        return f"{self.shown}/{name}"

    def overlaps(self, other: "Folder") -> bool:
        return self.place("").startswith(other.place("")) or other.place("").startswith(self.place(""))

    @abstractmethod
    def files(self) -> dict[str, Stamp]:
        """At any depth. A folder that is not there has none."""

    @abstractmethod
    def fetched(self, name: str, scratch: Path) -> Path:
        """The file on this machine, under its own last name."""

    @abstractmethod
    def read(self, name: str) -> bytes: ...

    @abstractmethod
    def put(self, draft: Path, name: str) -> None:
        """The draft lies in `scratch`. Readers see the whole file or none."""

    @abstractmethod
    def remove(self, name: str) -> None: ...

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(dir=self._scratch_folder(), ignore_cleanup_errors=True) as folder:
            yield Path(folder).resolve()

    def _scratch_folder(self) -> Path | None:
        return None

    def write(self, name: str, data: bytes) -> None:
        with self.scratch() as scratch:
            (scratch / "draft").write_bytes(data)
            self.put(scratch / "draft", name)


class OnDisk(Folder):
    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self.drafts = self.path / OURS / "drafts"  # on the same disk, so that a draft is only renamed
        super().__init__(self.path.as_posix().rstrip("/"))

    def files(self) -> dict[str, Stamp]:
        if self.path.is_file():
            raise InputError(f"{self.shown} is a file; a folder of shards needs a folder for each output")
        try:
            return dict(_walked(self.path, "", ())) if self.path.exists() else {}
        except OSError as error:
            raise InputError(f"cannot read {error.filename}: {error.strerror}") from None

    def fetched(self, name: str, scratch: Path) -> Path:
        return self.path / name

    def read(self, name: str) -> bytes:
        return (self.path / name).read_bytes()

    def put(self, draft: Path, name: str) -> None:
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        publish(draft, self.path / name)

    def remove(self, name: str) -> None:
        (self.path / name).unlink(missing_ok=True)

    def _scratch_folder(self) -> Path:
        return self.drafts


def _walked(path: Path, prefix: str, above: tuple[Path, ...]) -> Iterator[tuple[str, Stamp]]:
    """Follows links, of which a model hub's cache is made, but not in a circle."""
    if (real := path.resolve()) in above or prefix == f"{OURS}/drafts/":
        return
    for entry in list(os.scandir(path)):
        if entry.is_dir():
            yield from _walked(Path(entry), f"{prefix}{entry.name}/", (*above, real))
        else:
            status = entry.stat(follow_symlinks=entry.is_file())  # a broken link fails when it is read
            yield prefix + entry.name, Stamp(status.st_size, status.st_mtime_ns)


class _InAStore(Folder):
    """Through Arrow's file systems, which take keys and endpoints from the environment or the URL."""

    def __init__(self, scheme: str, rest: str) -> None:
        self._url = f"{scheme}://{rest}"
        path = rest.partition("?")[0].rstrip("/")
        super().__init__(f"{scheme}://{path.rpartition('@')[2] if scheme == 's3' else path}")  # never show a key

    def __reduce__(self) -> tuple[object, ...]:
        return folder_at, (self._url,)

    @cached_property
    def _opened(self) -> tuple[Any, str]:
        from pyarrow.fs import FileSystem

        try:
            system, root = FileSystem.from_uri(self._url)
        except Exception as error:
            cause = first_line(error).replace(self._url, self.shown)
            raise InputError(f"cannot open {self.shown}: {cause}") from None
        return system, root.rstrip("/")

    def files(self) -> dict[str, Stamp]:
        from pyarrow.fs import FileSelector

        system, root = self._opened
        try:
            found = system.get_file_info(FileSelector(root, allow_not_found=True, recursive=True))
        except OSError as error:
            raise InputError(f"cannot list {self.shown}: {first_line(error)}") from None
        names = {each.path.removeprefix(f"{root}/"): each for each in found if each.is_file}
        return {name: Stamp(each.size, each.mtime_ns or 0) for name, each in names.items()}

    def fetched(self, name: str, scratch: Path) -> Path:
        from pyarrow.fs import LocalFileSystem, copy_files

        (system, root), path = self._opened, scratch / Path(name).name
        copy_files(f"{root}/{name}", str(path), system, LocalFileSystem(), chunk_size=32 << 20, use_threads=False)
        return path

    def read(self, name: str) -> bytes:
        system, root = self._opened
        with system.open_input_file(f"{root}/{name}") as file:
            return bytes(file.read())

    def put(self, draft: Path, name: str) -> None:
        from pyarrow.fs import LocalFileSystem, copy_files

        system, root = self._opened
        copy_files(str(draft), f"{root}/{name}", LocalFileSystem(), system, use_threads=False)

    def remove(self, name: str) -> None:
        system, root = self._opened
        system.delete_file(f"{root}/{name}")
