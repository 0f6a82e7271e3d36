"""Decides from a text itself which languages to read it in."""

import re
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from toxcls.text.languages import language_table
from toxcls.text.scripts import script_of, scripts_of_languages

_CHARACTERS_READ = 1000
_NOT_LANGUAGE = re.compile(r"(?:https?://|www\.|@)\S*|</?[a-zA-Z][^<>]{0,100}>")
# The detector takes all languages to be equally common, and so a few words of French for Occitan.
_COMMON = frozenset(
    "arb ben bul ces cat dan deu ell eng fin fra heb hin hrv hun ind ita jpn kor nld nob pes pol por ron rus slk spa "  # noqa: SIM905
    "srp swe swh tgl tha tur ukr urd vie zho".split()
)
_WEIGHT_OF_COMMON = 10
# How many times likelier one language is than another, for them to be near, for it to be the likelier, and to be sure.
_NEAR, _LIKELIER, _SURE = 3, 10, 10_000
_MOST_NEAR, _LONGEST_WORD = 3, 20


class Guess(NamedTuple):
    languages: tuple[str, ...]
    rival: str | None = None
    """A likelier language, where the text is too short or unclear to be sure of it."""


def guess(text: str, readable: Collection[str], fallback: str) -> Guess:
    """The likeliest readable languages, unless the text is surely in another, which is then the answer."""
    from toxcls.text.detection import shared_detector

    sample = _NOT_LANGUAGE.sub(" ", text[: 4 * _CHARACTERS_READ]).strip()[:_CHARACTERS_READ]
    letters = set(filter(str.isalpha, set(sample)))
    if not letters:
        return Guess((fallback,))
    detected, of_none = shared_detector().chances(sample)
    possible = _weights(frozenset(map(script_of, letters)))
    chances = {code: detected.get(code, 0.0) * weight for code, weight in possible.items()}
    if "zho_Hans" in chances:
        rarer = "zho_Hans" if is_traditional(sample) else "zho_Hant"
        chances["zho_Hant"] = chances["zho_Hans"]
        chances[rarer] /= _LIKELIER**2
    ranked = sorted(chances, key=chances.__getitem__, reverse=True)
    near = [code for code in ranked if code in readable][:_MOST_NEAR]
    if not near:  # a single foreign letter is a face, such as ツ
        return Guess((ranked[0],)) if ranked and len(letters) > 1 else Guess((fallback,))
    top = chances[near[0]]
    if chances[ranked[0]] > _SURE * max(top, of_none):
        return Guess((ranked[0],))
    near = [code for code in near if chances[code] * _NEAR >= top]
    if fallback not in chances:
        return Guess(tuple(near))
    if fallback not in detected and fallback not in near and fallback[:3] != "zho":  # it is taken for a neighbour
        return Guess((*near, fallback))
    doubt = max(chances[fallback], of_none * _WEIGHT_OF_COMMON)
    is_one_word = len(sample) <= _LONGEST_WORD and len(sample.split()) == 1
    if top <= doubt * (_SURE if is_one_word else _LIKELIER):
        return Guess((fallback,), near[0] if near[0] != fallback else None)
    return Guess(tuple(dict.fromkeys([*near, fallback] if top < _SURE * doubt else near)))


def is_traditional(text: str) -> bool:
    """Whether Chinese fits the character set of Taiwan better than that of the mainland."""
    sample = text[:_CHARACTERS_READ]
    return len(sample.encode("big5", "ignore")) > len(sample.encode("gb2312", "ignore"))


@lru_cache(maxsize=256)
def _weights(scripts: frozenset[str | None]) -> dict[str, int]:
    """Of the languages that are written in these scripts."""
    codes = [code for code in language_table() if scripts & scripts_of_languages([code])]
    return {code: _WEIGHT_OF_COMMON if code[:3] in _COMMON else 1 for code in codes}
