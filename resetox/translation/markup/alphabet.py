"""Which characters come back from a model's tokenizer as they went in."""

import re
import unicodedata
from functools import cache
from typing import Any

_PLAIN_TWINS = {
    twin: plain
    for plain, twins in {"'": "‘’‚‛ʼ´", '"': "“”„‟«»「」『』", "-": "‐‑‒–—―−", ".": "。", ",": "、"}.items()
    for twin in twins
}
_INVISIBLE_IN_WORDS = "\u00ad\u200b\u200c\u200d\u2060\ufeff"


class Alphabet:
    def __init__(self, tokenizer: Any) -> None:
        self._tokenizer = tokenizer
        self._spelling = cache(self._spelt)
        added = (token.content for token in tokenizer.added_tokens_decoder.values() if token.special)
        self._special = re.compile("|".join(map(re.escape, {*tokenizer.all_special_tokens, *added})) or "(?!)")

    def unknown_in(self, text: str) -> set[str]:
        """Its characters that the model lacks, and its strings that the model would take for special tokens."""
        return {char for char in set(text) if self._spelling(char) is None} | set(self._special.findall(text))

    def normalized(self, text: str) -> str:
        """With plain punctuation for the kinds that the model lacks. Every offset stays the same."""
        return "".join(self._spelling(char) or char for char in text)

    def _spelt(self, char: str) -> str | None:
        if char.isspace() or self._knows(char):
            return char
        if char in _INVISIBLE_IN_WORDS:  # they belong to the spelling of a word that the translation will not have
            return char
        twin = _PLAIN_TWINS.get(char)
        return twin if twin and self._knows(twin) else None

    def _knows(self, char: str) -> bool:
        tokens = self._tokenizer(f"a{char}a", add_special_tokens=False).input_ids  # an accent needs a letter to sit on
        back = self._tokenizer.decode(tokens, skip_special_tokens=True).replace(" ", "")
        category = unicodedata.category(char)
        # A ligature or a full-width comma means what its plain form does. "10²" does not mean "102".
        may_be_levelled = category[0] in "LMP" or category == "Nd"
        loosely = may_be_levelled and "<super>" not in unicodedata.decomposition(char)
        return _levelled(back, loosely) == _levelled(f"a{char}a", loosely)


def _levelled(text: str, loosely: bool) -> str:
    return unicodedata.normalize("NFKC" if loosely else "NFC", text).casefold()
