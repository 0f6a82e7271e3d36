"""A dictd database: an index, and a body of articles beside it."""

import gzip
import re
from binascii import a2b_base64
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from toxcls.compare.glossary.dictd_articles import headwords
from toxcls.compare.glossary.phrases import Phrases
from toxcls.errors import InputError
from toxcls.formats.read.text_file import TextFile, refusing_unreadable
from toxcls.text.languages import describe_language, find_language

MAX_BODY_BYTES = 500 << 20
_INDEX_LINE = re.compile(r"([^\t]*)\t([A-Za-z0-9+/]{1,8})\t([A-Za-z0-9+/]{1,8})(?:\t.*)?\s*")
_ABOUT_ITSELF = "00database", "00-database"
_FREEDICT_NAME = re.compile(r"(freedict-)?([a-z]{3})-([a-z]{3})")
_FREEDICT_CODES = {"ron": "rom", "arb": "ara", "pes": "fas", "kmr": "kur"}


class Dictionary:
    """The body is unpacked when it is first needed."""

    def __init__(self, name: str, source: str, target: str) -> None:
        self.index = Path(name)
        self.is_thesaurus = self.index.stem.lower() == "wn"
        if self.is_thesaurus and source != "eng_Latn":
            raise InputError(f"{name} is a thesaurus of English, and the source is {describe_language(source)}")
        _check_direction(self.index, source, target)
        bodies = [self.index.with_suffix(suffix) for suffix in (".dict.dz", ".dict")]
        if not (body := next(filter(Path.is_file, bodies), None)):
            raise InputError(f"{name} needs {bodies[0].name} or {bodies[1].name} beside it")
        self.body, self._source = body, source
        self._read(1)  # a body that is no gzip fails now
        self._extents = list(dict.fromkeys(_extents_in(name)))
        if not self._extents:
            raise InputError(f"{name} has no entries")

    @cached_property
    def headwords(self) -> Phrases[int]:
        listed = ((each, at) for at in range(len(self._extents)) for each in headwords(self.article(at)))
        return Phrases(listed, self._source, are_headwords=True)

    def article(self, number: int) -> str:
        start, size = self._extents[number]
        return self._unpacked[start : start + size].decode(errors="replace")

    @cached_property
    def _unpacked(self) -> bytes:
        data = self._read(MAX_BODY_BYTES + 1)
        if len(data) > MAX_BODY_BYTES:
            raise InputError(f"{self.body} unpacks to more than {MAX_BODY_BYTES >> 20} MB, which is the limit")
        if max(map(sum, self._extents)) > len(data):
            raise InputError(f"{self.body} is shorter than {self.index.name} says; install the dictionary again")
        return data

    def _read(self, size: int) -> bytes:
        with (
            refusing_unreadable(str(self.body)),
            (gzip.open if self.body.suffix == ".dz" else open)(self.body, "rb") as file,
        ):
            return file.read(size)


def _extents_in(name: str) -> Iterator[tuple[int, int]]:
    """The index's own headwords are of no use: without their punctuation, "he'll" is "hell"."""
    for number, line in enumerate(TextFile(name, "utf-8").lines(), 1):
        if fields := _INDEX_LINE.fullmatch(line):
            if not fields[1].startswith(_ABOUT_ITSELF):
                yield _number(fields[2]), _number(fields[3])
        elif line.strip():
            raise InputError(f"{name}, line {number}: not a dictd index, which has a word, an offset and a length")


def _number(digits: str) -> int:
    return int.from_bytes(a2b_base64(digits.rjust(8, "A")))


def _check_direction(index: Path, source: str, target: str) -> None:
    if not (named := _FREEDICT_NAME.fullmatch(index.stem.lower())):
        return
    prefix, *codes = named.groups("")
    languages = [(find_language("ron" if code == "rom" else code) or "")[:3] for code in codes]
    wanted = [source[:3], target[:3]]
    if languages != wanted and (prefix or all(languages)):
        right = prefix + "-".join(_FREEDICT_CODES.get(code, code) for code in wanted)
        direction = f"{describe_language(source)} into {describe_language(target)}"
        raise InputError(f"{index} does not translate {direction}; that would be {right}.index")
