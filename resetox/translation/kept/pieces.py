"""Finds the pieces of a text that are not for translating."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Literal

import regex

from toxcls.text.words import segmented

Kind = Literal["value", "number", "word", "mark", "break", "open", "close"]
"""The first three are parts of the sentence: a placeholder, one that counts, and a word with unknown letters.
A sentence reads as well without the others: an emoji or a sign, a paragraph's tag, and the halves of a pair."""

_EMOJI = r"[\p{Extended_Pictographic}\p{Regional_Indicator}\p{Emoji_Modifier}]"
_ATTRIBUTES = r"""(?:\s(?:"[^"<]*+"|'[^'<]*+'|[^<>])*+)?"""
_BOLD = r"(?!\s)[^*\n]{1,500}(?<!\s)"
_PRINTF = r"%(?:\d{1,2}\$|\(\w{1,60}\))?[-+0#]?\d{0,3}(?:\.\d{1,3})?(?:ll?|z)?[sdifuxXeg@]"
# Each scan stops where the next of its kind would start, or at a fixed length, so that time grows with the text.
_PIECE = regex.compile(
    rf"""(?P<value>
        <(?P<code>code|kbd|samp|var|tt)\b[^<>]*+>(?:(?!<(?P=code)\b).)*?</(?P=code)>
      | (?<![\w`])(?:``[^\n]{{1,500}}?``|`[^`\n]++`)(?!`)
      | <?(?<![\w.+-])(?:[a-z][a-z0-9+.-]{{1,15}}://|mailto:|www\.)
        (?:[!#-'*-;=?-Z\\^-_a-z|~\p{{Latin}}\p{{Cyrillic}}\p{{Greek}}]|\([^\s()]*+\)|\{{\{{?\w++\}}\}}?)+
        (?<![.,;:!?'*_])(?:(?<=<\S{{1,2000}})>)?
      | <?(?<![\w.+-])[\w.+-]{{1,64}}@[A-Za-z0-9-]++(?:\.[A-Za-z0-9-]++)++(?:(?<=<\S{{1,400}})>)?
      | (?<!\w)[A-Za-z]:\\[^\s<>"]*(?<![.,;:!?])
      | '[{{}}]' | \$t\((?:[^()\n]|\([^()\n]*+\))*+\)
      | [$%]?\{{\{{\{{?[^{{}}\n]*+\}}?\}}\}}
      | [$%]?\{{(?![\\%])[^{{}}\n]*+\}}
      | (?<![\d%])(?:{_PRINTF}(?![a-z]{{3}})|%[1-9]\b)
    )
    | (?P<tag><(?P<slash>/)?(?P<name>[A-Za-z][\w:.-]*+|\d++(?=/?>)){_ATTRIBUTES}/?>)
    | (?P<bold>(?<![\w*])\*\*(?={_BOLD}\*\*(?![\w*])))
    | (?P<unbold>\*\*(?![\w*])(?<=(?<![\w*])\*\*{_BOLD}\*\*))
    | (?P<link>\[(?=(?:[^\[\]\n])++\]\((?:[^\s()]|\([^\s()]*+\))++\)))
    | (?P<address>\]\((?:[^\s()]|\([^\s()]*+\))++\))
    | (?P<mark>
        <!--(?:(?!<!--).)*?--> | \{{[\\%][^{{}}\n]*+\}} | <[\d:.]{{5,12}}> | %% | \\[nrt]
      | &(?:[A-Za-z][A-Za-z0-9]{{1,30}}|\#\d{{1,7}}|\#[xX][0-9A-Fa-f]{{1,6}});
      | (?:\p{{Regional_Indicator}}++|(?={_EMOJI}|[\d#*]\uFE0F?\u20E3)\X)++
    )""",
    regex.VERBOSE,
)
_COUNTS = re.compile(
    r"#|%\S*[difu]|\W+(?:n|num\w*|\w*(?:[cC]ount|[tT]otal)|\w+\s*,\s*number\b.*|\w*:[,.\d]*[dfn])\W+", re.DOTALL
)
_SPACED_LETTER = regex.compile(r"(?![\p{lb=ID}\p{lb=CJ}\p{lb=SA}])[\p{L}\p{M}\p{N}]")
_BLOCK = re.compile("p|div|li|[oud]l|d[td]|h[r1-6]|t[rdh]|table|blockquote|title")


@dataclass(eq=False)
class Piece:
    start: int
    end: int
    text: str
    kind: Kind
    partner: "Piece | None" = None  # the other half of a pair

    @property
    def is_spoken(self) -> bool:
        return self.kind in ("value", "number", "word")


def pieces_in(text: str, unknown: Collection[str] = (), counts: bool = False) -> list[Piece]:
    """In order. `unknown` is what the model cannot take as text. With `counts`, "#" is an ICU plural's number."""
    found: list[Piece] = []
    pairs = _Pairs()
    for match in _PIECE.finditer(text):
        found += _unwritable(text, found[-1].end if found else 0, match.start(), unknown, counts)
        found.append(Piece(*match.span(), match[0], _kind_of(match)))
        pairs.add(found[-1], (match["name"] or match["bold"] or match["unbold"] or "").lower())
    found += _unwritable(text, found[-1].end if found else 0, len(text), unknown, counts)
    for piece in found:
        if piece.kind in ("open", "close") and piece.partner is None:
            piece.kind = "value" if piece.kind == "open" and _stands_as_word(text, piece.start, piece.end) else "mark"
    return found


def _kind_of(match: regex.Match[str]) -> Kind:
    if match["value"]:
        return "number" if _COUNTS.fullmatch(match[0]) else "value"
    name = (match["name"] or "").lower()
    if match["mark"] or name in ("br", "wbr"):
        return "mark"
    if _BLOCK.fullmatch(name):
        return "break"
    if match["slash"] or match["address"] or match["unbold"]:
        return "close"
    if not match[0].endswith("/>"):
        return "open"
    return "value" if _stands_as_word(match.string, *match.span()) else "mark"


def _stands_as_word(text: str, start: int, end: int) -> bool:
    """Of a lone tag, as in "Press <key/> now"."""
    before, after = text[max(start - 1, 0) : start], text[end : end + 1]
    return not (is_spaced_letter(before) or is_spaced_letter(after) or before in tuple(".,:;!?"))


def is_spaced_letter(char: str) -> bool:
    """Whether it is a letter or digit of a script that has spaces between its words."""
    return bool(_SPACED_LETTER.match(char))


class _Pairs:
    """Gives each closing tag its opening one. Those that were left open between the two get none."""

    def __init__(self) -> None:
        self._open: list[tuple[Piece, str]] = []
        self._counts: defaultdict[str, int] = defaultdict(int)

    def add(self, piece: Piece, name: str) -> None:
        if piece.kind == "open":
            self._open.append((piece, name))
            self._counts[name] += 1
        while piece.kind == "close" and piece.partner is None and self._counts[name]:
            opening, its_name = self._open.pop()
            self._counts[its_name] -= 1
            if its_name == name:
                opening.partner, piece.partner = piece, opening


def _unwritable(text: str, start: int, end: int, unknown: Collection[str], counts: bool) -> Iterator[Piece]:
    """Each word that has an unknown letter, each run of unknown signs, and each of the model's special tokens."""
    part = text[start:end]
    special = [each for each in unknown if len(each) > 1 and each in part]
    if not special and not any(char in unknown or (counts and char == "#") for char in set(part)):
        return
    kinds: list[Kind | None] = ["mark" if char in unknown else None for char in part]
    for _, first, last in segmented(part):
        if any(kinds[first:last]):
            kinds[first:last] = ["word"] * (last - first)
    for kept in [*special, *"#" * counts]:
        for first, last in (each.span() for each in re.finditer(re.escape(kept), part)):
            kinds[first:last] = ["number" if kept == "#" else "value"] * (last - first)
    first = 0
    for at, kind in enumerate(kinds, 1):
        if at == len(kinds) or kinds[at] != kind:
            if kind:
                yield Piece(start + first, start + at, part[first:at], kind)
            first = at
