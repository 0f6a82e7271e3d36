"""What XLIFF and TMX share: a tree that knows its places, over expat, and their inline elements."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from html import escape
from pyexpat import ErrorString, ExpatError, ParserCreate

from toxcls.documents.document import MAX_DEPTH, Document, Unit, between, character_offsets
from toxcls.documents.escapes import REFERENCES, Escapes, referenced
from toxcls.documents.inline import Inline
from toxcls.documents.pieces import Edit, Piece, Role, paired, piece_around, piece_of
from toxcls.errors import InputError
from toxcls.text.words import Span

_TAG = re.compile(r"""<(?:[^"'>]++|"[^"]*+"|'[^']*+')*+>""")
_DECLARATION = re.compile(rb"""<\?xml\s[^<>]*?encoding\s*=\s*["']([\w.:-]+)""")
_CDATA = re.compile(r"<!\[CDATA\[.*?(?:\]\]>|\Z)", re.DOTALL)
_REFERENCE, _CDATA_MARKS = r"&#?\w++;", r"\A<!\[CDATA\[|\]\]>\Z"
_INDENTATION = r"(?<![ \t\r\n])[ \t]*+[\r\n][ \t\r\n]*+(?<=[ \t])|"
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_HALVES = dict.fromkeys(["bpt", "bx", "sc", "sm"], Role.OPEN) | dict.fromkeys(["ept", "ex", "ec", "em"], Role.CLOSE)
_NATIVE_CODE = "ph", "it", "ut"
_DATA = "internal-file", "skeleton", "data", *_NATIVE_CODE, *_HALVES
_TEXTS = "source", "seg-source", "target", "seg", "sub", "note"  # which may have inline elements
_COMMENT, _INSTRUCTION = "!--", "?"
_NAME = re.compile(r"<[^\s/>]*")
_ATTRIBUTE = re.compile(r"""([^\s/>][^\s/>=]*+)(?:\s*+=\s*+(?:"([^"]*)"|'([^']*)'|([^\s>]*)))?""", re.ASCII)
_QUOTES = {2: '"', 3: "'", 4: ""}
# The last word of a name that says that its value is text, as in `data-tooltip` and `aria-valuetext`.
names_text = re.compile(
    "(abbr|alt|caption|comment|content|description|download|heading|label|message|note|placeholder|srcdoc"
    "|summary|.text|tip|title)$"
).search


@dataclass(eq=False, slots=True)
class Element:
    """Its content lies between `inner_start` and `inner_end`. Its text is what its children leave of that."""

    tag: str
    attributes: dict[str, str]
    start: int
    inner_start: int
    inner_end: int = 0
    end: int = 0
    keeps_space: bool = False
    children: list["Element"] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.tag.rpartition(":")[2]

    def named(self, *names: str) -> list["Element"]:
        return [each for each in self.children if each.name in names]

    def first(self, name: str) -> "Element | None":
        return next(iter(self.named(name)), None)

    def gaps(self) -> Iterator[Span]:
        return between(((each.start, each.end) for each in self.children), self.inner_start, self.inner_end)

    def sibling_tag(self, name: str) -> str:
        return self.tag.removesuffix(self.name) + name


class Xml(Document):
    is_bilingual = True

    @staticmethod
    def declared_encoding(start: bytes) -> str | None:
        found = _DECLARATION.match(start)
        return found[1].decode() if found and not found[1].lower().startswith(b"utf-16") else None

    def reencoded(self, content: str, encoding: str) -> bytes:
        return content.encode(encoding, "xmlcharrefreplace")

    def _root(self, name: str) -> Element:
        self._top = _Builder(self).top
        [root] = (each for each in self._top if each.tag not in (_COMMENT, _INSTRUCTION))
        if root.name != name:
            raise self.error(root.start, f"the root element is <{root.tag}>, not <{name}>")
        return root

    def notes(self) -> Iterator[Unit]:
        return (note for element in self._top for note in self._notes_under(element, is_read=False))

    def _notes_under(self, element: Element, is_read: bool) -> Iterator[Unit]:
        if any(map(_is_worded, element.attributes)):
            for name, left, right, _ in attribute_values(self.content[element.start : element.inner_start]):
                if _is_worded(name):
                    yield from self._notes_in([(element.start + left, element.start + right)], REFERENCES)
        if element.tag == _COMMENT:
            yield from self._notes_in(element.gaps(), REFERENCES)
        elif not is_read and element.name in _TEXTS:
            if element.inner_start not in self._unit_starts:
                yield from self._note(list(_pieces(self.content, element)))
            is_read = True
        elif not is_read and element.name not in (*_DATA, _INSTRUCTION):
            for gap in element.gaps():
                if not self.content[slice(*gap)].isspace():
                    yield from self._note(list(character_data(self.content, *gap)))
        for child in element.children:
            yield from self._notes_under(child, is_read)

    def _inline(self, element: Element | None, protected: Sequence[Span] = ()) -> Inline | None:
        """None if a reader sees nothing of it. The `protected` spans, in order, are not for translating."""

        def is_kept(piece: Piece) -> bool:
            start, end = sorted((piece.start, (piece.partner or piece.span)[0]))
            last = bisect_right(protected, start, key=lambda span: span[0])
            return last > 0 and end < protected[last - 1][1]

        pieces = paired(list(_pieces(self.content, element))) if element else []
        inline = Inline(self.content, [each._replace(role=Role.VERBATIM) if is_kept(each) else each for each in pieces])
        return inline if inline.plain.strip() else None

    def _blank(self, element: Element) -> Inline:
        return Inline(self.content, [Piece(Role.TEXT, element.inner_start, element.inner_end)])

    def _with_attributes(self, element: Element, attributes: dict[str, str]) -> str:
        """The values need no escaping."""
        tag = self.content[element.start : element.inner_start]
        for name, value in attributes.items():
            if old := [(start, end) for found, start, end, _ in attribute_values(tag) if found == name]:
                tag = tag[: old[0][0]] + value + tag[old[0][1] :]
            else:
                end = len(tag.removesuffix(">").removesuffix("/").rstrip())
                tag = f'{tag[:end]} {name}="{value}"{tag[end:]}'
        return tag

    def _set(self, element: Element, attributes: dict[str, str]) -> Edit:
        return Edit(element.start, element.inner_start, self._with_attributes(element, attributes))

    def _filled(self, element: Element, parts: list[str | Piece], attributes: dict[str, str]) -> Edit:
        tag = self._with_attributes(element, attributes)
        opening = tag.removesuffix("/>").rstrip() + ">" if tag.endswith("/>") else tag
        return Edit(element.start, element.end, [opening, *parts, f"</{element.tag}>"])

    def _after(self, element: Element, parts: list[str | Piece]) -> Edit:
        """A new sibling, which is indented as the element is."""
        space = re.search(r"(\r\n|\r|\n)[ \t]*\Z", self.content[max(element.start - 200, 0) : element.start])
        return Edit(element.end, element.end, [space[0] if space else "", *parts])


def escaped(text: str) -> str:
    return escape(_NOT_XML.sub("", text), quote=False).replace("\r", "&#13;")


def character_data(content: str, start: int, end: int, keeps_space: bool = False) -> Iterator[Piece]:
    for section in _CDATA.finditer(content, start, end):
        if start < section.start():
            yield piece_of(content, start, section.start(), _escapes(_REFERENCE, keeps_space))
        yield piece_of(content, *section.span(), _escapes(_CDATA_MARKS, keeps_space))
        start = section.end()
    if start < end:
        yield piece_of(content, start, end, _escapes(_REFERENCE, keeps_space))


@cache
def _escapes(own: str, keeps_space: bool) -> Escapes:
    return Escapes(re.compile(rf"{'' if keeps_space else _INDENTATION}\r\n?|{own}"), _meaning)


def _meaning(raw: str) -> str:
    if raw[0] == "&":
        return referenced(raw)
    return "" if raw[0] in "<]" else " " if raw[-1] in " \t" else "\n"


def _is_worded(attribute: str) -> bool:
    return attribute == "value" or bool(names_text(attribute))


def _pieces(content: str, element: Element) -> Iterator[Piece]:
    done = element.inner_start
    for child in element.children:
        yield from character_data(content, done, child.start, element.keeps_space)
        name, get, done = child.name, child.attributes.get, child.end
        if name in _HALVES:
            pair = get("startRef") or get("rid") or get("i") or get("id")
            yield piece_around(_HALVES[name], child.start, child.end, _subflows(content, child), f"half {pair}")
        elif name in (_COMMENT, _INSTRUCTION):
            yield Piece(Role.VERBATIM, child.start, child.end)
        elif name in _NATIVE_CODE or child.inner_start == child.inner_end:
            space = [] if name == "mrk" else [Piece(Role.VERBATIM, done, done, " ")]
            yield piece_around(Role.VERBATIM, child.start, child.end, _subflows(content, child) or space, name)
        elif get("translate") == "no" or get("mtype") == "protected":
            yield Piece(Role.VERBATIM, child.start, child.inner_start, "", name)
            yield from (piece._replace(role=Role.VERBATIM) for piece in _pieces(content, child))
            yield Piece(Role.VERBATIM, child.inner_end, child.end, "", name)
        else:
            yield Piece(Role.OPEN, child.start, child.inner_start, "", name)
            yield from _pieces(content, child)
            yield Piece(Role.CLOSE, child.inner_end, child.end, "", name)
    yield from character_data(content, done, element.inner_end, element.keeps_space)


def _subflows(content: str, code: Element) -> list[Piece]:
    """Text inside native code, such as a picture's description, is checked but not translated."""
    space = Piece(Role.VERBATIM, code.end, code.end, " ")
    return [piece for sub in code.named("sub") for piece in (space, *_pieces(content, sub), space)]


class _Builder:
    """expat fetches nothing by itself, and here any entity but the five of XML is refused."""

    def __init__(self, document: Document) -> None:
        data = document.content.encode()
        self._document, self._offset = document, character_offsets(data)
        self._open = [Element("", {}, 0, 0)]
        self._parser = parser = ParserCreate("utf-8")
        parser.specified_attributes = True  # a DTD's defaults would be copied into every element
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CommentHandler = lambda _: self._aside(_COMMENT, "-->")
        parser.ProcessingInstructionHandler = lambda *_: self._aside(_INSTRUCTION, "?>")
        parser.EntityDeclHandler = parser.SkippedEntityHandler = self._refuse_entity
        try:
            parser.Parse(data, True)
        except ExpatError as error:
            raise InputError(f"line {error.lineno}: not XML: {ErrorString(error.code)}") from None
        self.top = self._open[0].children
        del self._parser  # its handlers would keep it, and its copy of the file, until the next collection

    def _refuse_entity(self, name: str, *_: object) -> None:
        problem = f"the XML entity {name[:40]!r} is not read; export the file without entities"
        raise InputError(f"line {self._parser.CurrentLineNumber}: {problem}")

    @property
    def _here(self) -> int:
        return self._offset(self._parser.CurrentByteIndex)

    def _end_of_tag(self, start: int) -> int:
        tag = _TAG.match(self._document.content, start)
        assert tag
        return tag.end()

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        start, parent = self._here, self._open[-1]
        if len(self._open) > MAX_DEPTH:
            raise self._document.error(start, f"nested more than {MAX_DEPTH} deep")
        keeps_space = attributes["xml:space"] == "preserve" if "xml:space" in attributes else parent.keeps_space
        self._open.append(Element(tag, attributes, start, self._end_of_tag(start), keeps_space=keeps_space))
        parent.children.append(self._open[-1])

    def _end(self, _: str) -> None:
        element = self._open[-1]
        if self._document.content[element.inner_start - 2] == "/":
            element.inner_end = element.end = element.inner_start
        else:
            element.inner_end = self._here
            element.end = self._end_of_tag(element.inner_end)
        self._open.pop()

    def _aside(self, tag: str, ending: str) -> None:
        inner_start = self._here + len(tag) + 1
        inner_end = self._document.content.index(ending, inner_start)
        self._open[-1].children.append(Element(tag, {}, self._here, inner_start, inner_end, inner_end + len(ending)))


def attribute_values(tag: str) -> Iterator[tuple[str, int, int, str]]:
    """Each one's name, where its value starts and ends, and its quote. Parsers of XML and HTML place only the tag."""
    name = _NAME.match(tag)
    for found in _ATTRIBUTE.finditer(tag, name.end() if name else 0):
        if (group := found.lastindex) in _QUOTES:
            yield found[1], found.start(group), found.end(group), _QUOTES[group]
