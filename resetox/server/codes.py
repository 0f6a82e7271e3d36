"""Languages, as LibreTranslate's clients spell them."""

from toxcls import InputError
from toxcls.server.errors import ApiError
from toxcls.text.languages import find_language, resolve_language, short_code

_SPELT = {"zho_Hans": "zh-Hans", "zho_Hant": "zh-Hant"}
_OLD_NAMES = {"zt": "zho_Hant", "pb": "por_Latn"}


def language_named(name: str) -> str:
    try:
        return _OLD_NAMES.get(name.lower()) or resolve_language(name)
    except InputError:
        raise ApiError(400, f"{name!r} is not a known language; /languages lists those that are served.") from None


def name_of(code: str) -> str:
    """With its script, where the language alone would mean another."""
    short = short_code(code)
    return _SPELT.get(code) or (short if find_language(short) == code else code.replace("_", "-"))
