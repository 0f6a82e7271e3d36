"""A program's quoted string, with the grammar of placeholders that its file declares.

The translator finds most placeholders by their looks. The others reach it as tokens, like a document's markup.
"""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from toxcls.documents.escapes import Escapes
from toxcls.documents.inline import Inline, Part, Tag
from toxcls.documents.pieces import Edit, Piece, Role, piece_of, spliced
from toxcls.documents.placeholders import REORDERED, is_count, is_unnumbered, pieces_in


class Grammar(NamedTuple):
    """Any other of its `signs` is written twice, to stand for itself."""

    placeholder: str
    signs: str = ""


_SIZE = r"(?:\*(?:\d++\$)?|\d*+)"
_PRINTF = Grammar(
    r"%(?:\d++\$|\([^()]*+\)|\[\d++\]|<(?!PRI)\w++>)?[-+#0']*+(?P<space> [-+#0']*+)?I?"
    rf"{_SIZE}(?:\.{_SIZE})?(?:(?:hh?|ll?|[Lqjzt])?[A-Za-z@]|<PRI\w++>)(?(space)\w*+)",  # "% off" stays whole
    "%",
)
_FIELD = r"\{(?:[^{}]|\{[^{}]*+\})*+\}"
GRAMMARS = {
    name: grammar
    for names, grammar in {
        "c objc python php perl awk lua tcl javascript java-printf elisp go gcc-internal": _PRINTF,
        "ruby": Grammar(rf"%\{{\w++\}}|{_PRINTF.placeholder}", "%"),
        "boost": Grammar(rf"%\d++%|%\|[^|%]*+\||{_PRINTF.placeholder}", "%"),
        "python-brace csharp c++ rust": Grammar(_FIELD, "{}"),
        "java": Grammar(rf"'[{{}}][^']*+'|{_FIELD}", "'"),
        "qt qt-plural kde": Grammar(r"%L?(?:n|[1-9]\d?)"),
        "sh": Grammar(r"\$[A-Za-z_]\w*+|\$\{\w++\}"),
        "scheme lisp": Grammar(r"~[\d,:@#]*+[A-Za-z%&]", "~"),
        "extension": Grammar(r"\$[A-Za-z_@][\w@]*+\$|\$[1-9]", "$"),
    }.items()
    for name in names.split()
}
"""By the names in gettext's flags, such as `c-format`; and that of a browser extension's `messages.json`."""

OTHER_PLACEHOLDERS = "its placeholders are not those of its source"


class Message(Inline):
    def __init__(self, content: str, start: int, end: int, escapes: Escapes, grammars: Sequence[Grammar] = ()) -> None:
        super().__init__(content, [piece_of(content, start, end, escapes)])
        self._grammars = grammars

    def _syntax_in(self, text: str) -> Iterator[re.Match[str]]:
        """The group `sign` is one that is neither doubled nor in a placeholder."""
        at, matches = 0, (found for each in self._grammars for found in _pattern(each).finditer(text))
        for found in sorted(matches, key=lambda each: each.start()):
            if found.start() >= at:
                yield found
                at = found.end()

    def _placeholders_in(self, text: str) -> list[str]:
        return [found[0] for found in self._syntax_in(text) if not (found["doubled"] or found["sign"])]

    @cached_property
    def placeholders(self) -> list[str]:
        return self._placeholders_in(self.plain)

    @cached_property
    def parts(self) -> list[Part]:
        text, pieces, at = self.plain, list[Piece](), 0
        seen = pieces_in(text) if self._grammars else []
        for found in self._syntax_in(text):
            last = bisect_right(seen, found.start(), key=lambda piece: piece.start)
            if not (found["sign"] or found[0] == "''" or (last and found.end() <= seen[last - 1].end)):
                pieces += [piece_of(text, at, found.start())] if at < found.start() else []
                pieces.append(piece_of(text, *found.span(), None, Role.VERBATIM))
                at = found.end()
        return Inline(text, [*pieces, piece_of(text, at, len(text))]).parts

    def _raw(self, tag: Tag) -> str:
        return "".join(piece.shown for piece in tag.pieces)

    def restored(self, translation: str, source: Inline | None = None) -> tuple[list[Part], list[str]]:
        """As one string that the program can fill in, though the words may then be wrong."""
        parts, doubts = super().restored(translation)
        text = "".join(part if isinstance(part, str) else self._raw(part) for part in parts)
        if not self._grammars or not translation.strip():
            return [text if translation.strip() else ""], doubts
        wanted = source.placeholders if isinstance(source, Message) else self.placeholders
        if not any(found["sign"] for found in self._syntax_in((source or self).plain)):  # else it is never filled in
            text = self._escaped(text, {*wanted, *self.placeholders} if source else None)
        found = self._placeholders_in(text)
        if Counter(found) != Counter(wanted):
            doubts += [OTHER_PLACEHOLDERS] * (found != self.placeholders)
        elif (ordered := list(filter(is_unnumbered, wanted))) != list(filter(is_unnumbered, found)):
            places = [each for each in self._syntax_in(text) if is_unnumbered(each[0])]
            text = spliced(text, (Edit(*place.span(), new) for place, new in zip(places, ordered, strict=True)))
            doubts.append(REORDERED)
        words = (each for each in wanted if re.fullmatch(r"% [a-z]{2,}", each))
        return [text], doubts + [f"its format flag makes a placeholder of {each!r}" for each in words]

    def _escaped(self, text: str, known: set[str] | None) -> str:
        """The "% d" of "50 % de" is prose too, where the source is `known` to have no such placeholder."""
        edits, signs = [], "".join(grammar.signs for grammar in self._grammars)
        for found in self._syntax_in(text):
            if found["sign"] or not (found["doubled"] or known is None or found[0] in known):
                edits.append(Edit(*found.span(), "".join(char * (1 + (char in signs)) for char in found[0])))
        return spliced(text, edits)


class TypedMessage(Message):
    """An ARB message. The translator sees `{files, number}` where its file says that `{files}` is a number."""

    def __init__(self, content: str, start: int, end: int, escapes: Escapes, numbers: Collection[str]) -> None:
        super().__init__(content, start, end, escapes)
        is_simple = not re.search(r"\{[\w\s]*+,", self.plain)  # else `{files}` may be a branch of a plural
        self._numbers = {name for name in numbers if is_simple and not is_count(f"{{{name}}}")}

    @property
    def marked(self) -> str:
        return self._with(super().marked, ", number")

    def restored(self, translation: str, source: Inline | None = None) -> tuple[list[Part], list[str]]:
        return super().restored(self._with(translation, ""))

    def _with(self, text: str, kind: str) -> str:
        pattern = r"\{(\w++)(?:, number)?\}"
        return re.sub(pattern, lambda found: f"{{{found[1]}{kind}}}" if found[1] in self._numbers else found[0], text)


@cache
def _pattern(grammar: Grammar) -> re.Pattern[str]:
    sign = f"[{re.escape(grammar.signs)}]" if grammar.signs else "(?!)"
    doubled = rf"(?P<first>{sign})(?P=first)(?:(?<=\$)\d++(?:[.,]\d++)*+)?"  # a price stays with its sign
    return re.compile(rf"(?P<doubled>{doubled})|{grammar.placeholder}|(?P<sign>{sign})")
