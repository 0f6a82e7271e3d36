"""What XLIFF and TMX share: a tree that knows its places, over expat, and their inline elements."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape
from pyexpat import ErrorString, ExpatError, ParserCreate

from toxcls.corpus.documents.attributes import with_attribute
from toxcls.corpus.documents.document import MAX_DEPTH, Document, Edit, character_offsets
from toxcls.corpus.documents.inline import Inline, Piece, Role
from toxcls.errors import InputError

_TAG = re.compile(r"""<(?:[^"'>]++|"[^"]*+"|'[^']*+')*+>""")
_DECLARATION = re.compile(rb"""<\?xml\s[^<>]*?encoding\s*=\s*["']([\w.:-]+)""")
_INDENTATION = re.compile(r"(?<![ \t\n])[ \t]*+\n[ \t\n]*+(?<=[ \t])")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_HALVES = {"bpt": Role.OPEN, "bx": Role.OPEN, "sc": Role.OPEN, "ept": Role.CLOSE, "ex": Role.CLOSE, "ec": Role.CLOSE}
_NATIVE_CODE = "ph", "it", "ut"


@dataclass(eq=False, slots=True)
class Element:
    """Its content lies between `inner_start` and `inner_end`. Text and comments are pieces among its children."""

    tag: str
    attributes: dict[str, str]
    start: int
    inner_start: int
    inner_end: int = 0
    end: int = 0
    keeps_space: bool = False
    children: list["Element | Piece"] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.tag.rpartition(":")[2]

    def named(self, *names: str) -> list["Element"]:
        return [each for each in self.children if isinstance(each, Element) and each.name in names]

    def first(self, name: str) -> "Element | None":
        return next(iter(self.named(name)), None)

    def sibling_tag(self, name: str) -> str:
        return self.tag.removesuffix(self.name) + name


class Xml(Document):
    is_bilingual = True

    @staticmethod
    def declared_encoding(start: bytes) -> str | None:
        found = _DECLARATION.match(start)
        return found[1].decode() if found and not found[1].lower().startswith(b"utf-16") else None

    def respelt(self, content: str, encoding: str) -> bytes:
        return content.encode(encoding, "xmlcharrefreplace")

    def _root(self, name: str) -> Element:
        root = _Builder(self).root
        if root.name != name:
            raise self.error(root.start, f"the root element is <{root.tag}>, not <{name}>")
        return root

    def _inline(self, element: Element | None) -> Inline | None:
        """None if a reader sees nothing of it."""
        inline = Inline(self.content, list(_pieces(element))) if element else None
        return inline if inline and inline.plain.strip() else None

    def _blank(self, element: Element) -> Inline:
        return Inline(self.content, [Piece(Role.TEXT, element.inner_start, element.inner_end)])

    def _with_attributes(self, element: Element, attributes: dict[str, str]) -> str:
        tag = self.content[element.start : element.inner_start]
        for name, value in attributes.items():
            tag = with_attribute(tag, name, value)
        return tag

    def _set(self, element: Element, attributes: dict[str, str]) -> Edit:
        return Edit(element.start, element.inner_start, [self._with_attributes(element, attributes)])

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


def _pieces(element: Element) -> Iterator[Piece]:
    for child in element.children:
        if isinstance(child, Piece):
            yield child if element.keeps_space else child._replace(shown=_INDENTATION.sub(" ", child.shown))
            continue
        name, get = child.name, child.attributes.get
        if name in _HALVES:
            pair = get("startRef") or get("rid") or get("i") or get("id")
            yield Piece(_HALVES[name], child.start, child.end, _subflows(child), f"half {pair}")
        elif name in _NATIVE_CODE or not child.children:
            shown = _subflows(child) or ("" if name in ("sm", "em", "mrk") else " ")
            yield Piece(Role.KEPT, child.start, child.end, shown, name)
        elif get("translate") == "no" or get("mtype") == "protected":
            yield Piece(Role.KEPT, child.start, child.inner_start, "", name)
            yield from (piece._replace(role=Role.KEPT) for piece in _pieces(child))
            yield Piece(Role.KEPT, child.inner_end, child.end, "", name)
        else:
            yield Piece(Role.OPEN, child.start, child.inner_start, "", name)
            yield from _pieces(child)
            yield Piece(Role.CLOSE, child.inner_end, child.end, "", name)


def _subflows(code: Element) -> str:
    """Text inside native code, such as a picture's description, is checked but not translated."""
    return "".join(f" {''.join(piece.shown for piece in _pieces(sub))} " for sub in code.named("sub"))


class _Builder:
    """expat fetches nothing by itself, and here any entity but the five of XML is refused."""

    def __init__(self, document: Document) -> None:
        data = document.content.encode()
        self._document, self._offset = document, character_offsets(data)
        self._open = [Element("", {}, 0, 0)]
        self._text: list[str] = []
        self._done = 0
        self._parser = parser = ParserCreate("utf-8")
        parser.specified_attributes = True  # a DTD's defaults would be copied into every element
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._text.append
        parser.CommentHandler = lambda _: self._aside("-->")
        parser.ProcessingInstructionHandler = lambda *_: self._aside("?>")
        parser.EntityDeclHandler = parser.SkippedEntityHandler = self._refuse_entity
        try:
            parser.Parse(data, True)
        except ExpatError as error:
            raise InputError(f"line {error.lineno}: not XML: {ErrorString(error.code)}") from None
        [self.root] = (each for each in self._open[0].children if isinstance(each, Element))

    def _refuse_entity(self, name: str, *_: object) -> None:
        problem = f"the XML entity {name[:40]!r} is not read; export the file without entities"
        raise InputError(f"line {self._parser.CurrentLineNumber}: {problem}")

    def _end_text(self) -> int:
        here = max(self._offset(self._parser.CurrentByteIndex), self._done)
        if self._text:
            self._open[-1].children.append(Piece(Role.TEXT, self._done, here, "".join(self._text)))
            self._text.clear()
        return here

    def _end_of_tag(self, start: int) -> int:
        tag = _TAG.match(self._document.content, start)
        assert tag
        return tag.end()

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        start, parent = self._end_text(), self._open[-1]
        if len(self._open) > MAX_DEPTH:
            raise self._document.error(start, f"nested more than {MAX_DEPTH} deep")
        self._done = self._end_of_tag(start)
        keeps_space = attributes["xml:space"] == "preserve" if "xml:space" in attributes else parent.keeps_space
        self._open.append(Element(tag, attributes, start, self._done, keeps_space=keeps_space))
        parent.children.append(self._open[-1])

    def _end(self, _: str) -> None:
        element = self._open[-1]
        if self._document.content[element.inner_start - 2] == "/":
            element.inner_end = element.end = element.inner_start
        else:
            element.inner_end = self._end_text()
            element.end = self._done = self._end_of_tag(element.inner_end)
        self._open.pop()

    def _aside(self, ending: str) -> None:
        start = self._end_text()
        self._done = self._document.content.index(ending, start + len(ending)) + len(ending)
        self._open[-1].children.append(Piece(Role.KEPT, start, self._done))
