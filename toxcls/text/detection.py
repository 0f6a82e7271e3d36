"""Tells which language a text is in, where that is beyond doubt."""

from collections.abc import Sequence
from functools import cache

from py3langid.langid import MODEL_FILE, LanguageIdentifier

from toxcls.text.languages import find_language

_NO_LANGUAGE = "zxx"  # links, numbers and emoji
_CHARACTERS_READ = 1000
# How many times likelier than an expected language another must be. Chat is full of "lol" and "jajaja".
_ODDS, _ODDS_FOR_A_WORD_OR_TWO = 100, 10_000


class Detector:
    def __init__(self) -> None:
        self._identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
        self._codes = {name: code for name in self._identifier.labels if (code := find_language(name))}
        self._identifier.set_languages([*self._codes, _NO_LANGUAGE])
        self._known = {code[:3] for code in self._codes.values()}

    def language_of(self, text: str, expected: Sequence[str]) -> str:
        """A FLORES-200 code: the likeliest of `expected`, unless the text is clearly in another language."""
        sample = text[:_CHARACTERS_READ]
        ranked = self._identifier.rank(sample)
        best, chance = ranked[0]
        by_language = {code[:3]: code for code in reversed(expected)}  # it cannot tell one script from another
        usual = ((by_language.get(self._codes.get(name, "")[:3]), each) for name, each in ranked)
        likeliest, its_chance = next(((code, each) for code, each in usual if code), (expected[0], 0))
        odds = _ODDS if len(set(sample.split())) > 2 else _ODDS_FOR_A_WORD_OR_TWO
        if chance <= odds * max(its_chance, next(each for name, each in ranked if name == _NO_LANGUAGE)):
            return likeliest
        # A language that it does not know is taken for a neighbour in the same script.
        found = self._codes[best]
        return next((code for code in expected if code[:3] not in self._known and code[4:] == found[4:]), found)

    def chances(self, text: str) -> tuple[dict[str, float], float]:
        """That the text is in each language that it knows, and that it is in no language."""
        ranked = dict(self._identifier.rank(text[:_CHARACTERS_READ]))
        return {code: ranked[name] for name, code in self._codes.items()}, ranked[_NO_LANGUAGE]

    def chance_of(self, text: str, code: str) -> float:
        """That the text is in this language, and in none of the others that it knows."""
        ranked = self._identifier.rank(text[:_CHARACTERS_READ])
        return float(sum(chance for name, chance in ranked if self._codes.get(name, "")[:3] == code[:3]))


@cache
def shared_detector() -> Detector:
    """One takes most of a second to load."""
    return Detector()
