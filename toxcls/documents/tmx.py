"""TMX. With two languages a unit is a pair of variants, and without them each variant is one."""

from collections.abc import Iterator, Sequence

from toxcls.documents.document import Rewriting, Unit
from toxcls.documents.locales import is_in, locale_of
from toxcls.documents.pieces import Edit
from toxcls.documents.xml import Element, Xml, escaped
from toxcls.errors import InputError

_DOUBT = "x-needs-review-translation"


class Tmx(Xml):
    noun = "unit"

    def _read(self) -> Iterator[Unit]:
        """A unit's place is its variant, and whether that is only its source's."""
        tags: dict[str, None] = {}
        elements = (each for body in self._root("tmx").named("body") for each in body.named("tu"))
        for number, element in enumerate(elements, 1):
            key, variants = element.attributes.get("tuid", str(number))[:200], element.named("tuv")
            tags |= dict.fromkeys(map(_language, variants))
            if any(len(each.named("seg")) > 1 for each in variants):
                raise self.error(element.start, "a <tuv> may have only one <seg>")
            if self.direction.source:
                yield from self._pairs(key, variants)
                continue
            for variant in _in(self.direction.target, variants):
                if text := self._inline(variant.first("seg")):
                    yield Unit(key, text, language=_language(variant), escaped=escaped, place=(variant, False))
        for wanted in filter(None, [self.direction.source or self.direction.target]):
            if tags and locale_of(wanted).language not in (locale_of(tag).language for tag in tags):
                raise InputError(f"it has no text in {wanted}; its languages: {', '.join(tags)[:200]}")

    def _pairs(self, key: str, variants: list[Element]) -> Iterator[Unit]:
        """A source of another region will do, and a translation of another region will not."""
        wanted = locale_of(self.direction.source or "").language
        kin = [each for each in variants if locale_of(_language(each)).language == wanted]
        theirs = next(iter(_in(self.direction.source, kin) or kin), None)
        source = self._inline(theirs.first("seg")) if theirs else None
        ours = [each for each in _in(self.direction.target, variants) if each is not theirs and each.first("seg")]
        for variant in ours or filter(None, [theirs]):
            text = self._inline(variant.first("seg")) if ours else None
            if source or text:
                name = f"{key}/{_language(variant)}" if len(ours) > 1 else key
                language = _language(variant) if ours else None
                yield Unit(
                    name, text, source or self._blank(variant), language, escaped=escaped, place=(variant, not ours)
                )

    def _edits(self, rewritings: Sequence[Rewriting]) -> Iterator[Edit]:
        for rewriting in rewritings:
            variant, is_new = rewriting.unit.place
            segment, prop = variant.first("seg"), variant.sibling_tag("prop")
            mark = f'<{prop} type="{_DOUBT}">yes</{prop}>' if rewriting.is_doubtful else ""
            if is_new:
                name = "xml:lang" if "xml:lang" in variant.attributes else "lang"
                opening = f'<{variant.tag} {name}="{self.direction.target_tag}">{mark}<{segment.tag}>'
                yield self._after(variant, [opening, *rewriting.spelt, f"</{segment.tag}></{variant.tag}>"])
                continue
            if all(each.attributes.get("type") != _DOUBT for each in variant.named("prop")):
                yield Edit(segment.start, segment.start, mark)
            if rewriting.parts is not None:
                yield self._filled(segment, rewriting.spelt, {})


def _language(variant: Element) -> str:
    return variant.attributes.get("xml:lang") or variant.attributes.get("lang", "")


def _in(language: str | None, variants: list[Element]) -> list[Element]:
    return [each for each in variants if not language or is_in(_language(each), language)]
