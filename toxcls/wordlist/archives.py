"""Reads lists out of a download, a zip or a folder. Nothing is ever unpacked to disk."""

import http.client
import io
import lzma
import time
import urllib.request
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from toxcls.errors import InputError, first_line
from toxcls.formats.names import ending_of
from toxcls.wordlist.entries import MAX_LIST_BYTES
from toxcls.wordlist.read.forms import SUFFIXES, TEXT_SUFFIXES, read_list
from toxcls.wordlist.sources import language_of_file

PUBLISHER_PASSWORD = b"tL4nLLb"  # printed by the publisher, to keep the lists from being read by accident
MAX_TOTAL_BYTES = 256_000_000
MAX_MEMBERS = 10_000
MAX_NESTING = 3
_DOWNLOAD_SECONDS = 600
_LETTERS_TO_TELL_ROT13 = 200
_ZIP_FAULTS = zipfile.BadZipFile, zlib.error, lzma.LZMAError, RuntimeError, EOFError


class ListFile(NamedTuple):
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
                    raise InputError(f"{url} is larger than {MAX_LIST_BYTES // 10**6} MB, the limit for a download")
                if time.monotonic() > deadline:
                    raise TimeoutError(f"not finished after {_DOWNLOAD_SECONDS} seconds")
            if response.length:
                raise ConnectionError("the connection closed early")
    except (OSError, http.client.HTTPException) as error:
        raise OSError(f"cannot download {url}: {first_line(error)}; nothing was installed") from None
    return bytes(data)


class ArchiveReader:
    """Counts what it unpacks, so that an archive that explodes is refused quickly."""

    def __init__(self) -> None:
        self._bytes = self._members = 0
        self.left_out: list[str] = []  # files that may be lists, but not of a known language

    def path(self, path: Path) -> Iterator[ListFile]:
        """A file on disk may be in any form or encoding that `--lists` takes."""
        if path.suffix.lower() != ".xlsx" and (path.suffix.lower() == ".zip" or zipfile.is_zipfile(path)):
            with path.open("rb") as file:
                yield from self.file(path.name, self._counted(path.name, file.read(MAX_LIST_BYTES + 1)))
        elif code := language_of_file(path.name):
            text = read_list(path, [code])
            self._counted(path.name, text.encode())
            yield ListFile(code, path.name, text)

    def folder(self, folder: Path) -> Iterator[ListFile]:
        for path in folder.rglob("*"):
            is_hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)  # as .git is
            if not is_hidden and self._wants(path.name, path.is_file(), ending_of(path) in SUFFIXES):
                yield from self.path(path)

    def file(self, name: str, data: bytes, depth: int = 0) -> Iterator[ListFile]:
        if not data.startswith(b"PK\x03\x04") and not name.lower().endswith(".zip"):
            if code := language_of_file(name):
                yield ListFile(code, name, read_list(Path(name), [code], data))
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
                    if self._wants(inner, not info.is_dir(), PurePosixPath(inner).suffix.lower() in TEXT_SUFFIXES):
                        with archive.open(info) as file:
                            unpacked = self._counted(inner, file.read(MAX_LIST_BYTES + 1))
                        yield from self.file(inner, unpacked, depth + 1)
        except _ZIP_FAULTS as error:
            raise InputError(f"cannot read {name} as a zip file: {first_line(error)}") from None

    def _wants(self, name: str, is_file: bool, is_readable: bool) -> bool:
        self._members += 1
        if self._members > MAX_MEMBERS:
            raise InputError(f"there are more than {MAX_MEMBERS} files, the limit for an install")
        if not is_file or name.startswith("."):
            return False
        if name.lower().endswith(".zip") or (is_readable and language_of_file(name)):
            return True
        if ending_of(name) in SUFFIXES and not name.partition(".")[0].isupper():  # as README and LICENSE are
            self.left_out.append(name)
        return False

    def _counted(self, name: str, data: bytes) -> bytes:
        self._bytes += len(data)
        if len(data) > MAX_LIST_BYTES or self._bytes > MAX_TOTAL_BYTES:
            limits = f"{MAX_LIST_BYTES // 10**6} MB a file, {MAX_TOTAL_BYTES // 10**6} MB in all"
            raise InputError(f"{name} takes the install past its limits ({limits})")
        return data


def looks_like_rot13(texts: list[str]) -> bool | None:
    """ROT13 trades the five vowels for n, r, v, b and h, which are far rarer. None if it is too close to say."""
    sample = "".join(text[:20_000] for text in texts).lower()
    vowels, rotated = (sum(map(sample.count, letters)) for letters in ("aeiou", "nrvbh"))
    if vowels + rotated < _LETTERS_TO_TELL_ROT13 or max(vowels, rotated) < 1.2 * min(vowels, rotated):
        return None
    return rotated > vowels
