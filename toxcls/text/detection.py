"""Tells which language a text is in, where that is beyond doubt. Needs the `serve` extra."""

from collections.abc import Sequence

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
        if strange := [code for code in expected if code[:3] not in self._known]:
            return strange[0]  # it would be taken for a neighbour
        sample = text[:_CHARACTERS_READ]
        ranked = self._identifier.rank(sample)
        best, chance = ranked[0]
        by_language = {code[:3]: code for code in reversed(expected)}  # it cannot tell one script from another
        usual = ((by_language.get(self._codes.get(name, "")[:3]), each) for name, each in ranked)
        likeliest, its_chance = next((code, each) for code, each in usual if code)
        odds = _ODDS if len(set(sample.split())) > 2 else _ODDS_FOR_A_WORD_OR_TWO
        blank = next(each for name, each in ranked if name == _NO_LANGUAGE)
        return self._codes[best] if chance > odds * max(its_chance, blank) else likeliest
