"""gettext's PO and POT. Each plural form is a unit. Doubt is `fuzzy`."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from gettext import c2py
from typing import NamedTuple

from toxcls.documents.document import Document, Rewriting, Unit
from toxcls.documents.escapes import Escapes, unslashed
from toxcls.documents.inline import Inline, whole
from toxcls.documents.pieces import Edit
from toxcls.errors import InputError
from toxcls.text.languages import find_language

_STRING = r'"(?:[^"\\\r\n]++|\\.)*+"'
_STRINGS = rf"{_STRING}(?:\s*+{_STRING})*+"
_START = r"(?<![^\r\n])[ \t]*+"
_COMMENTS = re.compile(r"(?:[\s\ufeff]++|#[^\r\n]*+)*+")
_ENTRY = re.compile(
    rf"{_COMMENTS.pattern}(?P<keys>(?:msgctxt\s*+(?P<context>{_STRINGS}){_COMMENTS.pattern})?"
    rf"msgid\s*+(?P<singular>{_STRINGS})\s*+(?:msgid_plural\s*+(?P<plural>{_STRINGS})\s*+)?)"
    rf"(?P<forms>(?:\s*+msgstr(?:\[\d\])?\s*+{_STRINGS})++)(?!\s*+(?:\"|msgstr))"
)
_FORM = re.compile(rf"msgstr(?:\[(\d)\])?\s*+({_STRINGS})")
# Places in the code (#:) and flags (#,) are no text. Obsolete and former messages (#~, #|) have escapes.
_NOTE = re.compile(rf"({_STRINGS})|#[:,][^\r\n]*+|((?:#[~|][^\r\n]*+\s*+)++)|#\.?([^\r\n]*+)")
_HIGH_BYTE = r"\\[23][0-7]{2}|\\x[89A-Fa-f][0-9A-Fa-f]"
_ESCAPE = re.compile(rf"""(?:{_HIGH_BYTE})++|\\[0-7]{{1,3}}|\\x[0-9A-Fa-f]{{1,2}}|\\.|\A"|"[\s#~|]*+"|"\Z""")
_SLASHED = str.maketrans({char: f"\\{letter}" for char, letter in zip('\a\b\f\n\r\t\v"\\', 'abfnrtv"\\', strict=True)})
_FLAGS = re.compile(rf"{_START}#(?:(,)|\| )")
_FUZZY = re.compile(rf"{_START}#,[^\r\n]*\bfuzzy\b")
_CHARSET = r"(Content-Type:[^\r\n]{0,100}?charset=)([\w.:-]+)"
_RULE = re.compile(r"\s*nplurals\s*=\s*([1-9])\s*;\s*plural\s*=([^;]+);?\s*")
_TWO_FORMS = "nplurals=2; plural=(n != 1);", "nplurals=2; plural=(n > 1);"
_VALUES = re.compile(r"%(?:\d+\$|\(\w+\))?[\d.]*l*[a-z]|\{\w*\}")


class _Entry(NamedTuple):
    start: int
    units: list[Unit]


class Po(Document):
    noun = "entry"
    is_bilingual = has_keys_for_sources = True

    @staticmethod
    def declared_encoding(start: bytes) -> str | None:
        found = re.search(_CHARSET.encode(), start[:100_000])
        return found[2].decode() if found and found[2].upper() not in (b"CHARSET", b"ASCII") else None

    def respelt(self, content: str, encoding: str) -> bytes:
        return re.sub(_CHARSET, r"\1UTF-8", content, count=1).encode()

    def _read(self) -> Iterator[Unit]:
        self._charset, self._escapes = "utf-8", Escapes(_ESCAPE, self._meaning)
        self._head = next((place for place in self._places() if self._is_header(place)), None)
        self._old_header = "".join(text.plain for text in self._forms(self._head).values()) if self._head else ""
        self._header: dict[str, str] = {
            name: value.strip() for name, value in re.findall(r"(?m)^([^:\n]*):(.*)", self._old_header)
        }
        self._charset = self.declared_encoding(self._old_header.encode()) or self._charset
        self._entries: list[_Entry] = []
        for place in self._places():
            if not self._head or place.start() != self._head.start():
                self._entries.append(_Entry(place.start(), list(self._units(place))))
                yield from self._entries[-1].units

    def _places(self) -> Iterator[re.Match[str]]:
        at = 0
        while place := _ENTRY.match(self.content, at):
            yield place
            at = place.end()
        if (comments := _COMMENTS.match(self.content, at)) and comments.end() < len(self.content):
            raise self.error(comments.end(), "not PO: an entry has a msgid and a msgstr, each in closed quotes")

    def _is_header(self, place: re.Match[str]) -> bool:
        return not place["context"] and not self._string(place, "singular").plain

    def _string(self, found: re.Match[str], group: int | str) -> Inline:
        return whole(self.content, *found.span(group), self._escapes)

    def _meaning(self, raw: str) -> str:
        if raw[0] == '"':
            return ""
        if not re.match(r"\\([0-7]|x.)", raw):
            return unslashed(raw)
        data = bytes(int(each[1:], 16) if each[0] == "x" else int(each, 8) % 256 for each in raw.split("\\")[1:])
        try:
            return data.decode("ascii" if data.isascii() else self._charset)
        except (UnicodeError, LookupError):
            return "\ufffd"

    def _forms(self, place: re.Match[str]) -> dict[int, Inline]:
        found = list(_FORM.finditer(self.content, *place.span("forms")))
        forms = {int(form[1] or 0): self._string(form, 2) for form in found}
        if len(forms) < len(found):
            raise self.error(place.start("forms"), "not PO: the entry has the same msgstr twice")
        return {form: text for form, text in forms.items() if text.plain}

    def notes(self) -> Iterator[Unit]:
        taken = {side.start for unit in self.units for side in (unit.text, unit.source) if side}
        language, source_language = self._languages
        for place in self._places():
            for group in ("context", "singular", "plural"):
                if place[group] and place.start(group) not in taken and (text := self._string(place, group)).plain:
                    key = f"line {self.line_of(text.start)}"
                    yield Unit(key, None, text, language, source_language, is_note=True)
        header = self._forms(self._head).values() if self._head else ()
        yield from self._notes_in(((each.start, each.end) for each in header), self._escapes)
        for found in _NOTE.finditer(self.content):
            if found[2] or found[3]:
                yield from self._notes_in([found.span(2 if found[2] else 3)], self._escapes if found[2] else None)

    @property
    def _languages(self) -> tuple[str | None, str | None]:
        return self._header.get("Language") or None, self._header.get("X-Source-Language") or None

    def _units(self, place: re.Match[str]) -> Iterator[Unit]:
        singular, texts = self._string(place, "singular"), self._forms(place)
        plural = self._string(place, "plural") if place["plural"] else singular
        key = f"{self._string(place, 'context').plain}|{singular.plain}" if place["context"] else singular.plain
        counts = self._counts if place["plural"] else [[1]]
        used = sum(map(bool, counts))
        for form in range(max(len(counts), *(form + 1 for form in texts), 1)):
            numbers = counts[form] if form < len(counts) else []
            # A form that also stands for 21 or 101 must not spell out "one".
            has_number = _VALUES.findall(singular.plain) == _VALUES.findall(plural.plain)
            is_singular = 1 in numbers and (max(numbers) == 1 or (has_number and 2 not in numbers))
            yield Unit(
                f"{key}[{form}]" if place["plural"] else key,
                texts.get(form),
                singular if is_singular else plural,
                *self._languages,
                f"a model cannot tell the language's {used} plural forms apart" if used > 2 else None,
                is_locked=singular.plain == "translator-credits",
                escaped=self._quoted,
            )

    @cached_property
    def _rule(self) -> str:
        """A template's own rule is that of another language, if it has one."""
        from babel import UnknownLocaleError
        from babel.messages.plurals import get_plural

        stated, target = self._header.get("Plural-Forms", ""), self.direction.target
        is_ours = (
            not target
            or self._has_language
            or any(self._forms(each) for each in self._places() if not self._is_header(each))
        )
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
        lines = re.findall(r"[^\n]*\n|[^\n]+", text)
        return self.newline.join(
            f'"{line.translate(_SLASHED)}"' for line in ([text] if len(lines) < 2 else ["", *lines])
        )

    def _edits(self, rewritings: Mapping[Unit, Rewriting]) -> Iterator[Edit]:
        if any(unit.text is None and each.parts for unit, each in rewritings.items()):
            yield self._header_edit()
        for start, units in self._entries:
            if not (own := {unit: rewritings[unit] for unit in units if unit in rewritings}):
                continue
            place = _ENTRY.match(self.content, start)
            assert place
            new = {unit: "".join(map(str, each.parts)) for unit, each in own.items() if each.parts is not None}
            if any(each.is_doubtful for each in own.values()) and not _FUZZY.search(
                self.content, start, place.start("keys")
            ):
                yield self._fuzzy(place)
            if new and not place["plural"]:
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
        place, old = self._head, self._old_header
        fields = {}
        if not self.declared_encoding(old.encode()):
            fields["Content-Type"] = "text/plain; charset=UTF-8"
        if self.direction.target and not self._has_language:
            fields["Language"] = self.direction.target_tag.replace("-", "_")
        if "Plural-Forms" in self._header or any(each["plural"] for each in self._places()):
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
