"""Tells a text's language: py3langid's probabilities, held to its scripts and weighted by how common a language is."""

import re
from collections.abc import Collection, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

from toxcls.text.languages import find_language, language_table
from toxcls.text.scripts import script_of, scripts_of_languages, why_foreign

_CHARACTERS_READ = 1000
_NO_LANGUAGE = "zxx"  # links, numbers and emoji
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
_PLAIN = 0.25  # a best guess of English reaches it for 3 in 1,000 comments in other languages
_PLAIN_IF_UNEXPECTED = 0.95
_CLEAR = 100  # as good as sure, for more than two words. Chat is full of "lol" and "jajaja".


class Guess(NamedTuple):
    languages: tuple[str, ...]
    rival: str | None = None
    """A likelier language, where the text is too short or unclear to be sure of it."""


def language_of(text: str, expected: Sequence[str]) -> str:
    """One FLORES-200 code: the likeliest of `expected`, unless the text is clearly in another language."""
    model, codes = detector()
    if [codes.get(model.classify(_sample(text))[0])] == list(expected):  # the usual case, at half the cost
        return expected[0]
    is_short = len(set(text[:_CHARACTERS_READ].split())) <= 2
    languages, rival = guess(text, expected, expected[0], _SURE if is_short else _CLEAR)
    if (found := rival or languages[0]) in expected:
        return found
    scripts = scripts_of_languages(expected)
    if is_short and scripts.isdisjoint(scripts_of_languages([found])) and not why_foreign(text, scripts):  # "ok"
        return expected[0]
    # The detector cannot tell a language's scripts apart, and takes one that it does not know for a neighbour.
    known = {code[:3] for code in codes.values()}
    alike = (code for code in expected if code[:3] == found[:3] or (code[:3] not in known and code[4:] == found[4:]))
    return next(alike, found)


def languages_in(text: str, expected: Sequence[str]) -> tuple[tuple[str, ...], bool]:
    """Those that it may be in, and whether the first is clear. If none is, that is the first of `expected`."""
    model, codes = detector()
    name, chance = model.classify(_sample(text))
    best = codes.get(name, "")  # Chinese needs `guess`, which tells its two scripts apart
    if best in expected and best != "zho_Hans" and chance >= (_PLAIN if best == expected[0] else _PLAIN_IF_UNEXPECTED):
        return (best,), True  # the usual case, at a third of the cost
    languages, rival = guess(text, expected, expected[0], _CLEAR)
    if languages[0] not in expected:
        return (found := language_of(text, expected),), found not in expected
    return (*languages, *filter(None, [rival])), languages[0] != expected[0]


def probability_of(text: str, code: str) -> float:
    """That the text is in this language, and in none of the others that the detector knows."""
    return float(sum(chance for each, chance in _probabilities(text)[0].items() if each[:3] == code[:3]))


def guess(text: str, readable: Collection[str], fallback: str, sure: float = _SURE) -> Guess:
    """The likeliest readable languages, unless another is `sure` times as likely, which is then the answer."""
    sample = _sample(text)
    letters = set(filter(str.isalpha, set(sample)))
    if not letters:
        return Guess((fallback,))
    detected, of_none = _probabilities(sample)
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
    if chances[ranked[0]] > sure * max(top, of_none):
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


def _sample(text: str) -> str:
    return _NOT_LANGUAGE.sub(" ", text[: 4 * _CHARACTERS_READ]).strip()[:_CHARACTERS_READ]


def is_traditional(text: str) -> bool:
    """Whether Chinese fits the character set of Taiwan better than that of the mainland."""
    sample = text[:_CHARACTERS_READ]
    return len(sample.encode("big5", "ignore")) > len(sample.encode("gb2312", "ignore"))


@cache
def detector() -> tuple[Any, dict[str, str]]:
    """py3langid's model, which takes most of a second to load, and our code for each of its languages."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    model = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    codes = {name: code for name in model.labels if (code := find_language(name))}
    model.set_languages([*codes, _NO_LANGUAGE])
    return model, codes


def _probabilities(text: str) -> tuple[dict[str, float], float]:
    """That the text is in each language that the detector knows, and that it is in no language."""
    model, codes = detector()
    ranked = dict(model.rank(text[:_CHARACTERS_READ]))
    return {code: ranked[name] for name, code in codes.items()}, ranked[_NO_LANGUAGE]


@lru_cache(maxsize=256)
def _weights(scripts: frozenset[str | None]) -> dict[str, int]:
    """Of the languages that are written in these scripts."""
    codes = [code for code in language_table() if scripts & scripts_of_languages([code])]
    return {code: _WEIGHT_OF_COMMON if code[:3] in _COMMON else 1 for code in codes}
