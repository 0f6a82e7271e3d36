"""The installed lists: one zip file, so that replacing it is atomic for all languages at once.

Format 2 holds `manifest.json`, which is {"format": 2, "origins": {code: where it came from}}, and for each language
`<code>.json`, which is {"entries": [[text, weight, category]], "etox_lines": [text] or null, "has_wildcards": bool}.
Format 1 had `<code>.txt` in its place, which is the list as it was written.
"""

import json
import zipfile
import zlib
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from toxcls.errors import InputError
from toxcls.storage import data_folder, replacing
from toxcls.wordlist.entries import Entry, WordList
from toxcls.wordlist.read.forms import parse

FORMAT = 2

Lists = dict[str, tuple[str, WordList]]
"""Each language's origin and list."""


def path() -> Path:
    return data_folder() / "lists.zip"


def read(codes: Collection[str] | None = None) -> Lists:
    """Those of these languages that are installed, or all."""
    version, lists = _read(codes)
    if version < FORMAT:
        with suppress(OSError):  # a folder that cannot be written is migrated at each reading
            add({}, "")
    return lists


def add(lists: Mapping[str, WordList], origin: str) -> None:
    """Replaces the lists of these languages, and keeps the others."""
    from filelock import FileLock

    path().parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path().with_suffix(".lock")):
        every = dict(sorted((_read(None)[1] | {code: (origin, each) for code, each in lists.items()}).items()))
        manifest = {"format": FORMAT, "origins": {code: origin for code, (origin, _) in every.items()}}
        with replacing(path()) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("manifest.json", json.dumps(manifest, indent=1))
            for code, (_, listed) in every.items():
                stored = listed._asdict() | {"entries": [entry[:3] for entry in listed.entries]}
                archive.writestr(f"{code}.json", json.dumps(stored, ensure_ascii=False))


def _read(codes: Collection[str] | None) -> tuple[int, Lists]:
    if not path().exists():
        return FORMAT, {}
    try:
        with zipfile.ZipFile(path()) as archive:
            manifest = json.loads(archive.read("manifest.json"))
            if (version := manifest["format"]) > FORMAT:
                raise InputError(f"{path()} was written by a newer toxcls; upgrade to read it")
            origins = {code: each for code, each in manifest["origins"].items() if codes is None or code in codes}
            read_one = _stored if version == FORMAT else _migrated
            return version, {code: (origin, read_one(archive, code)) for code, origin in origins.items()}
    except (zipfile.BadZipFile, zlib.error, json.JSONDecodeError, KeyError):
        raise InputError(f"{path()} is damaged; delete it and run `toxcls lists install` again") from None


def _stored(archive: zipfile.ZipFile, code: str) -> WordList:
    stored = json.loads(archive.read(f"{code}.json"))
    return WordList(**stored | {"entries": [Entry(*each) for each in stored["entries"]]})


def _migrated(archive: zipfile.ZipFile, code: str) -> WordList:
    """Its doubts were told as it was installed."""
    return parse(archive.read(f"{code}.txt").decode(), f"the installed list for {code}", is_trusted=True)
