"""A run of text with markup in it: as a reader sees it, as a translator gets it, and put together again."""

import unicodedata
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import count, groupby, pairwise
from typing import NamedTuple, Self

from toxcls.documents.lines import TOKEN, rewrapped, unwrapped
from toxcls.documents.pieces import SPACE, Piece, Role, paired
from toxcls.text.words import Span

_SYNTAX = "\"'`\\:=,;#%|()[]{}<>-"  # a mask leaves these alone in code and in notes


class Tag(NamedTuple):
    """The pieces that one token stands for."""

    token: str
    pieces: list[Piece]

    @property
    def role(self) -> Role:
        return self.pieces[-1].role


Part = str | Tag


def trimmed(pieces: Sequence[Piece]) -> list[Piece]:
    """Without the space and the markup around the text, which a translator need not see."""
    pieces = paired(pieces)
    first, last = 0, len(pieces) - 1
    while first <= last:
        if _is_padding(pieces[first]):
            first += 1
        elif _is_padding(pieces[last]):
            last -= 1
        elif pieces[first].partner == pieces[last].span:
            first, last = first + 1, last - 1
        else:
            break
    return pieces[first : last + 1]


def _is_padding(piece: Piece) -> bool:
    is_code = piece.name == "code"  # its edges show nothing, and belong to the text between them
    return piece.role not in (Role.OPEN, Role.CLOSE) and not piece.shown.strip() and not is_code


class Inline:
    def __init__(self, content: str, pieces: Sequence[Piece]) -> None:
        """Its tags must be `paired`, unless it is only to be scored and masked."""
        self.content, self.pieces = content, pieces
        self.plain = "".join(piece.shown for piece in pieces)

    @property
    def start(self) -> int:
        return self.pieces[0].start

    @property
    def span(self) -> Span:
        return self.start, self.pieces[-1].end

    @property
    def has_text(self) -> bool:
        return any(piece.role is Role.TEXT and piece.shown.strip() for piece in self.pieces)

    @cached_property
    def parts(self) -> list[Part]:
        taken = {token.strip("</gx>") for token in TOKEN.findall(self.plain)}  # the text itself may say `<g1>`
        numbers = (number for number in map(str, count(1)) if number not in taken)
        parts: list[Part] = []
        waiting: list[str] = []
        for piece in self.pieces:
            if piece.role is Role.TEXT:
                parts.append(piece.shown)
            elif piece.role is Role.OPEN:
                waiting.append(next(numbers))
                parts.append(Tag(f"<g{waiting[-1]}>", [piece]))
            elif piece.role is Role.CLOSE:
                parts.append(Tag(f"</g{waiting.pop()}>", [piece]))
            elif parts and isinstance(parts[-1], Tag) and parts[-1].role in (Role.VERBATIM, Role.BREAK):
                parts[-1].pieces.append(piece)
            else:
                parts.append(Tag(f"<x{next(numbers)}/>", [piece]))
        return parts

    @cached_property
    def tags(self) -> dict[str, Tag]:
        return {part.token: part for part in self.parts if isinstance(part, Tag)}

    @property
    def marked(self) -> str:
        """With `<g1>` and `</g1>` for a pair of tags, and `<x2/>` for any other markup."""
        return unwrapped(self._spelt())

    def marked_like(self, other: Self) -> str:
        """With the tokens of its translation `other`, so that a new translation keeps that one's links and ids."""
        tokens: dict[str, str] = {}
        taken: set[str] = set()
        for by_name in (False, True):
            free: dict[object, deque[str]] = defaultdict(deque)
            for tag in other.tags.values():
                if tag.role is not Role.CLOSE and tag.token not in taken:
                    free[other._likeness(tag, by_name)].append(tag.token)
            for tag in self.tags.values():
                if tag.token not in tokens and (alike := free[self._likeness(tag, by_name)]):
                    tokens[tag.token] = alike.popleft()
                    taken.add(tokens[tag.token])
        return unwrapped(self._spelt(tokens | {_closing(ours): _closing(theirs) for ours, theirs in tokens.items()}))

    def _likeness(self, tag: Tag, by_name: bool) -> tuple[Role, str]:
        return tag.role, tag.pieces[0].name if by_name else self._raw(tag)

    def _raw(self, tag: Tag) -> str:
        return "".join(self.content[piece.start : piece.end] for piece in tag.pieces)

    def _spelt(self, tokens: dict[str, str] | None = None) -> str:
        """With its own tokens, or else with these for them. A tag that has none among these shows its text."""
        spelt = []
        for at, part in enumerate(self.parts):
            if isinstance(part, str):
                spelt.append(part.lstrip(SPACE) if at and _is_break(self.parts[at - 1]) else part)
                continue
            token = part.token if tokens is None else tokens.get(part.token)
            spelt.append(token or "".join(piece.shown for piece in part.pieces))
            if part.role is Role.BREAK:
                following = "".join(each for each in self.parts[at + 1 : at + 4] if isinstance(each, str))
                spelt.append(" " if following.lstrip()[:1].islower() else "\n")  # a sentence may go on
        return "".join(spelt)

    def restored(self, translation: str, source: "Inline | None" = None) -> tuple[list[Part], list[str]]:
        """The translation with every tag once and well nested, whatever it held; and why a person should check it."""
        tags, marked = list(self.tags.values()), self._spelt()
        if translation.strip() and marked.strip():
            before, _, after = marked.partition(marked.strip())
            translation = rewrapped(before + translation.strip() + after, marked)
        parts: list[Part] = []
        for part in filter(None, TOKEN.split(translation)):
            parts.append(self.tags.get(part) or (part.lstrip(SPACE) if parts and _is_break(parts[-1]) else part))
        found = [part for part in parts if isinstance(part, Tag)]
        if len(found) == len(tags) and _parents(found) == _parents(tags):
            return parts, []
        lengths = [len(part) if isinstance(part, str) else -1 for part in self.parts]
        place = sum(length < 0 for length in lengths[: lengths.index(max(lengths))])
        text = "".join(part for part in parts if isinstance(part, str))
        return [*tags[:place], text, *tags[place:]], ["the markup could not be put back around its words"]

    def masks(self, masked: str) -> Iterator[Piece]:
        """The letters that `masked`, which is as long as `plain`, hides. Each shows its mask."""
        at = 0
        for piece in self.pieces:
            if masked.startswith(piece.shown, at):
                at += len(piece.shown)
                continue
            for letter in piece.letters(self.content):
                shown = masked[at : at + len(letter.shown)]
                at += len(shown)
                if shown != letter.shown and letter.shown.strip(SPACE + _SYNTAX * (letter.role is not Role.TEXT)):
                    mask = next(new for new, old in zip(shown, letter.shown, strict=True) if new != old)
                    yield letter._replace(shown=mask * len(shown))

    def apart(self) -> "Inline | None":
        """The words with markup inside, cut there. `a<sup>1</sup>` may be one word or two, so both are read."""
        shown = [piece for piece in self.pieces if piece.shown or piece.role is not Role.TEXT]
        runs = ["".join(each.shown for each in run) for is_shown, run in groupby(shown, _is_shown) if is_shown]
        if not any(_is_spaced_letter(left[-1]) and _is_spaced_letter(right[0]) for left, right in pairwise(runs)):
            return None
        letters = (each for piece in shown for each in (piece.letters(self.content) if piece.shown else [piece]))
        pieces = []
        for _, group in groupby(letters, lambda letter: letter.shown.isspace()):
            word = [each for each in group if each.shown or each.role is not Role.TEXT]
            if sum(is_shown for is_shown, _ in groupby(word, _is_shown)) > 1:
                pieces += [*(each if each.shown else _GAP for each in word), _GAP]
        return Inline(self.content, pieces[:-1])


_GAP = Piece(Role.VERBATIM, 0, 0, " ")


def _is_shown(piece: Piece) -> bool:
    return bool(piece.shown)


def _is_spaced_letter(char: str) -> bool:
    return char.isalnum() and unicodedata.east_asian_width(char) != "W"


def _is_break(part: Part) -> bool:
    return isinstance(part, Tag) and part.role is Role.BREAK


def _closing(token: str) -> str:
    return token.replace("<g", "</g")


def _parents(tags: Sequence[Tag]) -> dict[str, str | None] | None:
    """Which pair each pair lies in; None if they are not nested."""
    parents: dict[str, str | None] = {}
    waiting: list[str] = []
    for tag in tags:
        if tag.role is Role.CLOSE and (not waiting or _closing(waiting.pop()) != tag.token):
            return None
        parents[tag.token] = waiting[-1] if waiting and tag.role is Role.OPEN else None
        if tag.role is Role.OPEN:
            waiting.append(tag.token)
    return parents
