"""gettext's PO and POT. Each plural form is a unit. Doubt is `fuzzy`."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from gettext import c2py
from itertools import groupby

from toxcls.documents.document import Document, Rewriting, Unit
from toxcls.documents.escapes import Escapes, unslashed
from toxcls.documents.locales import is_in
from toxcls.documents.messages import GRAMMARS, Grammar, Message
from toxcls.documents.pieces import Edit
from toxcls.documents.placeholders import lost_placeholders
from toxcls.errors import InputError

_STRING = r'"(?:[^"\\\r\n]++|\\.)*+"'
_STRINGS = rf"{_STRING}(?:\s*+{_STRING})*+"
_START = r"(?<![^\r\n])[ \t]*+"
_COMMENTS = re.compile(r"(?:[\s\ufeff]++|#[^\r\n]*+)*+")
_MESSAGE = re.compile(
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
_FLAG_LINE = re.compile(rf"{_START}#,([^\r\n]*+)(\r\n?|\n)")
_CHARSET = r"(Content-Type:[^\r\n]{0,100}?charset=)([\w.:-]+)"
_RULE = re.compile(r"\s*nplurals\s*=\s*([1-9])\s*;\s*plural\s*=([^;]+);?\s*")
_TWO_FORMS = "nplurals=2; plural=(n != 1);", "nplurals=2; plural=(n > 1);"


class Po(Document):
    noun = "entry"
    is_bilingual = has_keys_for_sources = True

    @staticmethod
    def declared_encoding(start: bytes) -> str | None:
        found = re.search(_CHARSET.encode(), start[:100_000])
        return found[2].decode() if found and found[2].upper() not in (b"CHARSET", b"ASCII") else None

    def reencoded(self, content: str, encoding: str) -> bytes:
        return re.sub(_CHARSET, r"\1UTF-8", content, count=1).encode()

    def _read(self) -> Iterator[Unit]:
        self._charset, self._escapes = "utf-8", Escapes(_ESCAPE, self._meaning)
        self._head = next((place for place in self._places() if self._is_header(place)), None)
        self._old_header = "".join(text.plain for text in self._forms(self._head).values()) if self._head else ""
        self._header: dict[str, str] = {
            name: value.strip() for name, value in re.findall(r"(?m)^([^:\n]*):(.*)", self._old_header)
        }
        self._charset = self.declared_encoding(self._old_header.encode()) or self._charset
        for place in self._places():
            if not self._head or place.start() != self._head.start():
                yield from self._units(place)

    def _places(self) -> Iterator[re.Match[str]]:
        at = 0
        while place := _MESSAGE.match(self.content, at):
            yield place
            at = place.end()
        if (comments := _COMMENTS.match(self.content, at)) and comments.end() < len(self.content):
            raise self.error(comments.end(), "not PO: an entry has a msgid and a msgstr, each in closed quotes")

    def _is_header(self, place: re.Match[str]) -> bool:
        return not place["context"] and not self._string(place, "singular").plain

    def _string(self, found: re.Match[str], group: int | str, grammars: Sequence[Grammar] = ()) -> Message:
        return Message(self.content, *found.span(group), self._escapes, grammars)

    def _flags(self, place: re.Match[str]) -> list[str]:
        lines = _FLAG_LINE.findall(self.content, place.start(), place.start("keys"))
        return [flag for flags, _ in lines for flag in flags.replace(",", " ").split()]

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

    def _forms(self, place: re.Match[str], grammars: Sequence[Grammar] = ()) -> dict[int, Message]:
        found = list(_FORM.finditer(self.content, *place.span("forms")))
        forms = {int(form[1] or 0): self._string(form, 2, grammars) for form in found}
        if len(forms) < len(found):
            raise self.error(place.start("forms"), "not PO: the entry has the same msgstr twice")
        return {form: text for form, text in forms.items() if text.plain}

    def notes(self) -> Iterator[Unit]:
        for place in self._places():
            for group in filter(place.group, ("context", "singular", "plural")):
                if place.start(group) not in self._unit_starts and (text := self._string(place, group)).plain:
                    yield Unit(f"line {self.line_of(text.start)}", None, text, *self._languages, is_note=True)
        header = self._forms(self._head).values() if self._head else ()
        yield from self._notes_in((each.span for each in header), self._escapes)
        for found in _NOTE.finditer(self.content):
            if found[2] or found[3]:
                yield from self._notes_in([found.span(2 if found[2] else 3)], self._escapes if found[2] else None)

    @property
    def _languages(self) -> tuple[str | None, str | None]:
        return self._header.get("Language") or None, self._header.get("X-Source-Language") or None

    def _units(self, place: re.Match[str]) -> Iterator[Unit]:
        declared = (GRAMMARS.get(flag.removesuffix("-format")) for flag in self._flags(place))
        grammars = tuple(dict.fromkeys(filter(None, declared)))
        singular, texts = self._string(place, "singular", grammars), self._forms(place, grammars)
        plural = self._string(place, "plural", grammars) if place["plural"] else singular
        key = f"{self._string(place, 'context').plain}|{singular.plain}" if place["context"] else singular.plain
        counts = self._counts if place["plural"] else [[1]]
        used, start = sum(map(bool, counts)), place.start()
        for form in range(max(len(counts), *(form + 1 for form in texts), 1)):
            numbers = counts[form] if form < len(counts) else []
            # A form that also stands for 21 or 101 must not spell out "one".
            is_singular = 1 in numbers and (max(numbers) == 1 or (2 not in numbers and _is_alike(singular, plural)))
            yield Unit(
                f"{key}[{form}]" if place["plural"] else key,
                texts.get(form),
                singular if is_singular else plural,
                *self._languages,
                f"a model cannot tell the language's {used} plural forms apart" if used > 2 else None,
                is_locked=singular.plain == "translator-credits",
                escaped=self._quoted,
                place=start,
            )

    @cached_property
    def _rule(self) -> str:
        """A template's own rule is that of another language, if it has one."""
        from babel import UnknownLocaleError
        from babel.messages.plurals import get_plural

        stated, target = self._header.get("Plural-Forms", ""), self.direction.target
        translations = (self._forms(each) for each in self._places() if not self._is_header(each))
        is_ours = not target or self._has_language or any(translations)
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
        return is_in(self._header.get("Language", ""), self.direction.target)

    @cached_property
    def _counts(self) -> list[list[int]]:
        return _counts(self._rule)

    def _quoted(self, text: str) -> str:
        lines = re.findall(r"[^\n]*\n|[^\n]+", text)
        lines = [text] if len(lines) < 2 else ["", *lines]
        return self.newline.join(f'"{line.translate(_SLASHED)}"' for line in lines)

    def _edits(self, rewritings: Sequence[Rewriting]) -> Iterator[Edit]:
        if any(unit.text is None and parts for unit, parts, _ in rewritings):
            yield self._header_edit()
            yield from self._unfuzzied(self._head) if self._head else ()
        new = {unit: self._quoted("".join(map(str, parts))) for unit, parts, _ in rewritings if parts is not None}
        doubtful = {each.unit.place for each in rewritings if each.is_doubtful}
        changed = {each.unit.place for each in rewritings}  # a unit's place is where its message starts
        for start, group in groupby((unit for unit in self.units if unit.place in changed), lambda unit: unit.place):
            units, place = list(group), _MESSAGE.match(self.content, start)
            assert place
            if start in doubtful and "fuzzy" not in self._flags(place):
                yield self._fuzzy(place)
            if any(unit in new for unit in units):
                old = (self.content[slice(*unit.text.span)] if unit.text else '""' for unit in units)
                forms = list(map(new.get, units, old))
                lines = [f"msgstr[{at}] {form}" for at, form in enumerate(forms)]
                yield Edit(*place.span("forms"), self.newline.join(lines) if place["plural"] else f"msgstr {forms[0]}")

    def _fuzzy(self, place: re.Match[str]) -> Edit:
        found = _FLAGS.search(self.content, place.start(), place.start("keys"))
        if found and found[1]:
            return Edit(found.end(), found.end(), " fuzzy,")
        at = found.start() if found else place.start("keys")
        return Edit(at, at, f"#, fuzzy{self.newline}")

    def _unfuzzied(self, place: re.Match[str]) -> Iterator[Edit]:
        """A template's header is fuzzy, and `pybabel compile` skips a catalog that still says so."""
        for line in _FLAG_LINE.finditer(self.content, place.start(), place.start("keys")):
            others = ",".join(flag for flag in line[1].split(",") if flag.strip() != "fuzzy")
            yield Edit(*line.span(), f"#,{others}{line[2]}" if others.strip() else "")

    def _header_edit(self) -> Edit:
        """gettext refuses translations unless the header says their encoding and their plural forms."""
        place, old = self._head, self._old_header
        fields = {}
        if not self.declared_encoding(old.encode()):
            fields["Content-Type"] = "text/plain; charset=UTF-8"
        if self.direction.target and not self._has_language:
            fields["Language"] = self.direction.target_locale
        if "Plural-Forms" in self._header or any(each["plural"] for each in self._places()):
            fields["Plural-Forms"] = self._rule
        header = old
        for name, value in fields.items():
            if self._header.get(name) != value:
                header, count = re.subn(f"(?m)^{name}:.*", f"{name}: {value}".replace("\\", r"\\"), header)
                header = header if count else f"{header.rstrip(chr(10))}\n{name}: {value}\n".lstrip("\n")
        msgstr = f"msgstr {self._quoted(header)}"
        if header == old:
            return Edit(0, 0, "")
        return (
            Edit(*place.span("forms"), msgstr) if place else Edit(0, 0, self.newline.join(['msgid ""', msgstr, "", ""]))
        )


def _is_alike(singular: Message, plural: Message) -> bool:
    return singular.placeholders == plural.placeholders and not lost_placeholders(singular.plain, plural.plain)


def _counts(rule: str) -> list[list[int]]:
    """The small numbers for which each plural form is used."""
    parts = _RULE.fullmatch(rule)
    assert parts
    try:
        forms = list(map(c2py(parts[2].strip()), range(200)))
    except (ValueError, ZeroDivisionError):
        raise InputError("the header's Plural-Forms is not a rule that gettext reads") from None
    return [[number for number, each in enumerate(forms) if each == form] for form in range(int(parts[1]))]
