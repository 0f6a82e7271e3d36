"""Running text, as HTML and Markdown have it: blocks of text with tags in them, and attributes that are text too."""

import html
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from toxcls.documents.document import Document, Unit, line_starts
from toxcls.documents.escapes import HTML, REFERENCES
from toxcls.documents.inline import Inline, trimmed
from toxcls.documents.pieces import Piece, Role, piece_of, text_pieces
from toxcls.documents.xml import attribute_values, character_data, names_text
from toxcls.errors import InputError

if TYPE_CHECKING:
    from turbohtml import Token

_CODE = {"code", "kbd", "samp", "var", "tt", "math"}
_INLINE = _CODE | {
    *"a abbr acronym b bdi bdo big br cite data del dfn em font i img input ins label mark nobr output".split(),  # noqa: SIM905
    *"picture q rp rt ruby s small source span strike strong sub sup time tspan u wbr".split(),  # noqa: SIM905
}
_VOID = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"}
_UNTRANSLATED = _CODE | {"plaintext", "pre", "textarea", "xmp"}
_UNSEEN = {"script", "style"}
_FALLBACKS = {"noscript", "iframe", "noembed", "noframes"}  # the tokenizer gives their markup as text
_CELLS = {"td", "th", "p"}
_ENDED_BY = {
    **dict.fromkeys(("td", "th"), _CELLS),
    **dict.fromkeys(("dt", "dd"), frozenset(("dt", "dd", "p"))),
    "tr": {"tr", *_CELLS},
    "li": {"li", "p"},
    "option": {"option"},
}
_TEXT_ATTRIBUTES = {"alt", "title", "placeholder", "label", "aria-label", "aria-description"}
_DESCRIPTIONS = re.compile(r"(og:|twitter:)?(description|title|keywords|image:alt)", re.IGNORECASE)
_CDATA = "<![CDATA["  # of SVG; nothing can be escaped in it, and its token starts after this
# XHTML closes any element so, but the tokenizer would take all that follows one of these for its content.
_CLOSED_AT_ONCE = re.compile(
    r"""<(?=(?:script|style|title|textarea|iframe|xmp|noscript|noembed|noframes)(?:\s[^<>]*["'\s])?/>).""",
    re.IGNORECASE,
)
_COMMENT_MARKS = re.compile(r"<!--|-->|<!\[CDATA\[|\]\]>")
_LAST_TAG = re.compile("</?[A-Za-z]")
_CHOICES = "hidden", "checkbox", "radio"  # inputs whose value is not shown


def _escaped(text: str) -> str:
    return html.escape(text, quote=False).replace("\xa0", "&nbsp;")


def _escaped_value(text: str) -> str:
    return _escaped(text).replace('"', "&quot;")


_VALUE_ESCAPES: dict[str, Callable[[str], str]] = {
    '"': _escaped_value,
    "'": lambda text: _escaped(text).replace("'", "&#39;"),
    "": lambda text: f'"{_escaped_value(text)}"',
}


class Flow(Document):
    """Its texts have no keys, so they are known by their lines, and matched by their order."""

    noun = "line"

    def _read(self) -> list[Unit]:
        self._units: list[Unit] = []
        self._notes: list[Unit] = []
        self._readings: list[Piece] = []  # of ruby, which are no part of the sentence
        self._run: list[Piece] = []
        self._block = ""
        self._is_in_a_line = False  # so that no tag ends the run
        self._link_end = 0  # how much of the run ends with a link, if no word has come since
        self._escaped: Callable[[str], str] = _escaped
        self._elements: list[tuple[str, bool]] = []  # those that are open, and whether their text is translated
        self._open: Counter[str] = Counter()
        self._scan()
        self._end_run()
        return sorted(self._units, key=lambda unit: unit.original.start)

    def notes(self) -> Iterator[Unit]:
        return iter(self._notes)

    def _scan(self) -> None:
        self._scan_html(self.content, 0)

    def matched(self, source: Document) -> list[tuple[Unit | None, Unit | None]]:
        ours, theirs = _by_kind(self.units), _by_kind(source.units)
        for kind in ours | theirs:
            if (given := len(theirs[kind])) != (found := len(ours[kind])):
                counts = f"the source has {given} texts of the kind `{kind or 'text'}`, and this has {found}"
                raise InputError(f"the files are not aligned: {counts}")
        sources = {unit: other for kind in ours for unit, other in zip(ours[kind], theirs[kind], strict=True)}
        return [(sources[unit], unit) for unit in self.units]

    @property
    def _is_translated(self) -> bool:
        return not self._elements or self._elements[-1][1]

    def _add(self, piece: Piece) -> None:
        if self._open["rt"] or self._open["rp"]:
            self._readings.append(piece._replace(shown=" ") if piece.name in ("rt", "rp") else piece)
            piece = Piece(Role.VERBATIM, piece.start, piece.end)
        if piece.role is Role.OPEN and piece.name == "a" and self._link_end:
            # Links with no word between them are a menu, not a sentence.
            for pieces in (self._run[: self._link_end], self._run[self._link_end :]):
                self._run = pieces
                self._end_run()
        if piece.role is Role.CLOSE and piece.name == "a":
            self._link_end = len(self._run) + 1
        elif "," in piece.shown or any(map(str.isalnum, piece.shown)):
            self._link_end = 0
        if piece.role is Role.TEXT and piece.shown == " " and self._run and self._run[-1].role is Role.BREAK:
            piece = self._run.pop()._replace(end=piece.end)
        elif piece.role is Role.TEXT and not self._is_translated:
            piece = piece._replace(role=Role.VERBATIM)
        self._run.append(piece)

    def _end_run(self) -> None:
        self._add_unit(trimmed(self._run), self._block, self._escaped)
        if self._readings:
            self._notes += self._note(self._readings, self._escaped)
        self._run, self._readings, self._link_end = [], [], 0

    def _add_unit(self, pieces: list[Piece], kind: str, escaped: Callable[[str], str]) -> None:
        if (text := Inline(self.content, pieces)).plain.strip():
            key = str(self.line_of(text.start))
            self._units.append(Unit(key, text, is_locked=not text.has_text, escaped=escaped, place=kind))

    def _scan_html(self, markup: str, offset: int, is_fallback: bool = False) -> None:
        """`markup` lies at `offset` in the document, and may have spaces for what is not HTML there."""
        opened = ""
        for token, start, end in _tokens(markup):
            span = offset + start, offset + end
            if token and token.tag:
                self._add_tag(token, markup[start:end], offset + start)
            elif not token or token.type.name != "TEXT" or (opened in _UNSEEN and end == len(markup)):
                self._add(Piece(Role.VERBATIM, *span))
                if not token or token.type.name in ("COMMENT", "TEXT"):  # or what the file's end cuts short
                    self._notes += self._notes_in(self._outside(_COMMENT_MARKS, *span), HTML)
            elif opened in _FALLBACKS and not is_fallback:
                self._elements.append(("", self._is_translated))
                self._scan_html(markup[start:end], offset + start, is_fallback=True)
            elif opened not in _UNSEEN and _CDATA in markup[start:end]:
                for piece in character_data(self.content, *span):
                    self._add(piece._replace(role=Role.VERBATIM, name="code"))
            elif opened not in _UNSEEN:
                for piece in text_pieces(markup, start, end, REFERENCES if self._open["pre"] else HTML):
                    self._add(piece._replace(start=offset + piece.start, end=offset + piece.end))
            opened = token.tag if token and token.type.name == "START_TAG" and token.tag else ""

    def _add_tag(self, token: "Token", raw: str, start: int) -> None:
        name, is_end = token.tag or "", token.type.name == "END_TAG"
        stands_alone = name in _VOID or (token.self_closing and name not in _UNSEEN)
        is_inline = self._is_in_a_line or name in _INLINE or (bool(self._open["math"]) and name[0] == "m")
        was_translated = self._is_translated
        if is_end:
            while self._open[name] and self._close_element() != name:
                pass
        else:
            while not is_inline and self._elements and self._elements[-1][0] in _ENDED_BY.get(name, ("p",)):
                self._close_element()
            wish = (token.attr("translate") or "").lower()
            is_refused = wish == "no" or "notranslate" in (token.attr("class") or "").split()
            is_wanted = wish == "yes" or (self._is_translated and not is_refused)
            self._add_attributes(token, raw, start, is_wanted)
            if not stands_alone:
                self._elements.append((name, wish == "yes" or (is_wanted and name not in _UNTRANSLATED)))
                self._open[name] += 1
        span = start, start + len(raw)
        if not is_inline:
            self._end_run()
            self._block = "" if is_end else name
        elif name == "br":
            self._add(Piece(Role.BREAK, *span, "\n", name))
        elif stands_alone:
            self._add(Piece(Role.VERBATIM, *span, "" if name == "wbr" else " ", name))
        elif was_translated and self._is_translated:
            self._add(Piece(Role.CLOSE if is_end else Role.OPEN, *span, "", name))
        else:
            self._add(Piece(Role.VERBATIM, *span, "", "code"))

    def _close_element(self) -> str:
        name = self._elements.pop()[0]
        self._open[name] -= 1
        return name

    def _add_attributes(self, token: "Token", raw: str, start: int, is_translated: bool) -> None:
        if not token.attrs:
            return
        wanted = set(_TEXT_ATTRIBUTES)
        if token.tag == "meta" and _DESCRIPTIONS.fullmatch(token.attr("name") or token.attr("property") or ""):
            wanted.add("content")
        kind = (token.attr("type") or "").lower()
        is_shown = token.tag == "input" and kind not in _CHOICES
        if is_shown and kind in ("button", "submit", "reset"):
            wanted.add("value")
        for name, left, right, quote in attribute_values(raw):
            name, span = name.lower(), (start + left, start + right)
            if name in wanted:
                value = piece_of(self.content, *span, HTML, Role.TEXT if is_translated else Role.VERBATIM)
                self._add_unit([value], name, _VALUE_ESCAPES[quote])
            elif (
                names_text(name)
                or (name == "value" and is_shown)
                or (name.startswith("data-") and " " in raw[left:right])
            ):
                self._notes += self._notes_in([span], HTML)


def _by_kind(units: list[Unit]) -> defaultdict[str, list[Unit]]:
    """A unit's place is the kind of its block or attribute."""
    kinds = defaultdict(list)
    for unit in units:
        kinds[unit.place].append(unit)
    return kinds


def _tokens(markup: str) -> Iterator[tuple["Token | None", int, int]]:
    """A tag that the file cuts short has no token."""
    from turbohtml import tokenize

    lines = line_starts(markup)
    last, start = None, 0
    for token in tokenize(_CLOSED_AT_ONCE.sub("<x", markup)):
        end = lines[token.line - 1] + token.col
        end -= len(_CDATA) * markup.endswith(_CDATA, start + 1, end)
        if start < end:
            yield last, start, end
        last, start = token, end
    cut = _LAST_TAG.search(markup, start + 1)
    end = cut.start() if cut and last and last.type.name != "COMMENT" else len(markup)
    if start < end:
        yield last, start, end
    if end < len(markup):
        yield None, end, len(markup)
