"""XLIFF 1.2 and 2. A unit is a `trans-unit` of the first, or a `segment` of the second."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from toxcls.documents.document import Rewriting, Unit, spelt
from toxcls.documents.locales import is_in
from toxcls.documents.pieces import Edit
from toxcls.documents.xml import Element, Xml, escaped
from toxcls.text.words import Span

_DOUBT = "needs-review-translation"
_UNTOUCHED = "new", "needs-translation", "initial"
_LONGEST_NAME = 200


class _Place(NamedTuple):
    holder: Element  # of the languages
    segment: Element
    source: Element
    target: Element | None


class Xliff(Xml):
    noun = "unit"

    def _read(self) -> Iterator[Unit]:
        root = self._root("xliff")
        self._is_second = "srcLang" in root.attributes or root.attributes.get("version", "").startswith("2")
        self._languages = ("srcLang", "trgLang") if self._is_second else ("source-language", "target-language")
        files = root.named("file")
        for file in files:
            name = file.attributes.get("original") or file.attributes.get("id", "")
            for number, (element, is_locked) in enumerate(_units_in(file, is_locked=False), 1):
                key = element.attributes.get("id", str(number))[:_LONGEST_NAME]
                key = f"{name[-_LONGEST_NAME:]}/{key}" if len(files) > 1 else key
                segments = element.named("segment") if element.name == "unit" else [element]
                protected = [list(_protected(element, side)) for side in ("source", "target")]
                for at, segment in enumerate(segments, 1):
                    own = f"{key}/{segment.attributes.get('id', at)}" if len(segments) > 1 else key
                    yield from self._unit(own, root if self._is_second else file, segment, is_locked, protected)

    def _unit(
        self, key: str, holder: Element, segment: Element, is_locked: bool, protected: list[list[Span]]
    ) -> Iterator[Unit]:
        source, target = segment.first("seg-source") or segment.first("source"), segment.first("target")
        if not source or len(segment.named("target")) > 1:
            raise self.error(segment.start, "a unit needs a <source>, and may have one <target>")
        theirs, ours = map(self._inline, (source, target), protected)
        state = (segment if self._is_second or not target else target).attributes.get("state")
        if theirs and ours and state in _UNTOUCHED and ours.plain == theirs.plain:
            ours = None  # a tool's copy of the source
        if theirs or ours:
            source_language, language = map(holder.attributes.get, self._languages)
            theirs, place = theirs or self._blank(source), _Place(holder, segment, source, target)
            yield Unit(key, ours, theirs, language, source_language, is_locked=is_locked, escaped=escaped, place=place)

    def _edits(self, rewritings: Sequence[Rewriting]) -> Iterator[Edit]:
        wanted = self.direction.target
        for holder in {unit.place.holder for unit, _, _ in rewritings if unit.text is None} if wanted else ():
            if not is_in(holder.attributes.get(self._languages[1], ""), wanted):
                yield self._set(holder, {self._languages[1]: self.direction.target_tag})
        for unit, parts, is_doubtful in rewritings:
            _, segment, source, target = unit.place
            own = {} if self._is_second else {"state": _DOUBT if is_doubtful else "translated"}
            if self._is_second:
                yield self._set(segment, _states(segment, is_doubtful))
            elif segment.attributes.get("approved") == "yes":
                yield self._set(segment, {"approved": "no"})
            if target and parts is None:
                yield self._set(target, own)
            elif target and parts is not None:
                if wanted and unit.text is None and "xml:lang" in target.attributes:
                    own["xml:lang"] = self.direction.target_tag
                yield self._filled(target, spelt(parts, escaped), own)
            elif parts is not None:
                own |= {"xml:space": "preserve"} if source.attributes.get("xml:space") == "preserve" else {}
                tag, attributes = source.sibling_tag("target"), "".join(f' {name}="{own[name]}"' for name in own)
                yield self._after(source, [f"<{tag}{attributes}>", *spelt(parts, escaped), f"</{tag}>"])


def _units_in(parent: Element, is_locked: bool) -> Iterator[tuple[Element, bool]]:
    is_locked = parent.attributes["translate"] == "no" if "translate" in parent.attributes else is_locked
    if parent.name in ("trans-unit", "unit"):
        yield parent, is_locked
    for child in parent.named("body", "group", "bin-unit", "trans-unit", "unit"):
        yield from _units_in(child, is_locked)


def _protected(unit: Element, side: str) -> Iterator[Span]:
    """From an `<sm translate="no"/>` to its `<em/>`, which may be in a later segment."""
    waiting, start = set[str | None](), 0
    for mark in (mark for part in unit.named("segment", "ignorable") for own in part.named(side) for mark in _in(own)):
        if mark.name == "sm" and mark.attributes.get("translate") == "no":
            start = start if waiting else mark.start
            waiting.add(mark.attributes.get("id"))
        elif mark.name == "em" and mark.attributes.get("startRef") in waiting:
            waiting.remove(mark.attributes.get("startRef"))
            yield from () if waiting else [(start, mark.end)]
    yield from [(start, unit.end)] if waiting else ()


def _in(element: Element) -> Iterator[Element]:
    for child in element.children:
        yield child
        yield from _in(child)


def _states(segment: Element, is_doubtful: bool) -> dict[str, str]:
    """XLIFF 2 has no state for doubt, and leaves that to a tool's own `subState`, which must follow the state."""
    if is_doubtful:
        return {"state": "initial", "subState": f"resetox:{_DOUBT}"}
    return {"state": "translated"} | ({"subState": "resetox:translated"} if "subState" in segment.attributes else {})
