"""Turns what people type for a language into its FLORES-200 code."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from toxcls.errors import InputError
from toxcls.text.similarity import closest

_PACKAGE = Path(__file__).parents[1]
# A wheel carries the checkout's lists/ inside the package.
BUNDLED = _PACKAGE / "_lists" if (_PACKAGE / "_lists").is_dir() else _PACKAGE.parent / "lists"


AUTO = "auto"
# Corpora name some scripts otherwise than FLORES-200 does.
_SCRIPTS = {"hani": ("Hans", "Hant"), "kore": ("Hang",), "hira": ("Jpan",), "kana": ("Jpan",), "aran": ("Arab",)}
_EXTENSION = re.compile(r"-[a-z]-.*|\.utf-?8.*|@.*")  # of a BCP 47 tag, or of a locale's name
_LONGEST_NAME = 40


class UnreadLanguageError(InputError):
    """A scorer has no list for a language, or was not trained on it."""


class Language(NamedTuple):
    name: str
    aliases: list[str]


@cache
def language_table() -> dict[str, Language]:
    rows = [line.split("\t") for line in (BUNDLED / "languages.tsv").read_text("utf-8").splitlines()[1:]]
    return {code: Language(name, aliases.split(",") if aliases else []) for code, name, aliases in rows}


def _key(name: str) -> str:
    return name.strip().casefold().replace("_", "-")


@cache
def _codes() -> dict[str, str]:
    codes = {code[:3]: code for code in reversed(language_table())}
    for code, language in language_table().items():
        codes |= {_key(name): code for name in (code, language.name, *language.aliases)}
    return codes


def find_language(name: str) -> str | None:
    """Reads `fra_Latn`, `fra`, `fr`, `fr-CA`, `zh-Hant-TW`, `cmn_Hani`, `__label__fr` and `French`, in any case."""
    if (key := _key(name)) in _codes() or (key := _EXTENSION.sub("", key.removeprefix("--label--"))) in _codes():
        return _codes()[key]
    from babel import parse_locale

    try:
        language, region, script, variant, *_ = parse_locale(key, "-")
    except ValueError:
        return None
    if variant or "." in key or not (code := _codes().get(language)):  # `is_toxic` and `id.text` are only columns
        return None
    if not script:
        return _codes().get(_key(f"{language}-{region}"), code)
    own = _codes().get(_key(f"{language}-{script}")) or _codes().get(_key(f"{code[:3]}-{script}"))
    return code if code[4:] in _SCRIPTS.get(script.lower(), ()) else own


def resolve_language(name: str) -> str:
    if not isinstance(name, str):
        raise TypeError(f"a language is a string such as 'fra_Latn', not {name!r}")
    if code := find_language(name):
        return code
    if _key(name) == AUTO:
        raise InputError("this needs one named language, such as en, and not auto")
    close = closest(_key(name)[:_LONGEST_NAME], _codes(), 0.65)
    hint = f"did you mean {describe_language(_codes()[close])}?" if close else "`toxcls lists --all` shows them all"
    raise InputError(f"unknown language {name!r}; {hint}")


def is_auto(names: str | Iterable[str] | None) -> bool:
    """Whether the language is to be told from each text."""
    keys = {
        _key(name) if isinstance(name, str) else name for name in ([names] if isinstance(names, str) else names or ())
    }
    if AUTO in keys and len(keys) > 1:
        raise InputError("--lang auto stands alone; --fallback-lang names the language of text that is unclear")
    return AUTO in keys


def describe_language(code: str) -> str:
    return f"{code} ({language_table()[code].name})"


def short_code(code: str) -> str:
    """Two letters where the language has such a code, else three."""
    return next((alias for alias in language_table()[code].aliases if len(alias) == 2), code[:3])


def resolve_languages(names: str | Iterable[str] | None) -> list[str]:
    return list(dict.fromkeys(map(resolve_language, [names] if isinstance(names, str) else names or ())))


def check_languages(scorer: str, asked: str | Iterable[str] | None, known: Sequence[str]) -> None:
    """`known` is empty if the scorer does not say which languages it reads."""
    for code in resolve_languages(asked):
        if known and code not in known:
            reads = f"it reads {', '.join(known)}" if len(known) < 12 else "its model card lists others"
            raise UnreadLanguageError(f"{scorer} cannot judge {describe_language(code)}; {reads}")
