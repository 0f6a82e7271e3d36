"""gettext's PO and POT, over polib. Each plural form is a unit. Doubt is `fuzzy`."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from gettext import c2py
from typing import TYPE_CHECKING, NamedTuple

from toxcls.corpus.documents.document import LINE_END, Document, Edit, Rewriting, Unit
from toxcls.corpus.documents.inline import whole
from toxcls.errors import InputError
from toxcls.text.languages import find_language

if TYPE_CHECKING:
    from polib import POEntry

_STRINGS = r'(?:\s*+"(?:[^"\\\r\n]++|\\.)*+")++'
_START = r"(?<![^\r\n])[ \t]*+"
_COMMENTS = r"(?:\s*+#[^\r\n]*+)*+"
_ENTRY = re.compile(
    rf"{_COMMENTS}\s*+(?P<keys>(?:(?:msgctxt|msgid_plural|msgid){_STRINGS}\s*+)++)"
    rf"(?P<forms>(?:\s*+msgstr(?:\[\d\])?{_STRINGS})++)(?!\s*+(?:\"|msgstr))"
)
_FORM = re.compile(rf"msgstr(?:\[(\d)\])?\s*+({_STRINGS})")
_FLAGS = re.compile(rf"{_START}#(?:(,)|\| )")
_CHARSET = r"(Content-Type:[^\r\n]*?charset=)([\w.:-]+)"
_RULE = re.compile(r"\s*nplurals\s*=\s*([1-9])\s*;\s*plural\s*=([^;]+);?\s*")
_TWO_FORMS = "nplurals=2; plural=(n != 1);", "nplurals=2; plural=(n > 1);"
_VALUES = re.compile(r"%(?:\d+\$|\(\w+\))?[\d.]*l*[a-z]|\{\w*\}")


class _Lines(str):
    def splitlines(self, keepends: bool = False) -> list[str]:
        """polib would also end a line at a form feed or U+2028."""
        return LINE_END.split(self)


class _Entry(NamedTuple):
    parsed: "POEntry"
    place: re.Match[str]
    units: list[Unit]


class Po(Document):
    noun = "entry"
    is_bilingual = True

    @staticmethod
    def declared_encoding(start: bytes) -> str | None:
        found = re.search(_CHARSET.encode(), start[:100_000])
        return found[2].decode() if found and found[2].upper() not in (b"CHARSET", b"ASCII") else None

    def respelt(self, content: str, encoding: str) -> bytes:
        return re.sub(_CHARSET, r"\1UTF-8", content, count=1).encode()

    def _read(self) -> Iterator[Unit]:
        from polib import pofile

        try:  # polib takes one line for a file's name, and loses the last entry before some comments
            catalog = pofile(_Lines(f"{self.content}\n#\n"), encoding="utf-8")
        except OSError as error:
            line = re.search(r"line (\d+)", str(error))
            raise InputError(f"line {line[1] if line else 1}: not PO") from None
        self._header, self._entries = catalog.metadata, list[_Entry]()
        self._is_template = not any(each.msgstr or any(each.msgstr_plural.values()) for each in catalog)
        for parsed in catalog:
            if not parsed.obsolete:
                start = self.line_starts[max(parsed.linenum or 1, 1) - 1]
                place = _ENTRY.match(self.content, start)
                if not place:
                    raise self.error(start, "not PO: the entry has no msgstr, or a quote is not closed")
                self._entries.append(_Entry(parsed, place, list(self._units(parsed, place))))
                yield from self._entries[-1].units

    def _units(self, entry: "POEntry", place: re.Match[str]) -> Iterator[Unit]:
        key = f"{entry.msgctxt}|{entry.msgid}" if entry.msgctxt else entry.msgid
        spans = {int(form[1] or 0): form.span(2) for form in _FORM.finditer(self.content, *place.span("forms"))}
        texts = dict(entry.msgstr_plural) or {0: entry.msgstr}
        if len(spans) < len(_FORM.findall(place["forms"])):
            raise self.error(place.start("forms"), "not PO: the entry has the same msgstr twice")
        counts = self._counts if entry.msgid_plural else [[1]]
        used = sum(map(bool, counts))
        for form in range(max(len(counts), *(form + 1 for form, text in texts.items() if text), 1)):
            numbers = counts[form] if form < len(counts) else []
            # A form that also stands for 21 or 101 must not spell out "one".
            has_number = _VALUES.findall(entry.msgid) == _VALUES.findall(entry.msgid_plural)
            is_singular = 1 in numbers and (max(numbers) == 1 or (has_number and 2 not in numbers))
            source = whole(self.content, *place.span("keys"), entry.msgid if is_singular else entry.msgid_plural)
            yield Unit(
                f"{key}[{form}]" if entry.msgid_plural else key,
                whole(self.content, *spans[form], texts[form]) if texts.get(form) else None,
                source,
                self._header.get("Language") or None,
                self._header.get("X-Source-Language") or None,
                f"a model cannot tell the language's {used} plural forms apart" if used > 2 else None,
                is_locked=entry.msgid == "translator-credits",
                escaped=self._quoted,
            )

    @cached_property
    def _rule(self) -> str:
        """A template's own rule is that of another language, if it has one."""
        from babel import UnknownLocaleError
        from babel.messages.plurals import get_plural

        stated, target = self._header.get("Plural-Forms", ""), self.direction.target
        is_ours = not target or not self._is_template or self._has_language
        if is_ours and _RULE.fullmatch(stated):
            return stated
        try:
            rule = str(get_plural(self.direction.target_tag.replace("-", "_") if target else "en"))
        except (UnknownLocaleError, ValueError):
            return _TWO_FORMS[0]
        # CLDR gives French and Spanish a third form for whole millions, which gettext's own tools do not.
        return next((each for each in _TWO_FORMS if _counts(each) == list(filter(None, _counts(rule)))), rule)

    @property
    def _has_language(self) -> bool:
        return find_language(self._header.get("Language", "")) == find_language(self.direction.target or "")

    @cached_property
    def _counts(self) -> list[list[int]]:
        return _counts(self._rule)

    def _quoted(self, text: str) -> str:
        from polib import escape

        lines = re.findall(r"[^\n]*\n|[^\n]+", text)
        return self.newline.join(f'"{escape(line)}"' for line in ([text] if len(lines) < 2 else ["", *lines]))

    def _edits(self, rewritings: Mapping[Unit, Rewriting]) -> Iterator[Edit]:
        if any(unit.text is None and each.parts for unit, each in rewritings.items()):
            yield self._header_edit()
        for parsed, place, units in self._entries:
            own = {unit: rewritings[unit] for unit in units if unit in rewritings}
            new = {unit: "".join(map(str, each.parts)) for unit, each in own.items() if each.parts is not None}
            if any(each.is_doubtful for each in own.values()) and not parsed.fuzzy:
                yield self._fuzzy(place)
            if new and not parsed.msgid_plural:
                yield Edit(*place.span("forms"), [f"msgstr {self._quoted(new[units[0]])}"])
            elif new:
                forms = (f"msgstr[{form}] {self._form(unit, new)}" for form, unit in enumerate(units))
                yield Edit(*place.span("forms"), [self.newline.join(forms)])

    def _form(self, unit: Unit, new: Mapping[Unit, str]) -> str:
        if unit.text and unit not in new:
            return self.content[unit.text.start : unit.text.end]
        return self._quoted(new.get(unit, ""))

    def _fuzzy(self, place: re.Match[str]) -> Edit:
        found = _FLAGS.search(self.content, place.start(), place.start("keys"))
        if found and found[1]:
            return Edit(found.end(), found.end(), [" fuzzy,"])
        at = found.start() if found else place.start("keys")
        return Edit(at, at, [f"#, fuzzy{self.newline}"])

    def _header_edit(self) -> Edit:
        """gettext refuses translations unless the header says their encoding and their plural forms."""
        from polib import unescape

        found = (each for each in _ENTRY.finditer(self.content) if re.fullmatch(r'msgid[\s"]*', each["keys"]))
        place = next(found, None) if self._header or re.search(r'msgid\s*""\s*msgstr', self.content) else None
        old = "".join(map(unescape, re.findall(r'"((?:[^"\\]|\\.)*)"', place["forms"]))) if place else ""
        fields = {}
        if not self.declared_encoding(old.encode()):
            fields["Content-Type"] = "text/plain; charset=UTF-8"
        if self.direction.target and not self._has_language:
            fields["Language"] = self.direction.target_tag.replace("-", "_")
        if "Plural-Forms" in self._header or any(each.parsed.msgid_plural for each in self._entries):
            fields["Plural-Forms"] = self._rule
        header = old
        for name, value in fields.items():
            if self._header.get(name) != value:
                header, count = re.subn(f"(?m)^{name}:.*", f"{name}: {value}".replace("\\", r"\\"), header)
                header = header if count else f"{header.rstrip(chr(10))}\n{name}: {value}\n".lstrip("\n")
        if header == old:
            return Edit(0, 0, [])
        entry = f"msgstr {self._quoted(header)}"
        return (
            Edit(*place.span("forms"), [entry])
            if place
            else Edit(0, 0, [f'msgid ""{self.newline}{entry}', self.newline * 2])
        )


def _counts(rule: str) -> list[list[int]]:
    """The small numbers for which each plural form is used."""
    parts = _RULE.fullmatch(rule)
    assert parts
    try:
        forms = list(map(c2py(parts[2].strip()), range(200)))
    except (ValueError, ZeroDivisionError):
        raise InputError("the header's Plural-Forms is not a rule that gettext reads") from None
    return [[number for number, each in enumerate(forms) if each == form] for form in range(int(parts[1]))]
