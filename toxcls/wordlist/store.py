"""The installed lists: one zip file, so that replacing it is atomic for all languages at once.

Format 1 holds `manifest.json`, which is {"format": 1, "origins": {code: where it came from}},
and a UTF-8 `<code>.txt` for each language.
"""

import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from toxcls.corpus.home import data_folder
from toxcls.corpus.write.atomic import replacing
from toxcls.errors import InputError

FORMAT = 1


def path() -> Path:
    return data_folder() / "lists.zip"


@contextmanager
def _opened() -> Iterator[tuple[zipfile.ZipFile, dict[str, str]]]:
    try:
        with zipfile.ZipFile(path()) as archive:
            manifest = json.loads(archive.read("manifest.json"))
            if manifest["format"] > FORMAT:
                raise InputError(f"{path()} was written by a newer toxcls; upgrade to read it")
            yield archive, manifest["origins"]
    except (zipfile.BadZipFile, zlib.error, json.JSONDecodeError, KeyError):
        raise InputError(f"{path()} is damaged; delete it and run `toxcls lists install` again") from None


def read(code: str) -> str | None:
    if not path().exists():
        return None
    with _opened() as (archive, origins):
        return archive.read(f"{code}.txt").decode() if code in origins else None


def read_all() -> dict[str, tuple[str, str]]:
    """Each language's origin and text."""
    if not path().exists():
        return {}
    with _opened() as (archive, origins):
        return {code: (origin, archive.read(f"{code}.txt").decode()) for code, origin in origins.items()}


def add(texts: Mapping[str, str], origin: str) -> None:
    """Replaces the lists of these languages, and keeps the others."""
    from filelock import FileLock

    path().parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path().with_suffix(".lock")):
        lists = read_all() | {code: (origin, text) for code, text in texts.items()}
        manifest = {"format": FORMAT, "origins": {code: lists[code][0] for code in sorted(lists)}}
        with replacing(path()) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("manifest.json", json.dumps(manifest, indent=1))
            for code, (_, text) in sorted(lists.items()):
                archive.writestr(f"{code}.txt", text)
