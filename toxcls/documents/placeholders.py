"""Finds the pieces of a string that are not for translating. Among them are the tags that a document's text has.

A placeholder's name is "number" if it counts, "word" if it is a word with unknown letters, and else "value".
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from functools import cache
from itertools import groupby
from typing import TYPE_CHECKING

from toxcls.documents.pieces import Piece, Role, paired, piece_of
from toxcls.text.words import segmented

if TYPE_CHECKING:
    import regex

_EMOJI = r"[\p{Extended_Pictographic}\p{Regional_Indicator}\p{Emoji_Modifier}]"
_ATTRIBUTES = r"""(?:\s(?:"[^"<]*+"|'[^'<]*+'|[^<>])*+)?"""
_BOLD = r"(?!\s)[^*\n]{1,500}(?<!\s)"
_PRINTF = r"%(?:\d{1,2}\$|\([\w.-]{1,60}\))?[-+0#']{0,2}(?:\*|\d{0,3})(?:\.(?:\*|\d{1,3}))?(?:hh?|ll?|[Ljzt])?"
# ICU reads it as text between single apostrophes and as syntax between doubled ones, so they go where it goes.
QUOTED = r"(?P<quote>''?)(?:[{}<>\#]|\{[^{}'\n]*+\}|</?\w++>)(?P=quote)"
# Each scan stops where the next of its kind would start, or at a fixed length, so that time grows with the text.
_PIECE = rf"""(?x)(?P<value>
        <(?P<code>code|kbd|samp|var|tt)\b[^<>]*+>(?:(?!<(?P=code)\b).)*?</(?P=code)>
      | (?<![\w`])(?:``[^\n]{{1,500}}?``|`[^`\n]++`)(?!`)
      | <?(?<![\w.+-])(?:[a-z][a-z0-9+.-]{{1,15}}://|mailto:|www\.)
        (?:[!#-'*-;=?-Z\\^-_a-z|~\p{{Latin}}\p{{Cyrillic}}\p{{Greek}}]|\([^\s()]*+\)|\{{\{{?\w++\}}\}}?)+
        (?<![.,;:!?'*_])(?:(?<=<\S{{1,2000}})>)?
      | <?(?<![\w.+-])[\w.+-]{{1,64}}@[A-Za-z0-9-]++(?:\.[A-Za-z0-9-]++)++(?:(?<=<\S{{1,400}})>)?
      | (?<!\w)[A-Za-z]:\\[^\s<>"]*(?<![.,;:!?])
      | {QUOTED} | \$t\((?:[^()\n]|\([^()\n]*+\))*+\) | (?<!\w)\$[A-Za-z_][\w@]*+\$
      | @(?:\.\w++)?:(?:\([^()\s]++\)|\{{[^{{}}\n]++\}}|[\w./-]*\w) | \{{'[{{}}]'\}}
      | [$%]?\{{\{{\{{?[^{{}}\n]*+\}}?\}}\}}
      | [$%]?\{{(?![\\%])[^{{}}\n]*+\}}
      | (?<![\d%])(?:{_PRINTF}(?:[sdifuxXeg@](?![a-z]{{3}})|[A-Za-z](?!\p{{Latin}}))|%[1-9]\b)
    )
    | (?P<tag><(?P<slash>/)?(?P<name>[A-Za-z][\w:.-]*+|\d++(?=/?>)){_ATTRIBUTES}/?>)
    | (?P<bold>(?<![\w*])\*\*(?={_BOLD}\*\*(?![\w*])))
    | (?P<unbold>\*\*(?![\w*])(?<=(?<![\w*])\*\*{_BOLD}\*\*))
    | (?P<link>\[(?=(?:[^\[\]\n])++\]\((?:[^\s()]|\([^\s()]*+\))++\)))
    | (?P<address>\]\((?:[^\s()]|\([^\s()]*+\))++\))
    | (?P<bar>\|++)
    | (?P<mark>
        <!--(?:(?!<!--).)*?--> | \{{[\\%][^{{}}\n]*+\}} | <[\d:.]{{5,12}}> | %% | \\[nrt|@]
      | &(?:[A-Za-z][A-Za-z0-9]{{1,30}}|\#\d{{1,7}}|\#[xX][0-9A-Fa-f]{{1,6}});
      | (?:\p{{Regional_Indicator}}++|(?={_EMOJI}|[\d#*]\uFE0F?\u20E3)\X)++
    )"""
_COUNTS = re.compile(
    r"#|%\S*[difu]|\W+(?:n|num\w*|\w*(?:(?<![aA]c)[cC]ount|[tT]otal)|\w+\s*,\s*number\b.*|\w*:[,.\d]*[dfn])\W+",
    re.DOTALL,
)
_UNNUMBERED = re.compile(r"'*(?:%(?!L\d)[^$({\[<%]*(?:[a-zA-Z@]|<PRI)|\{(?:[:!][^{}]*)?\}|~[^%&~])")
_SPACED_LETTER = r"(?![\p{lb=ID}\p{lb=CJ}\p{lb=SA}])[\p{L}\p{M}\p{N}]"
_BLOCK = re.compile("p|div|li|[oud]l|d[td]|h[r1-6]|t[rdh]|table|blockquote|title")

SELECT = re.compile(r"\{\s*+[\w.]++\s*+,\s*+(plural|selectordinal|select)\s*+,(?:\s*+offset:\s*+\d++)?")  # of ICU
REORDERED = "placeholders with no number changed places, so a program would fill them wrongly"


@cache
def _compiled(pattern: str) -> "regex.Pattern[str]":
    """Every command imports this file, and few need its patterns."""
    import regex

    return regex.compile(pattern)


def pieces_in(text: str, unknown: Collection[str] = (), counts: bool = False) -> list[Piece]:
    """In order. `unknown` is what the model cannot take as text. With `counts`, "#" is an ICU plural's number."""
    found: list[Piece] = []
    for match in _compiled(_PIECE).finditer(text):
        found += _unwritable(text, found[-1].end if found else 0, match.start(), unknown, counts)
        found.append(piece_of(text, *match.span(), None, *_role_and_name(match)))
    found += _unwritable(text, found[-1].end if found else 0, len(text), unknown, counts)
    return [
        piece._replace(role=Role.PLACEHOLDER, name="value")
        if was.role is Role.OPEN and not piece.partner and _stands_as_word(text, piece)
        else piece
        for was, piece in zip(found, paired(found), strict=True)
    ]


def lost_placeholders(text: str, source: str) -> list[str]:
    """A translation may number its "%s", quote otherwise, and have fewer branches of an ICU plural."""
    flat = _without_branches(source)
    wanted = Counter(piece.shown.strip("'") for piece in pieces_in(flat))
    both = text, re.sub(r"%\d++\$", "%", text)
    return [
        each
        for each, count in wanted.items()
        if all(own.count(each) < (count if flat == source else 1) for own in both)
    ]


def _without_branches(message: str) -> str:
    """The brace that opens one would make a placeholder of its words."""
    in_select = [False]

    def kept(brace: re.Match[str]) -> str:
        if brace[0] == "}":
            del in_select[max(len(in_select) - 1, 1) :]
            return "}"
        in_select.append(bool(brace[1]))
        return "\n" if any(in_select[-2:]) else "{"

    return re.sub(rf"{SELECT.pattern}|[{{}}]", kept, message)


def is_count(placeholder: str) -> bool:
    return bool(_COUNTS.fullmatch(placeholder))


def is_unnumbered(placeholder: str) -> bool:
    """A program fills "%s" and "{}" in the order in which they stand."""
    return bool(_UNNUMBERED.match(placeholder))


def _role_and_name(match: "regex.Match[str]") -> tuple[Role, str]:
    if match["value"]:
        return Role.PLACEHOLDER, "number" if is_count(match[0]) else "value"
    name = (match["name"] or match["bold"] or match["unbold"] or "").lower()
    if match["mark"] or name in ("br", "wbr"):
        return Role.VERBATIM, ""
    if match["bar"] or _BLOCK.fullmatch(name):  # a bar parts vue-i18n's plural forms, or a title's halves
        return Role.BREAK, ""
    if match["slash"] or match["address"] or match["unbold"]:
        return Role.CLOSE, f"<{name}"
    return Role.OPEN, "<" + ("/" if match[0].endswith("/>") else name)  # nothing closes one that closes itself


def _stands_as_word(text: str, tag: Piece) -> bool:
    """Of a lone tag, as in "Press <key/> now"."""
    before, after = text[max(tag.start - 1, 0) : tag.start], text[tag.end : tag.end + 1]
    return not (is_spaced_letter(before) or is_spaced_letter(after) or before in tuple(".,:;!?"))


def is_spaced_letter(char: str) -> bool:
    """Whether it is a letter or digit of a script that has spaces between its words."""
    return bool(_compiled(_SPACED_LETTER).match(char))


def _unwritable(text: str, start: int, end: int, unknown: Collection[str], counts: bool) -> Iterator[Piece]:
    """Each word that has an unknown letter, each run of unknown signs, and each of the model's special tokens."""
    part = text[start:end]
    special = [each for each in unknown if len(each) > 1 and each in part]
    if not special and not any(char in unknown or (counts and char == "#") for char in set(part)):
        return
    names = ["sign" if char in unknown else "" for char in part]
    for _, first, last in segmented(part):
        if any(names[first:last]):
            names[first:last] = ["word"] * (last - first)
    for string in [*special, *"#" * counts]:
        for first, last in (each.span() for each in re.finditer(re.escape(string), part)):
            names[first:last] = ["number" if string == "#" else "value"] * (last - first)
    for name, run in groupby(names):
        first, start = start, start + len(list(run))
        if name:
            yield piece_of(text, first, start, None, Role.VERBATIM if name == "sign" else Role.PLACEHOLDER, name)
