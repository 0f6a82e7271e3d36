"""A language as files name it, with its script and region: `pt-BR`, `zh_Hant`, `sr_RS@latin`."""

import re
from functools import lru_cache
from typing import NamedTuple

from toxcls.text.languages import find_language, language_table, resolve_language, short_code

_TAG = re.compile(r"([a-z]{2,3})(?:-([a-z]{4}))?(?:-([a-z]{2}|\d{3}))?(?:\.[\w-]+)?(?:@(\w+))?")
_MODIFIERS = {"latin": "Latn", "iqtelif": "Latn", "cyrillic": "Cyrl", "devanagari": "Deva"}
_SERBIAN = dict(zip("абвгдђежзијклмнопрстћуфхцчшљњџ", [*"abvgdđežzijklmnoprstćufhcčš", "lj", "nj", "dž"], strict=True))
_LATIN = str.maketrans(_SERBIAN | {ours.upper(): theirs.title() for ours, theirs in _SERBIAN.items()})


class Locale(NamedTuple):
    language: str  # its FLORES-200 code, or empty
    named_script: str = ""
    region: str = ""

    @property
    def script(self) -> str:
        return self.named_script or self.language[4:]

    @property
    def is_latin_serbian(self) -> bool:
        return (self.language, self.script) == ("srp_Cyrl", "Latn")


@lru_cache(maxsize=1024)
def locale_of(tag: str) -> Locale:
    language = find_language(tag)
    if not (parts := _TAG.fullmatch(tag.strip().lower().replace("_", "-"))):
        return Locale(language or "")
    # A script that the language's code does not account for is kept beside it.
    script = _MODIFIERS.get(parts[4]) or ("" if language else (parts[2] or "").title())
    return Locale(language or find_language(parts[1]) or "", script, (parts[3] or "").upper())


def is_in(tag: str, wanted: str | None) -> bool:
    """Whether text under a file's tag is what the user named. `fr-CA` is `fr`, and `fr` is `fr-FR`; `fr-CA` is not."""
    ours, theirs = locale_of(tag), locale_of(wanted or "")
    is_same_region = ours.region == theirs.region or not (ours.region and theirs.region)
    return ours.language == theirs.language and theirs.named_script in ("", ours.script) and is_same_region


def in_latin_letters(serbian: str) -> str:
    return re.sub(r"[ЉЊЏ](?=[Ђ-Я])", lambda pair: pair[0].translate(_LATIN).upper(), serbian).translate(_LATIN)


class Direction(NamedTuple):
    """The languages that the user named, as typed."""

    source: str | None = None
    target: str | None = None

    @property
    def target_tag(self) -> str:
        """As files spell a language: `fr`, `pt-BR`, `zh-TW`, `sr-Latn`."""
        code, (_, script, region) = resolve_language(self.target or ""), locale_of(self.target or "")
        typed = _TAG.fullmatch((self.target or "").strip().lower().replace("_", "-"))
        if typed and len(typed[1]) == 2 and (script or typed[2] or region):
            return "-".join(filter(None, [typed[1], script or (typed[2] or "").title(), region]))
        tags = short_code(code), *language_table()[code].aliases
        return next((tag for tag in tags if tag[:2].islower() and find_language(tag) == code), code.replace("_", "-"))

    @property
    def target_locale(self) -> str:
        """As gettext spells it: `pt_BR`, `sr@latin`."""
        name, at, modifier = (self.target or "").strip().partition("@")
        return Direction(None, name).target_tag.replace("-", "_") + at + modifier

    def locale_for(self, tag: str | None) -> Locale:
        """That of a new text under a file's tag, which may say more than the user did."""
        return locale_of(tag if tag and is_in(tag, self.target) else self.target or "")


UNSTATED = Direction()
