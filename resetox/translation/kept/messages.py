"""ICU messages. Each branch of a plural or select is translated inside its sentence, and the message is built again."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from resetox.translation.kept.pieces import is_spaced_letter, pieces_in
from toxcls import InputError
from toxcls.text.punctuation import SENTENCE_END
from toxcls.text.similarity import common_prefix_length

DEEPEST = 10

_HEAD = re.compile(r"\{\s*+[\w.]++\s*+,\s*+(plural|selectordinal|select)\s*+,(?:\s*+offset:\s*+\d++)?")
_KEY = re.compile(r"\s*+(=?[\w.-]++)\s*+\{")
_END = re.compile(r"\s*+\}")
_BRACE = re.compile(r"''|'[{}]'|([{}])")
_SAMPLES = {"one": "1", "two": "2", "few": "3"}
_MOST_CONTEXT = 40  # times the select's own length, as each branch repeats it

APART = "the branches of an ICU message were translated apart from their sentence"


class Part(NamedTuple):
    """A text with no select in it."""

    text: str
    counts: bool = False  # "#" is a number
    sample: str | None = None  # one that it may be


class Stretch(NamedTuple):
    """Characters of the built message. They are syntax, or else stand at `start` in the translation of `part`."""

    text: str
    part: Part | None = None
    start: int = 0


class Plan(Protocol):
    def parts(self) -> Iterator[Part]: ...

    def built(self, translations: Mapping[Part, str]) -> list[Stretch]: ...


def plan_for(text: str) -> tuple[Plan, list[str]]:
    """With what a person should know of it."""
    doubts: list[str] = []
    return _plan(Part(text), doubts, 0), list(dict.fromkeys(doubts))


def text_of(stretches: Sequence[Stretch]) -> str:
    return "".join(each.text for each in stretches)


@dataclass
class _Chain:
    links: Sequence[Plan | Part]

    def parts(self) -> Iterator[Part]:
        for link in self.links:
            yield from [link] if isinstance(link, Part) else link.parts()

    def built(self, translations: Mapping[Part, str]) -> list[Stretch]:
        found = []
        for link in self.links:
            found += [Stretch(translations[link], link)] if isinstance(link, Part) else link.built(translations)
        return found


class _Select(NamedTuple):
    start: int
    end: int
    is_plural: bool
    syntax: list[str]  # before each branch, and after the last
    branches: list[tuple[str, str]]  # the key and the text


@dataclass
class _Branches:
    syntax: list[str]
    branches: list[Plan]
    has_context: bool

    def parts(self) -> Iterator[Part]:
        return (part for branch in self.branches for part in branch.parts())

    def built(self, translations: Mapping[Part, str]) -> list[Stretch]:
        built = [branch.built(translations) for branch in self.branches]
        texts = list(map(text_of, built))
        before, after = _shared_ends(texts) if self.has_context else (0, 0)
        found = _cut(built[0], 0, before)
        for syntax, stretches, text in zip(self.syntax, built, texts, strict=False):
            found += [Stretch(syntax), *_cut(stretches, before, len(text) - after)]
        return [*found, Stretch(self.syntax[-1]), *_cut(built[0], len(texts[0]) - after, len(texts[0]))]


def _plan(whole: Part, doubts: list[str], depth: int) -> Plan:
    text, selects = whole.text, list(_selects(whole.text))
    if not selects:
        return _Chain([whole._replace(text=text.replace("''", "'")) if depth else whole])
    if depth == DEEPEST:
        raise InputError(f"an ICU message may have at most {DEEPEST} levels of plural and select")
    links: list[Plan | Part] = []
    at = 0
    for select, following in zip(selects, [*selects[1:], None], strict=True):
        end = len(text)
        if following:
            stop = SENTENCE_END.search(text, select.end, following.start)
            end = stop.end() if stop else select.end
            doubts += [] if stop else [APART]
        before, after, at = text[at : select.start], text[select.end : end], end
        context = before + after
        has_words = any(map(str.isalpha, context))
        # Inside a branch, a "#" from outside would count something else.
        fits = "#" not in context and len(context) * len(select.branches) <= _MOST_CONTEXT * (select.end - select.start)
        if has_words and fits:
            links.append(_branches(select, before, after, doubts, depth))
        else:
            doubts += [APART] if has_words else []
            links += [whole._replace(text=before), _branches(select, "", "", doubts, depth), whole._replace(text=after)]
    return _Chain(links)


def _branches(select: _Select, before: str, after: str, doubts: list[str], depth: int) -> _Branches:
    parts = [
        Part(before + text + after, select.is_plural, key[1:] if re.fullmatch(r"=\d+", key) else _SAMPLES.get(key))
        for key, text in select.branches
    ]
    return _Branches(select.syntax, [_plan(part, doubts, depth + 1) for part in parts], bool(before or after))


def _selects(text: str) -> Iterator[_Select]:
    """The outermost ones."""
    at = 0
    while head := _HEAD.search(text, at):
        syntax, branches = [], []
        told, at = head.start(), head.end()
        while key := _KEY.match(text, at):
            syntax.append(text[told : key.end()])
            told = _closing(text, key.end())
            branches.append((key[1], text[key.end() : told]))
            at = told + 1
        if not (end := _END.match(text, at)) or not branches:
            raise _malformed(text)
        at = end.end()
        yield _Select(head.start(), at, head[1] != "select", [*syntax, text[told:at]], branches)


def _closing(text: str, start: int) -> int:
    depth = 1
    for brace in _BRACE.finditer(text, start):
        depth += {"{": 1, "}": -1, None: 0}[brace[1]]
        if not depth:
            return brace.start()
    raise _malformed(text)


def _malformed(text: str) -> InputError:
    return InputError(f"the ICU message that starts {text[:30]!r} is not well formed: it lacks a brace or a branch")


def _shared_ends(texts: Sequence[str]) -> tuple[int, int]:
    """How many characters at the start and at the end can stand outside the select."""
    before = common_prefix_length(*texts)
    after = common_prefix_length(*(text[before:][::-1] for text in texts))
    wholes = [list(_wholes(text)) for text in texts]
    while True:
        was = before, after
        for text, own in zip(texts, wholes, strict=True):
            for start, end, must_be_inside in own:
                low, high = before, len(text) - after
                is_around = (
                    text[start] in "<[" and start < low and high < end and _are_clear(text, start, end, low, high)
                )
                if must_be_inside or (not is_around and (start < low < end or start < high < end)):
                    before, after = min(before, start), min(after, len(text) - end)
        if was == (before, after):
            return was


def _are_clear(text: str, start: int, end: int, low: int, high: int) -> bool:
    """Whether both halves of the pair from `start` to `end` are whole and outside the select."""
    return bool(re.search("[>[]", text[start:low]) and re.search("[<\\]]", text[high:end]))


def _wholes(text: str) -> Iterator[tuple[int, int, bool]]:
    """What no brace may be put into, and whether it has to be in the branch."""
    for piece in pieces_in(text, counts=True):
        yield piece.start, piece.end, piece.text == "#"
        if piece.kind == "open" and piece.partner:
            yield piece.start, piece.partner.end, False
    yield from ((each.start, each.end, False) for each in _selects(text))
    yield from ((*word.span(), False) for word in re.finditer(r"[\w'’]+", text) if is_spaced_letter(word[0]))


def _cut(stretches: Sequence[Stretch], start: int, end: int) -> list[Stretch]:
    found, at = [], 0
    for text, part, offset in stretches:
        first = max(start - at, 0)
        if kept := text[first : max(end - at, 0)]:
            found.append(Stretch(kept, part, offset + first))
        at += len(text)
    return found
