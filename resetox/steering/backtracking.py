"""Going back to a word's start, and finding another way on.

Forbidding only a toxic word's last token would force a misspelling of it, and forbidding every token that completes an
entry would lose "content" where "con" is listed. So a text may try the word, and is then taken back to where it began.
"""

from collections.abc import Sequence

from resetox.models.decoder import Decoder
from resetox.steering.words import token_at, unfinished_word
from toxcls.text.respellings import Respellings
from toxcls.text.words import segmented


class Backtracking:
    """What one text may no longer write: the tokens that led it to something bad, and respellings of flagged words."""

    def __init__(self, model: Decoder, respellings: Respellings) -> None:
        self._model, self.respellings = model, respellings
        self._forbidden: dict[tuple[int, ...], set[int]] = {}

    def forbid_token(self, tokens: Sequence[int], at: int) -> None:
        """After tokens[:at], tokens[at] may not come again."""
        self._forbidden.setdefault(tuple(tokens[:at]), set()).add(tokens[at])

    def forbid_word(self, tokens: Sequence[int], offset: int) -> None:
        """The same for the first token of the word at `offset` of the text."""
        self.forbid_token(tokens, token_at(self._model, tokens, offset))

    def blocks(self, prefix: Sequence[int], candidates: Sequence[int]) -> list[bool]:
        """Which candidates are forbidden after `prefix`, or would bring a flagged word back in another spelling."""
        forbidden, begun = self._forbidden.get(tuple(prefix), ()), unfinished_word(self._model, prefix)
        return [token >= 0 and (token in forbidden or self._respells(begun, token)) for token in candidates]

    def _respells(self, begun: str, token: int) -> bool:
        text = begun + (" " if token in self._model.end_ids else self._model.spelling((token,)))
        return any(
            self.respellings.includes(text[start:end]) if end < len(text) else self.respellings.is_begun_by(bare)
            for bare, start, end in segmented(text)
        )
