"""Reads the strings of one reply, and keeps what the client is to be told of them."""

import asyncio
import re
from collections.abc import Iterable
from dataclasses import dataclass

from toxcls.scorer import Scorer
from toxcls.server.batching import Batcher
from toxcls.server.flags import Flags, language_for
from toxcls.server.proxy.shapes import Json, Path, Strings
from toxcls.streams.stream import Stream

_AT_ONCE, _REMEMBERED = 256, 4096  # strings
_TAIL, _SYLLABLE = 200, 3  # characters
_RANDOM = re.compile(r"[\w+/=-]{20,}", re.ASCII)  # as in an id, a signature or a sound, unless it is words
_CODE = re.compile(r"\s*+(?=\S*?(?:\d|[a-z][A-Z]|[^\W_][_./:=-]++\w))[\w./:;,=+-]++\s*+")
_WORDS = re.compile(r"(?:[A-Z]?[a-z]{1,19}(?![a-z])|[A-Z]{1,19}(?![A-Za-z])|[\d_+/=-])*+")


@dataclass(frozen=True)
class Rules:
    scorer: Scorer
    batcher: Batcher
    flags: Flags
    on_toxic: str = "mask"
    mask: str = "*"

    @property
    def only_reports(self) -> bool:
        """The guard then works on a copy of the reply, which no client gets."""
        return self.on_toxic == "report"


class Guard:
    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.is_changed = self.is_unread = self.has_lost_key = False
        self._labels: set[str] = set()
        self._masked: dict[str, str] = {}
        self._keys: set[str] = set()
        self._latest: dict[Path, str] = {}
        self._tails: dict[Path, str] = {}

    @property
    def report(self) -> Json:
        """The field to add to the reply, if any."""
        is_changed = self.has_lost_key or (self.is_changed and not self.rules.only_reports)
        found: Json = {"changed": is_changed, "labels": sorted(self._labels)} if is_changed or self._labels else {}
        found |= {"unread": True} if self.is_unread else {}
        return {"toxcls": found} if found else {}

    def note(self, stream: Stream, pieces: list[str]) -> None:
        """What a stream has found in these pieces so far. A label counts once for a reply."""
        if stream.toxic and (new := stream.labels - self._labels):
            self._labels |= new
            self.rules.flags.count("/v1/chat/completions", new, language_for(self.rules.scorer, "".join(pieces)))

    async def masked(self, texts: Iterable[str]) -> dict[str, str]:
        """Each text, read whole and by itself. Nothing counts as changed until the caller uses it."""
        if len(self._masked) > _REMEMBERED:
            self._masked = {}
        new = list(set(texts).difference(self._masked))
        for first in range(0, len(new), _AT_ONCE):
            await asyncio.gather(*map(self._read, new[first : first + _AT_ONCE]))
        return self._masked

    async def whole(self, text: str) -> str:
        shown = (await self.masked([text]))[text]
        self.is_changed |= shown != text
        return shown

    async def other_strings(self, strings: Strings) -> None:
        """Reads the keys and identifiers, and masks the others in place.

        Nothing says whether an unknown field is a text in pieces, so it is never held back. It is read alone, and
        again after what that field held before, so that the piece which completes a word is masked.
        """
        names = [key for key in strings.keys if key not in self._keys]
        self._keys.update(names[: _REMEMBERED - len(self._keys)])
        for value, path in strings.identifiers:
            if self._latest.get(path) != value:
                self._latest[path], value = value, _RANDOM.sub(_unless_random, value)
                names += value, self._continued(path, value)
        if any(names):
            await self.masked(name for name in names if " " in name)
            await self._read("\n\n".join(dict.fromkeys(names)), is_code=True)
        if strings.others:
            alone = await self.masked(holder[name] for holder, name, _ in strings.others)
            joined = [self._continued(path, alone[holder[name]]) for holder, name, path in strings.others]
            shown = await self.masked(joined)
            for (holder, name, _), text in zip(strings.others, joined, strict=True):
                given, holder[name] = holder[name], shown[text][-len(holder[name]) :]
                self.is_changed |= holder[name] != given

    def _continued(self, path: Path, piece: str) -> str:
        """What is kept begins with a whole word, as half of an innocent one may be a listed one."""
        if self._tails.get(path) == piece and len(piece) > _SYLLABLE:  # each chunk says it again
            return piece
        text = self._tails.get(path, "") + piece
        self._tails[path] = text if len(text) <= _TAIL else text[-_TAIL:].split(" ", 1)[-1]
        return text

    async def _read(self, text: str, is_code: bool = False) -> None:
        """In a code only a listed word counts: a classifier may take `b1-3c585b3` for an insult."""
        rules = self.rules
        if (is_code or _CODE.fullmatch(text)) and text.isascii():
            [result] = await rules.batcher.analyze(rules.scorer, [_RANDOM.sub(_unless_random, text)])
            if not any(match.list for match in result.matches):
                self._masked[text] = text
                return
        stream = rules.scorer.stream("mask", mask=rules.mask)
        self._masked[text] = await rules.batcher.feed(stream, text, True)
        self.note(stream, [text])
        self.is_unread |= stream.unread and not text.isascii()  # a server's own codes are in no language


def _unless_random(found: re.Match[str]) -> str:
    """A long enough run of random letters holds a listed word by chance."""
    return found[0] if _WORDS.fullmatch(found[0]) else ""
