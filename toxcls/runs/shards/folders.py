"""A folder on disk, or in an object store through Arrow. Names within it are relative, and have forward slashes."""

import os
import re
import tempfile
from collections.abc import Iterator, Sequence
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


def is_sharded(names: Sequence[str], include: str | None, workers: int | None) -> bool:
    """Whether the input is a folder, and not files."""
    if not any(map(is_folder, names)):
        if include or workers:
            raise InputError("--include and --workers are for a folder of shards")
        return False
    if len(names) > 1:
        raise InputError(f"{next(filter(is_folder, names))} is a folder of shards, so it must be the only input")
    if workers is not None and workers < 1:
        raise InputError(f"--workers must be at least 1, not {workers}")
    return True


class Folder:
    """Arrow takes a store's keys and endpoint from the environment or the URL. On disk, it also has a `path`."""

    path: Path | None = None
    drafts: Path | None = None

    def __init__(self, location: Location) -> None:
        if url := _URL.match(str(location)):
            scheme, rest = url[1].lower(), url[2].replace("\\", "/")
            self._url, bare = f"{scheme}://{rest}", rest.partition("?")[0].rstrip("/")
            self.shown = f"{scheme}://{bare.rpartition('@')[2] if scheme == 's3' else bare}"  # never show a key
        else:
            self.path = local(Path(location)).expanduser().resolve()
            self.drafts = self.path / OURS / "drafts"  # on the same disk, so that a draft is only renamed
            self._url, self.shown = str(self.path), self.path.as_posix().rstrip("/")

    def __reduce__(self) -> tuple[object, ...]:
        return Folder, (self._url,)

    @cached_property
    def _opened(self) -> tuple[Any, str]:
        from pyarrow.fs import FileSystem

        try:
            system, root = FileSystem.from_uri(self._url)
        except Exception as error:
            raise InputError(f"cannot open {self.shown}: {first_line(error).replace(self._url, self.shown)}") from None
        return system, root.rstrip("/")

    def _at(self, name: str) -> tuple[Any, str]:
        return self._opened[0], f"{self._opened[1]}/{name}"

    def place(self, name: str) -> str:
        return f"{self.shown}/{name}"

    def overlaps(self, other: "Folder") -> bool:
        return self.place("").startswith(other.place("")) or other.place("").startswith(self.place(""))

    def files(self) -> dict[str, Stamp]:
        """At any depth. A folder that is not there has none."""
        if self.path and self.path.is_file():
            raise InputError(f"{self.shown} is a file; a folder of shards needs a folder for each output")
        try:
            return dict(_walked(self.path, "", ()) if self.path else self._listed())
        except OSError as error:
            raise InputError(f"cannot list {self.shown}: {first_line(error)}") from None

    def _listed(self) -> Iterator[tuple[str, Stamp]]:
        from pyarrow.fs import FileSelector

        system, root = self._opened
        for each in system.get_file_info(FileSelector(root, allow_not_found=True, recursive=True)):
            if each.is_file:
                yield each.path.removeprefix(f"{root}/"), Stamp(each.size, each.mtime_ns or 0)

    def fetched(self, name: str, scratch: Path) -> Path:
        """The file on this machine, under its own last name."""
        if self.path:
            return self.path / name
        from pyarrow.fs import LocalFileSystem, copy_files

        (system, source), path = self._at(name), scratch / Path(name).name
        copy_files(source, str(path), system, LocalFileSystem(), chunk_size=32 << 20, use_threads=False)
        return path

    def read(self, name: str) -> bytes:
        if self.path:
            return (self.path / name).read_bytes()
        system, path = self._at(name)
        with system.open_input_file(path) as file:
            return bytes(file.read())

    def put(self, draft: Path, name: str) -> None:
        """The draft lies in `scratch`. Readers see the whole file or none."""
        if self.path:
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            publish(draft, self.path / name)
        else:
            from pyarrow.fs import LocalFileSystem, copy_files

            system, target = self._at(name)
            copy_files(str(draft), target, LocalFileSystem(), system, use_threads=False)

    def write(self, name: str, data: bytes) -> None:
        with self.scratch() as scratch:
            (scratch / "draft").write_bytes(data)
            self.put(scratch / "draft", name)

    def remove(self, name: str) -> None:
        if self.path:
            (self.path / name).unlink(missing_ok=True)
        else:
            system, path = self._at(name)
            system.delete_file(path)

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(dir=self.drafts, ignore_cleanup_errors=True) as folder:
            yield Path(folder).resolve()


def _walked(path: Path, prefix: str, above: tuple[Path, ...]) -> Iterator[tuple[str, Stamp]]:
    """Follows links, of which a model hub's cache is made, but not in a circle. Arrow would pass over a broken one."""
    if not path.exists() or (real := path.resolve()) in above or prefix == f"{OURS}/drafts/":
        return
    for entry in list(os.scandir(path)):
        if entry.is_dir():
            yield from _walked(Path(entry), f"{prefix}{entry.name}/", (*above, real))
        else:
            status = entry.stat(follow_symlinks=entry.is_file())  # a broken link fails when it is read
            yield prefix + entry.name, Stamp(status.st_size, status.st_mtime_ns)
