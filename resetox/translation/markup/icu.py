"""ICU messages. Each branch of a plural or select is translated inside its sentence, and the message is built again."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

import regex

from resetox.translation.markup.passage import Passage, joined
from toxcls import InputError
from toxcls.documents.pieces import Role
from toxcls.documents.placeholders import QUOTED, SELECT, is_spaced_letter, pieces_in
from toxcls.text.punctuation import SENTENCE_END
from toxcls.text.similarity import common_prefix_length

DEEPEST = 10

_KEY = re.compile(r"\s*+(=?[\w.-]++)\s*+\{")
_END = re.compile(r"\s*+\}")
_BRACE = re.compile(r"''|'[{}]'|([{}])")
_DOUBLED = re.compile(rf"({QUOTED})|''")
_WITH_APOSTROPHES = regex.compile(rf"{QUOTED}|\{{'[^'\n]*+'\}}|<\w[^<>']*+'[^<>]*+>")
# One opens a quotation before ICU's signs, and prolongs one that it touches. A document's tokens are no signs.
_APOSTROPHE = regex.compile(
    r"(?<=\0)'++|''?(?=\0)|(?P<doubled>'')|'(?=[{}#>]|<(?!/?[gx]\d++/?>))|(?<=(?<!\S)'\{\w{0,60}\})'"
)
_HALF = re.compile(r"</?(?!br>)\w+>")
_SAMPLES = {"one": "1", "two": "2", "few": "3"}
_MOST_CONTEXT = 40  # times the select's own length, as each branch repeats it

APART = "the branches of an ICU message were translated apart from their sentence"


class SimpleMessage(NamedTuple):
    """A text with no select in it."""

    text: str
    counts: bool = False  # "#" is a number
    sample: str = ""  # one that it may be
    whole: str = ""  # the message that it was taken from, if it is in a select


class _Select(NamedTuple):
    start: int
    end: int
    is_plural: bool
    syntax: list[str]  # before each branch, and after the last
    branches: list[tuple[str, str]]  # the key and the text


class _Choice(NamedTuple):
    syntax: list[str]
    branches: "list[list[SimpleMessage | _Choice]]"
    has_context: bool  # each branch has the rest of its sentence too


class Plan:
    """The `messages` to translate for a text, and how its translation is built from theirs."""

    def __init__(self, source: str) -> None:
        self.source, self.warnings = source, list[str]()
        self.messages: dict[SimpleMessage, None] = {}
        self._parts = self._taken_apart(SimpleMessage(source), 0)

    def built(self, translations: Mapping[SimpleMessage, Passage]) -> Passage:
        return _built(self._parts, {each: self._safe(each, translations[each]) for each in self.messages})

    def _safe(self, message: SimpleMessage, translation: Passage) -> Passage:
        """Not every reader takes "''" for an apostrophe, so one that ICU would take for syntax is curled."""
        own = {each[0] for each in _WITH_APOSTROPHES.finditer(message.text)}
        if not isinstance(self._parts[0], SimpleMessage) or len(self._parts) > 1:
            return translation._replace(text=_curled(translation.text + "}", own)[:-1])
        may_be_icu = _curled(self.source, own) == self.source
        return translation._replace(text=_curled(translation.text, own)) if may_be_icu else translation

    def _taken_apart(self, message: SimpleMessage, depth: int) -> list[SimpleMessage | _Choice]:
        text, selects = message.text, list(_selects(message.text))
        if not selects:
            single = _DOUBLED.sub(lambda each: each[1] or "'", text) if depth else re.sub(r"\b''\b", "'", text)
            return [self._simple(message, single)]
        if depth == DEEPEST:
            raise InputError(f"an ICU message may have at most {DEEPEST} levels of plural and select")
        parts: list[SimpleMessage | _Choice] = []
        at = 0
        for select, following in zip(selects, [*selects[1:], None], strict=True):
            stop = following and SENTENCE_END.search(text, select.end, following.start)
            end = stop.end() if stop else select.end if following else len(text)
            before, after, at = text[at : select.start], text[select.end : end], end
            context = before + after
            has_words = any(map(str.isalpha, context))
            is_short = len(context) * len(select.branches) <= _MOST_CONTEXT * (select.end - select.start)
            fits = is_short and _may_move(context)
            if (following and not stop) or (has_words and not fits):
                self.warnings = [APART]
            if has_words and fits:
                parts.append(self._choice(select, before, after, depth))
            else:
                parts += (
                    self._simple(message, before),
                    self._choice(select, "", "", depth),
                    self._simple(message, after),
                )
        return parts

    def _simple(self, message: SimpleMessage, text: str) -> SimpleMessage:
        self.messages[message := message._replace(text=text)] = None
        return message

    def _choice(self, select: _Select, before: str, after: str, depth: int) -> _Choice:
        branches = []
        for key, text in select.branches:
            sample = key[1:] if re.fullmatch(r"=\d+", key) else _SAMPLES.get(key, "")
            message = SimpleMessage(before + text + after, select.is_plural, sample, self.source)
            branches.append(self._taken_apart(message, depth + 1))
        return _Choice(select.syntax, branches, bool(before or after))


def _may_move(context: str) -> bool:
    """Inside a branch, a "#" from outside would count something else, and half a pair of tags would not parse."""
    return "#" not in context and all(each.partner for each in pieces_in(context) if _HALF.fullmatch(each.shown))


def _curled(text: str, own: Collection[str]) -> str:
    """`own` are the pieces whose apostrophes are syntax."""
    shape, curled, at = list(text), list(text), 0
    for found in _WITH_APOSTROPHES.finditer(text, overlapped=True):
        if found.start() >= at and found[0] in own:
            shape[found.start() : (at := found.end())] = "\0" * len(found[0])
    for found in _APOSTROPHE.finditer("".join(shape)):
        if not found["doubled"]:
            is_in_word = text[max(found.start() - 1, 0) : found.start()].strip()
            curled[slice(*found.span())] = ("’" if is_in_word else "‘") * len(found[0])
    return "".join(curled)


def _built(parts: Sequence[SimpleMessage | _Choice], translations: Mapping[SimpleMessage, Passage]) -> Passage:
    passages = []
    for part in parts:
        if isinstance(part, SimpleMessage):
            passages.append(translations[part])
            continue
        branches = [_built(each, translations) for each in part.branches]
        before, after = _shared_ends([each.text for each in branches]) if part.has_context else (0, 0)
        passages.append(branches[0].cut(0, before))
        for syntax, branch in zip(part.syntax, branches, strict=False):
            passages += Passage(syntax), branch.cut(before, len(branch.text) - after)
        end = len(branches[0].text)
        passages += Passage(part.syntax[-1]), branches[0].cut(end - after, end)
    return joined(passages)


def _selects(text: str) -> Iterator[_Select]:
    """The outermost ones."""
    at = 0
    while head := SELECT.search(text, at):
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
        yield piece.start, piece.end, piece.shown == "#"
        if piece.role is Role.OPEN and piece.partner:
            yield piece.start, piece.partner[1], False
    yield from ((each.start, each.end, False) for each in _selects(text))
    yield from ((*word.span(), False) for word in re.finditer(r"[\w'’]+", text) if is_spaced_letter(word[0]))
    yield from ((*each.span(), False) for each in re.finditer("'+.", text))  # a brace after it would be quoted
