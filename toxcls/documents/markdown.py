"""CommonMark with GitHub's extensions, over pyromark, which wraps pulldown-cmark."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

from toxcls.documents.document import LINE_END, Rewriting, Unit, character_offsets, spelt
from toxcls.documents.escapes import MARKDOWN, YAML, Escapes
from toxcls.documents.flow import Flow
from toxcls.documents.inline import Part
from toxcls.documents.pieces import Edit, Piece, Role, piece_around, piece_of, text_pieces

_PAIRS = {"Emphasis": "em", "Strong": "strong", "Strikethrough": "del", "Link": "a"}
_LEAVES = "Text", "Code", "InlineMath", "DisplayMath", "InlineHtml", "FootnoteReference", "SoftBreak", "HardBreak"
# A site generator's line. It is scored like any other, and is only not translated.
_DIRECTIVE = re.compile(
    r"""^[ \t>]*+(:::|!!! |\?\?\?\+? |\[TOC\]|(import (.* from )?['"]\S+['"];?|\{(%|\{[<%]).*\})[ \t\r]*+$)""", re.M
)
# What is no text among all that the parser gives no event for: boxes, alerts, labels, ids and a fence's language.
_SYNTAX = re.compile(
    r"""\[(?:[xX]|![A-Za-z]++|\^[^\[\]]*+)\] | \[[^\[\]]*+\]:[ \t]*+[<./\#][^\s]*+ | (?<=[{\s])[\#.][\w-]++
    | (?:`{3,}+|~{3,}+)[ \t]*+[\w+\#.-]*+ | [\r\n|]""",
    re.VERBOSE,
)
_KEY = re.compile(r"(?<![^\r\n])[\w-]++(?::(?=\s)|[ \t]*+=)")  # of front matter
_BACKSLASH = Escapes(re.compile(r"\A\\."), MARKDOWN.meaning)
_TITLE = re.compile(r"""\s(?:"((?:[^"\\]|\\.)*+)"|'((?:[^'\\]|\\.)*+)'|\(((?:[^()\\]|\\.)*+)\))\s*+\)?\Z""")
_SPECIAL = re.compile(r"[`*\[\]<~$]|\\(?![^\W_])|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|!\Z|(?<!\S)#(?=#*\s*\Z)")
_BLOCK_START = re.compile(r"\A\s*+(?:\d{1,9}(?=[.)](?:\s|\Z))|(?=[#>+=|:-]))")


class _Event(NamedTuple):
    action: str
    name: str
    value: Any
    start: int
    end: int


class Markdown(Flow):
    marks = "\r\n<>[|*_~`$&\\+-"

    def _scan(self) -> None:
        from pyromark import reference_definitions

        self._labelled: dict[int, _Event] = {}  # the links whose text is also their reference, by where it ends
        self._html_escaped, self._escaped = self._escaped, _escaped
        text = re.sub(r"\r(?!\n)", "\n", self.content)  # the parser misses a lone CR in some blocks
        self._check_tables(text)
        self._directives = {self.line_of(found.start()) for found in _DIRECTIVE.finditer(text)}
        definitions, offset = reference_definitions(text, options=_options()), character_offsets(text.encode())
        self._references = set(map(_folded, definitions))
        self._taken = [(offset(each["span"]["start"]), offset(each["span"]["end"])) for each in definitions.values()]
        for each, span in zip(definitions.values(), self._taken, strict=True):
            self._title(each["title"], *span)
        for events, ends in _blocks(text, offset):
            at = 0
            while at < len(events):
                at = self._take(events, ends, at) + 1
        self._closings = sorted(self._labelled)

    def _check_tables(self, text: str) -> None:
        """The parser makes up every cell that a short row lacks, so a few bytes could stand for millions."""
        cells = columns = 0
        for line in re.finditer("(?m)^.*", text):
            if not line[0].strip(" \t\r>|:-"):
                columns = max(columns, line[0].count("|")) if line[0].strip(" \t\r>") else 0
            cells += columns
            if cells > len(text) + 10_000:
                raise self.error(line.start(), "the rows of this table lack most of their cells")

    def notes(self) -> Iterator[Unit]:
        yield from super().notes()
        yield from self._notes_in(self._rest(self._taken, _SYNTAX), MARKDOWN)

    def _is_directive(self, at: int) -> bool:
        return bool(self._directives) and self.line_of(at) in self._directives

    def _add_unit(self, pieces: list[Piece], kind: str, escaped: Callable[[str], str]) -> None:
        if pieces and escaped is not str and self._is_directive(pieces[0].start):
            self._notes += self._note(pieces, escaped)
        else:
            super()._add_unit(pieces, kind, escaped)

    def _take(self, events: list[_Event], ends: dict[int, int], at: int) -> int:
        """Gives the last event that it has dealt with."""
        action, name, value, start, end = events[at]
        is_inline = name in (*_PAIRS, *_LEAVES, "Image")
        is_taken = self._taken and self._taken[-1][0] <= start < end <= self._taken[-1][1]
        if action != "End" and (is_inline or name == "Paragraph") and not is_taken:
            self._taken.append((start, self._end_of(events[at])))
        if name in ("SoftBreak", "HardBreak") and (self._is_directive(start) or self._is_directive(end)):
            self._end_run()
            return at
        if not is_inline:
            self._end_run()
            self._block = name.lower() if action == "Start" else ""
            if name not in ("HtmlBlock", "CodeBlock", "MetadataBlock"):
                return at
            self._verbatim(name, events[at + 1 : ends[at]])
            return ends[at]
        if name == "Image" or (name == "Link" and action == "Start" and value["link_type"] in ("Autolink", "Email")):
            self._add(Piece(Role.VERBATIM, start, events[ends[at]].end, " ", "img" if name == "Image" else "code"))
            if name == "Image":
                self._image(events[at], events[at + 1 : ends[at]])
            return ends[at]
        if action == "Start":
            inner = end - 1 if ends[at] == at + 1 else self._start_of(events[at + 1], start)
            inner = start + 1 if name == "Link" else inner
            self._add(Piece(Role.OPEN, start, inner, "", _PAIRS[name]))
            if name == "Link":
                self._link(events[at], inner if ends[at] == at + 1 else self._end_of(events[ends[at] - 1]))
        elif action == "End":
            before = events[at - 1]
            inner = start + 1 if before.action == "Start" else self._end_of(before)
            self._add(Piece(Role.CLOSE, inner, self._end_of(events[at]), "", _PAIRS[name]))
        elif not action:
            self._leaf(events[at], self._start_of(events[at + 1], end), events[at - 1])
        return at

    def _verbatim(self, name: str, lines: list[_Event]) -> None:
        self._taken += ((each.start, each.end) for each in lines)
        if name == "HtmlBlock":
            self._html(lines)
        elif name == "CodeBlock":
            self._add_unit([Piece(Role.VERBATIM, each.start, each.end, each.value) for each in lines], "code", str)
        elif lines:
            pieces = []
            for start, end in self._outside(_KEY, lines[0].start, lines[-1].end):
                pieces += [*self._worded(start, end, YAML), Piece(Role.VERBATIM, end, end, "\n")]
            self._add_unit([each._replace(name="yaml") for each in pieces[:-1]], "code", str)

    def _leaf(self, event: _Event, following: int, before: _Event) -> None:
        _, name, value, start, end = event
        if name == "Text":
            first = self._start_of(event, before.start if before.action == "Start" else before.end)
            if self.content[start:end] != value:  # an entity
                self._add(Piece(Role.TEXT, first, end, value))
                return
            for piece in text_pieces(self.content, start, end):
                self._add(piece._replace(start=first, spelling=_BACKSLASH) if first < piece.start == start else piece)
        elif name == "SoftBreak":
            self._add(Piece(Role.TEXT, start, max(following, end), " "))
        elif name == "HardBreak":  # with the next line's indentation
            self._add(Piece(Role.BREAK, start, max(following, end), "\n", "br"))
        elif name == "InlineHtml":
            self._is_in_a_line = True
            self._scan_html(self.content[start:end], start)
            self._is_in_a_line = False
        elif name == "FootnoteReference":
            self._add(Piece(Role.VERBATIM, start, end, " "))
        else:
            fence = end - start - len(self.content[start:end].lstrip(self.content[start]))
            edge = "" if name == "Code" else " "
            self._add(Piece(Role.VERBATIM, start, start + fence, edge, "code"))
            self._add(piece_of(self.content, start + fence, end - fence, None, Role.VERBATIM, "code"))
            self._add(Piece(Role.VERBATIM, end - fence, end, edge, "code"))

    def _start_of(self, event: _Event, earliest: int) -> int:
        """The parser's range leaves out the backslash of an escape."""
        return event.start - (event.name == "Text" and event.start > earliest and self.content[event.start - 1] == "\\")

    def _end_of(self, event: _Event) -> int:
        """And the empty brackets of `[text][]`."""
        is_short = event.name in ("Link", "Image") and self.content[event.end - 1 : event.end + 2] == "][]"
        return event.end + 2 * (is_short and not self.content.endswith("[]", 0, event.end))

    def _link(self, event: _Event, closing: int) -> None:
        if event.value["link_type"] in ("Shortcut", "Collapsed"):
            self._labelled[closing] = event
        elif event.value["link_type"] == "Inline":
            self._title(event.value["title"], closing, event.end)

    def _title(self, shown: str | None, start: int, end: int) -> None:
        if shown and (title := _TITLE.search(self.content, start, end)):
            piece = piece_of(self.content, *title.span(title.lastindex or 1), MARKDOWN)
            self._add_unit([piece], "title", _escaped_title)

    def _image(self, event: _Event, inner: list[_Event]) -> None:
        closing = inner[-1].end if inner else event.start + 2
        pieces: list[Piece] = []
        for each in inner:
            if each.name in _LEAVES:
                start = self._start_of(each, pieces[-1].end if pieces else event.start)
                piece = piece_of(self.content, start, each.end, MARKDOWN)
                pieces.append(Piece(Role.TEXT, *piece.span, " ") if each.name.endswith("Break") else piece)
        self._add_unit([piece_around(Role.TEXT, event.start + 2, closing, pieces)], "alt", _escaped)
        self._link(event, closing)

    def _html(self, lines: list[_Event]) -> None:
        """A quotation's or a list's own marks, between the lines, are no part of it."""
        markup, done = [], lines[0].start
        for line in lines:
            markup += [" " * (line.start - done), self.content[line.start : line.end]]
            done = line.end
        self._escaped = self._html_escaped
        self._scan_html("".join(markup), lines[0].start)
        self._end_run()
        self._escaped = _escaped

    def _masks(self, unit: Unit, letters: Iterable[Piece]) -> Iterator[Edit]:
        for each in letters:
            mask = each.shown
            if each.name == "yaml":  # where a value that starts with * names another
                mask = mask.replace("*", "_")
            elif unit.escaped is _escaped and each.name != "code":
                mask = _escaped(mask)
            yield Edit(each.start, each.end, mask)
            yield from self._label_around(each.start, each.end)

    def _edits(self, rewritings: Sequence[Rewriting]) -> Iterator[Edit]:
        for unit, parts, _ in rewritings:
            yield Edit(*unit.original.span, self._spelt(unit, parts or []))
            yield from self._label_around(*unit.original.span)

    def _label_around(self, start: int, end: int) -> Iterator[Edit]:
        """A link whose text is also its reference must name that once the text changes."""
        at = bisect_left(self._closings, end)
        for closing in self._closings[at : at + 1]:
            if (link := self._labelled[closing]).start < start:
                yield Edit(closing, self._end_of(link), self._closing(closing))

    def _closing(self, at: int) -> str:
        return f"][{self._labelled[at].value['id']}]"

    def _spelt(self, unit: Unit, parts: list[Part]) -> list[str | Piece]:
        """Backslashes only where the text would be read otherwise without them, as they break templates' fields."""
        if unit.escaped is not _escaped:
            return spelt(parts, unit.escaped)
        kind, start = unit.place, unit.original.start
        is_after_hashes = kind == "heading" and "#" in self.content[self.line_starts[self.line_of(start) - 1] : start]
        frame = "# {}" if is_after_hashes else "a {}" if kind in ("alt", "tablecell") else "{}"
        safe, bare = (self._with_labels(spelt(parts, escaped)) for escaped in (_escaped, _one_line))
        for at, each in enumerate(safe):
            before = safe[at - 1] if at else None
            starts_a_line = before.role is Role.BREAK if isinstance(before, Piece) else not at and frame == "{}"
            if isinstance(each, str) and starts_a_line:
                safe[at] = _BLOCK_START.sub(r"\g<0>\\", each)
        is_bare = all(self._rendered(bare, each) == self._rendered(safe, each) for each in (frame, "[{}](a)"))
        # These would act on what follows the text: a backslash, and a backtick before a picture's title.
        is_open = any(
            isinstance(each, str) and (each.endswith("\\") or (kind == "alt" and "`" in each)) for each in bare
        )
        chosen = bare if is_bare and not is_open else safe
        may_be_cell = kind in ("tablecell", "alt")
        return [each.replace("|", r"\|") if isinstance(each, str) and may_be_cell else each for each in chosen]

    def _with_labels(self, pieces: list[str | Piece]) -> list[str | Piece]:
        return [
            self._closing(each.start)
            if isinstance(each, Piece) and each.role is Role.CLOSE and each.start in self._labelled
            else each
            for each in pieces
        ]

    def _rendered(self, pieces: list[str | Piece], frame: str) -> str:
        from pyromark import html

        text = "".join(each if isinstance(each, str) else self.content[each.start : each.end] for each in pieces)
        return html(frame.format(text), options=_options(), broken_link_callback=self._defined)

    def _defined(self, link: Any) -> tuple[str, str] | None:
        return ("a", "") if _folded(link["reference"]) in self._references else None

    def doubts(self, unit: Unit, text: str) -> list[str]:
        """Emphasis depends on the characters beside its marks."""
        doubts = super().doubts(unit, text)
        if doubts or text == unit.original.marked or unit.escaped is not _escaped or not unit.original.tags:
            return doubts
        old, new = (
            sorted(re.findall("<(?:em|strong|del)>", self._rendered(self._spelt(unit, parts), "a {}")))
            for parts in (unit.original.parts, unit.original.restored(text)[0])
        )
        return ["Markdown does not read the marks of emphasis where they now stand"] * (old != new)


@cache
def _options() -> Any:
    from pyromark import Options

    names = "TABLES FOOTNOTES STRIKETHROUGH TASKLISTS HEADING_ATTRIBUTES MATH GFM"
    blocks = "YAML_STYLE_METADATA_BLOCKS PLUSES_DELIMITED_METADATA_BLOCKS"
    return Options(sum(Options[f"ENABLE_{name}"].value for name in f"{names} {blocks}".split()))


def _blocks(content: str, offset: Callable[[int], int]) -> Iterator[tuple[list[_Event], dict[int, int]]]:
    """The events of each outermost block, and where each that starts there ends."""
    from pyromark import events_with_range

    events, ends, waiting = list[_Event](), dict[int, int](), list[int]()
    for event, span in events_with_range(content, options=_options()):
        action, (name, value) = "", _named(event)
        if name in ("Start", "End"):
            action, (name, value) = name, _named(value)
        if action == "Start":
            waiting.append(len(events))
        elif action == "End":
            ends[waiting.pop()] = len(events)
        events.append(_Event(action, name, value, offset(span["start"]), offset(span["end"])))
        if not waiting:
            yield events, ends
            events, ends = [], {}


def _named(event: Any) -> tuple[str, Any]:
    return (event, None) if isinstance(event, str) else next(iter(event.items()))


def _one_line(text: str) -> str:
    return LINE_END.sub(" ", text)


def _escaped(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", _one_line(text))


def _escaped_title(text: str) -> str:
    return re.sub(r"""["'()\\|$]|&(?=#?\w+;)""", r"\\\g<0>", _one_line(text))


def _folded(label: str) -> str:
    return " ".join(label.casefold().split())
