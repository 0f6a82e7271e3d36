"""CommonMark with GitHub's extensions, over pyromark, which wraps pulldown-cmark."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple

from toxcls.corpus.documents.document import LINE_END, Edit, Rewriting, Unit, character_offsets, spelt
from toxcls.corpus.documents.flow import Flow
from toxcls.corpus.documents.inline import Part, Piece, Role, text_pieces

_PAIRS = {"Emphasis": "em", "Strong": "strong", "Strikethrough": "del", "Link": "a"}
_LEAVES = "Text", "Code", "InlineMath", "DisplayMath", "InlineHtml", "FootnoteReference", "SoftBreak", "HardBreak"
_DIRECTIVE = re.compile(r"(?<![^\r\n])[ \t>]*+(:::|!!! |\?\?\?\+? |import .* from |\{(%|\{[<%]).*\}\s*$|\[TOC\])", re.M)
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
    def _scan(self) -> None:
        from pyromark import reference_definitions

        self._labelled: dict[int, _Event] = {}  # the links whose text is also their reference, by where it ends
        self._html_escaped, self._escaped = self._escaped, _escaped
        text = re.sub(r"\r(?!\n)", "\n", self.content)  # the parser misses a lone CR in some blocks
        definitions, offset = reference_definitions(text, options=_options()), character_offsets(text.encode())
        self._references = set(map(_folded, definitions))
        for each in definitions.values():
            self._title(each["title"], offset(each["span"]["start"]), offset(each["span"]["end"]))
        events = list(_events(text))
        ends = _ends(events)
        at = self._skipped = 0
        while at < len(events):
            at = self._take(events, ends, at) + 1

    def _take(self, events: list[_Event], ends: dict[int, int], at: int) -> int:
        """Gives the last event that it has dealt with."""
        action, name, value, start, end = events[at]
        is_inline = name in (*_PAIRS, *_LEAVES, "Image")
        line = self.line_starts[self.line_of(start) - 1]
        if is_inline and start - line < 40 and _DIRECTIVE.match(self.content, line):  # of a site generator
            self._end_run()
            self._skipped = found.end() if (found := LINE_END.search(self.content, start)) else len(self.content)
        if is_inline and action != "End" and start < self._skipped:
            return at
        if not is_inline:
            self._end_run()
            self._block = name.lower() if action == "Start" else ""
            if name == "HtmlBlock":
                self._html(events[at + 1 : ends[at]])
            elif name in ("CodeBlock", "MetadataBlock"):
                texts = events[at + 1 : ends[at]]
                self._add_unit([Piece(Role.KEPT, each.start, each.end, each.value) for each in texts], "code", str)
            return ends[at] if name in ("HtmlBlock", "CodeBlock", "MetadataBlock") else at
        if name == "Image" or (name == "Link" and action == "Start" and value["link_type"] in ("Autolink", "Email")):
            self._add(Piece(Role.KEPT, start, events[ends[at]].end, " ", "img" if name == "Image" else "code"))
            if name == "Image":
                self._image(events[at], events[at + 1 : ends[at]])
            return ends[at]
        if action == "Start":
            inner = end - 1 if ends[at] == at + 1 else self._start_of(events[at + 1], start)
            inner = start + 1 if name == "Link" else inner
            self._add(Piece(Role.OPEN, start, inner, "", _PAIRS[name]))
            if name == "Link":
                self._link(events[at], inner if ends[at] == at + 1 else self._end_of(events[ends[at] - 1]))
        elif action == "End" and end > self._skipped:
            before = events[at - 1]
            inner = start + 1 if before.action == "Start" else self._end_of(before)
            self._add(Piece(Role.CLOSE, inner, self._end_of(events[at]), "", _PAIRS[name]))
        elif not action:
            self._leaf(events[at], self._start_of(events[at + 1], end), events[at - 1])
        return at

    def _leaf(self, event: _Event, following: int, before: _Event) -> None:
        _, name, value, start, end = event
        if name == "Text":
            first = self._start_of(event, before.start if before.action == "Start" else before.end)
            if self.content[start:end] != value:  # an entity
                self._add(Piece(Role.TEXT, first, end, value))
                return
            for piece in text_pieces(self.content, start, end, str):
                self._add(piece._replace(start=first) if piece.start == start else piece)
        elif name == "SoftBreak":
            self._add(Piece(Role.TEXT, start, max(following, end), " "))
        elif name == "HardBreak":  # with the next line's indentation
            self._add(Piece(Role.BREAK, start, max(following, end), "\n", "br"))
        elif name == "InlineHtml":
            self._is_in_a_line = True
            self._scan_html(self.content[start:end], start)
            self._is_in_a_line = False
        elif name == "Code":
            fence = end - start - len(self.content[start:end].lstrip("`"))
            inner = start + fence, end - fence
            for span, shown in (((start, inner[0]), ""), (inner, value), ((inner[1], end), "")):
                self._add(Piece(Role.KEPT, *span, shown, "code"))
        else:
            self._add(Piece(Role.KEPT, start, end, " ", "" if name == "FootnoteReference" else "code"))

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
            self._add_unit([Piece(Role.TEXT, *title.span(title.lastindex or 1), shown)], "title", _escaped_title)

    def _image(self, event: _Event, inner: list[_Event]) -> None:
        closing = inner[-1].end if inner else event.start + 2
        if shown := "".join(each.value or " " for each in inner if each.name in _LEAVES):
            self._add_unit([Piece(Role.TEXT, event.start + 2, closing, shown)], "alt", _escaped)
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

    def _mask(self, unit: Unit, piece: Piece) -> Edit:
        is_code = piece.role is Role.KEPT and piece.name == "code"
        return Edit(piece.start, piece.end, [piece.shown]) if is_code else super()._mask(unit, piece)

    def _edits(self, rewritings: Mapping[Unit, Rewriting]) -> Iterator[Edit]:
        closings = sorted(self._labelled)
        for unit, (parts, _) in rewritings.items():
            if parts is not None:
                yield Edit(unit.model.start, unit.model.end, self._spelt(unit, parts))
                at = bisect_left(closings, unit.model.end)
                for closing in closings[at : at + 1]:  # the link may lie around the whole text
                    if (link := self._labelled[closing]).start < unit.model.start:
                        yield Edit(closing, self._end_of(link), [self._closing(closing)])

    def _closing(self, at: int) -> str:
        return f"][{self._labelled[at].value['id']}]"

    def _spelt(self, unit: Unit, parts: list[Part]) -> list[str | Piece]:
        """Backslashes only where the text would be read otherwise without them, as they break templates' fields."""
        if unit.escaped is not _escaped:
            return spelt(parts, unit.escaped)
        kind, start = self._kinds[unit], unit.model.start
        is_after_hashes = kind == "heading" and "#" in self.content[self.line_starts[self.line_of(start) - 1] : start]
        frame = "# {}" if is_after_hashes else "a {}" if kind in ("alt", "tablecell") else "{}"
        safe, bare = (self._with_labels(spelt(parts, escaped)) for escaped in (_escaped, _one_line))
        for at, each in enumerate(safe):
            before = safe[at - 1] if at else None
            starts_a_line = before.role is Role.BREAK if isinstance(before, Piece) else not at and frame == "{}"
            if isinstance(each, str) and starts_a_line:
                safe[at] = _BLOCK_START.sub(r"\g<0>\\", each)
        is_bare = all(self._rendered(bare, each) == self._rendered(safe, each) for each in (frame, "[{}](a)"))
        chosen = bare if is_bare and not any(isinstance(each, str) and each.endswith("\\") for each in bare) else safe
        is_in_a_table = kind == "tablecell" or kind == "alt"
        return [each.replace("|", r"\|") if isinstance(each, str) and is_in_a_table else each for each in chosen]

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
        if doubts or text == unit.model.marked or unit.escaped is not _escaped or not unit.model.tags:
            return doubts
        old, new = (
            sorted(re.findall("<(?:em|strong|del)>", self._rendered(self._spelt(unit, parts), "a {}")))
            for parts in (unit.model.parts, unit.model.restored(text)[0])
        )
        return ["Markdown does not read the marks of emphasis where they now stand"] * (old != new)


@cache
def _options() -> Any:
    from pyromark import Options

    names = "TABLES FOOTNOTES STRIKETHROUGH TASKLISTS HEADING_ATTRIBUTES MATH GFM"
    blocks = "YAML_STYLE_METADATA_BLOCKS PLUSES_DELIMITED_METADATA_BLOCKS"
    return Options(sum(Options[f"ENABLE_{name}"].value for name in f"{names} {blocks}".split()))


def _events(content: str) -> Iterator[_Event]:
    from pyromark import events_with_range

    offset = character_offsets(content.encode())
    for event, span in events_with_range(content, options=_options()):
        action, (name, value) = "", _named(event)
        if name in ("Start", "End"):
            action, (name, value) = name, _named(value)
        yield _Event(action, name, value, offset(span["start"]), offset(span["end"]))


def _named(event: Any) -> tuple[str, Any]:
    return (event, None) if isinstance(event, str) else next(iter(event.items()))


def _ends(events: list[_Event]) -> dict[int, int]:
    ends, waiting = {}, []
    for at, event in enumerate(events):
        if event.action == "Start":
            waiting.append(at)
        elif event.action == "End":
            ends[waiting.pop()] = at
    return ends


def _one_line(text: str) -> str:
    return LINE_END.sub(" ", text)


def _escaped(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", _one_line(text))


def _escaped_title(text: str) -> str:
    return re.sub(r"""["'()\\|]|&(?=#?\w+;)""", r"\\\g<0>", _one_line(text))


def _folded(label: str) -> str:
    return " ".join(label.casefold().split())
