"""Reads lists out of a download, a zip or a folder. Nothing is ever unpacked to disk."""

import codecs
import http.client
import io
import lzma
import time
import urllib.request
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from toxcls.errors import InputError, first_line
from toxcls.wordlist.entries import MAX_LIST_BYTES, decode_list
from toxcls.wordlist.sources import LIST_SUFFIXES, language_of_file

PUBLISHER_PASSWORD = b"tL4nLLb"  # printed by the publisher, to keep the lists from being read by accident
MAX_TOTAL_BYTES = 256 << 20
MAX_MEMBERS = 10_000
MAX_NESTING = 3
_DOWNLOAD_SECONDS = 600
_LETTERS_TO_JUDGE_ROT13 = 200
_ZIP_FAULTS = zipfile.BadZipFile, zlib.error, lzma.LZMAError, RuntimeError, EOFError


class Found(NamedTuple):
    code: str
    name: str
    text: str


def download(url: str) -> bytes:
    deadline = time.monotonic() + _DOWNLOAD_SECONDS
    data = bytearray()
    try:
        with urllib.request.urlopen(url, timeout=30) as response:
            while chunk := response.read1(1 << 16):
                data += chunk
                if len(data) > MAX_LIST_BYTES:
                    raise InputError(f"{url} is larger than {MAX_LIST_BYTES >> 20} MB, the limit for a download")
                if time.monotonic() > deadline:
                    raise TimeoutError(f"not finished after {_DOWNLOAD_SECONDS} seconds")
            if response.length:
                raise ConnectionError("the connection closed early")
    except (OSError, http.client.HTTPException) as error:
        raise OSError(f"cannot download {url}: {first_line(error)}; nothing was installed") from None
    return bytes(data)


class Reader:
    """Counts what it unpacks, so that an archive that explodes is refused quickly."""

    def __init__(self) -> None:
        self._bytes = self._members = 0

    def folder(self, folder: Path) -> Iterator[Found]:
        for path in folder.rglob("*"):
            yield from self._member(path.name, path.is_file(), lambda path=path: path.open("rb"), 0)  # type: ignore[misc]

    def file(self, name: str, data: bytes, depth: int = 0) -> Iterator[Found]:
        if not data.startswith(b"PK\x03\x04") and not name.lower().endswith(".zip"):
            if code := language_of_file(name):
                yield Found(code, name, decode_list(data, name))
            return
        if depth == MAX_NESTING:
            raise InputError(f"{name} lies inside {MAX_NESTING} other archives, which is too deep")
        try:
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                archive.setpassword(PUBLISHER_PASSWORD)
                for info in archive.infolist():
                    inner = PurePosixPath(info.filename.replace("\\", "/")).name
                    # Only these two methods can be unpacked a bounded piece at a time.
                    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                        raise InputError(f"{name} uses a compression other than deflate; unpack it first")
                    opener = lambda info=info: archive.open(info)  # noqa: E731
                    yield from self._member(inner, not info.is_dir(), opener, depth + 1)
        except _ZIP_FAULTS as error:
            raise InputError(f"cannot read {name} as a zip file: {first_line(error)}") from None

    def _member(self, name: str, is_file: bool, opener: Callable[[], IO[bytes]], depth: int) -> Iterator[Found]:
        self._members += 1
        if self._members > MAX_MEMBERS:
            raise InputError(f"there are more than {MAX_MEMBERS} files, the limit for an install")
        suffix = PurePosixPath(name).suffix.lower()
        is_list = suffix in (*LIST_SUFFIXES, "") and language_of_file(name)
        if not is_file or name.startswith(".") or not (is_list or suffix == ".zip"):
            return
        with opener() as file:
            data = file.read(MAX_LIST_BYTES + 1)
        self._bytes += len(data)
        if len(data) > MAX_LIST_BYTES or self._bytes > MAX_TOTAL_BYTES:
            limits = f"{MAX_LIST_BYTES >> 20} MB a file, {MAX_TOTAL_BYTES >> 20} MB in all"
            raise InputError(f"{name} takes the install past its limits ({limits})")
        yield from self.file(name, data, depth)


def rot13(text: str) -> str:
    return codecs.decode(text, "rot13")


def looks_like_rot13(texts: list[str]) -> bool | None:
    """ROT13 trades the five vowels for n, r, v, b and h, which are far rarer. None if it is too close to say."""
    sample = "".join(text[:20_000] for text in texts).lower()
    vowels, rotated = (sum(map(sample.count, letters)) for letters in ("aeiou", "nrvbh"))
    if vowels + rotated < _LETTERS_TO_JUDGE_ROT13 or max(vowels, rotated) < 1.2 * min(vowels, rotated):
        return None
    return rotated > vowels
