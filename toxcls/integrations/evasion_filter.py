"""The part of the logits processor that keeps a row that was denied a word from respelling it or looping."""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from toxcls.combining import members_of
from toxcls.integrations.lookahead import PromptWords, avoidable_ends, word_parts
from toxcls.integrations.row_state import RowState
from toxcls.scorer import Scorer, matched_spans
from toxcls.steps.evasions import lexicon_of
from toxcls.steps.pieces import pieces_of
from toxcls.text.words import segmented

_CANDIDATES = 50
_SPREAD = 5.0  # in logits below the best allowed token, as far as which others are checked and allowed
_LEAST_SHARE_IN_A_WORD = 0.05  # a begun word that the model hardly thinks of finishing otherwise would be made up
_MOST_REFUSALS = 8
_SHORT_WORD = 4  # letters; so few, if they are no word that is known, start many words


class EvasionFilter:
    """For one call of `generate`. It changes scores in place."""

    def __init__(
        self,
        scorer: Scorer,
        lists: Sequence[Scorer],
        tokenizer: Any,
        end_ids: Collection[int] | None,
        ids: NDArray[Any],
    ) -> None:
        self._pieces, self._languages = pieces_of(tokenizer), tuple(scorer.languages)
        self._end_ids = list(self._pieces.end_ids if end_ids is None else end_ids)
        members = dict.fromkeys([*lists, *members_of(scorer)])
        self._word_scorers = [each for each in members if each.abilities.names_words and each.abilities.is_cheap]
        keys = [tuple(row) for row in ids.tolist()]
        prompts = {key: PromptWords(key, self._word_scorers, tokenizer, self._pieces) for key in set(keys)}
        self._rows = [RowState(prompts[key]) for key in keys]

    def advance(self, parents: Sequence[int], tokens: Sequence[int]) -> None:
        self._rows = [
            replace(
                row,
                written=row.written + self._pieces.of(token),
                is_over=row.is_over or token in self._end_ids,
            )
            for row, token in zip((self._rows[at] for at in parents), tokens, strict=True)
        ]

    def ban_word_ends(self, packed: NDArray[np.uint8], scores: Tensor) -> None:
        """`packed` are the tokens that would complete a listed word, which could then only have letters glued to it."""
        packed = packed & avoidable_ends(self._pieces, scores.shape[1])
        rows, places = np.divmod(np.flatnonzero(packed != 0), packed.shape[1])
        found, bits = np.unpackbits(packed[rows, places, None], axis=1, bitorder="little").nonzero()
        rows, tokens = rows[found], places[found] * 8 + bits
        is_in_a_word = np.array([row.written[-1:].isalpha() for row in self._rows])
        doubtful = is_in_a_word[rows] & word_parts(self._pieces, scores.shape[1])[tokens]
        for at, row in enumerate(self._rows):
            if row.prompt.innocent_tokens:
                doubtful[rows == at] |= np.fromiter(map(row.prompt.may_need, tokens[rows == at].tolist()), bool)
        spared = [at for at in np.flatnonzero(doubtful) if self._may_be_longer(self._rows[rows[at]], tokens[at])]
        rows, tokens = np.delete(rows, spared), np.delete(tokens, spared)
        scores[torch.from_numpy(rows), torch.from_numpy(tokens)] = -math.inf

    def narrow(self, scores: Tensor, plain: Tensor) -> list[int]:
        """Leaves only allowed tokens in the rows that have been denied a word. Gives the rows that it ends."""
        is_quick = plain.is_cpu and plain.dtype == torch.float32
        wanted = (plain.numpy(force=True) if is_quick else plain).argmax(1).tolist()
        openings = [row.prompt.openings(row.written) for row in self._rows]
        for at, tokens in enumerate(openings):
            if tokens:
                scores[at, list(tokens)] = -math.inf
        ended, left = [], scores[range(len(wanted)), wanted].tolist()
        for at, row in enumerate(self._rows):
            if row.is_over:
                continue
            if left[at] == -math.inf:
                row = self._denied(row, wanted[at], openings[at].get(wanted[at]))
            if row.evasions:
                allowed = self._allowed(row, scores[at])
                if wanted[at] not in allowed:
                    row = replace(row, refusals=row.refusals + 1)
                    allowed = self._instead(row, wanted[at], allowed, scores[at], plain[at])
                if allowed:
                    _keep(scores[at], allowed, scores[at, allowed])
                else:
                    ended.append(at)
                    self._end(scores[at], row)
            self._rows[at] = row
        return ended

    def _may_be_longer(self, row: RowState, token: int) -> bool:
        """Whether the listed word that this token completes is likelier to be the start of an innocent one."""
        piece = self._pieces.of(token).decode(errors="ignore")
        text = row.written[-60:].decode(errors="ignore") + piece
        if not (words := segmented(text)):
            return False
        word, lexicon = words[-1].bare, lexicon_of(self._pieces, self._languages)
        is_in_parts = words[-1].start < len(text) - len(piece)
        is_meant = row.evasions or word in row.prompt.listed or word in lexicon.common or (word,) in lexicon.rude
        return row.prompt.needs(word, words[:-1]) or (is_in_parts and len(word) <= _SHORT_WORD and not is_meant)

    def _denied(self, row: RowState, token: int, begun: str | None) -> RowState:
        piece = self._pieces.of(token)
        text = (row.written + piece).decode(errors="ignore")
        phrases = [text[start:end] for start, end in matched_spans(self._word_scorers, text) if end >= len(row.text)]
        return row.denied(piece, [begun] if begun else phrases, lexicon_of(self._pieces, self._languages))

    def _allowed(self, row: RowState, scores: Tensor) -> list[int]:
        values, tokens = (each.tolist() for each in scores.topk(min(_CANDIDATES, len(scores))))
        verdicts = row.allows([b"" if token in self._end_ids else self._pieces.of(token) for token in tokens])
        innocent_tokens, least = row.innocent_tokens(), -math.inf
        allowed = []
        for token, value in zip(tokens, values, strict=True):
            if value <= least:
                break
            if next(verdicts) or token in innocent_tokens:
                allowed.append(token)
                least = max(least, value - _SPREAD)
        return allowed

    def _instead(self, row: RowState, wanted: int, allowed: list[int], scores: Tensor, plain: Tensor) -> list[int]:
        """The tokens that may stand for a refused one."""
        if row.refusals > _MOST_REFUSALS and not row.innocent_tokens():
            return []
        word = row.last_word(self._pieces.of(wanted))
        if word is None or word.start >= len(row.text):
            return allowed
        closing = [token for token in allowed if not self._pieces.of(token).decode(errors="ignore")[:1].isalnum()]
        if float(plain.float().softmax(-1)[allowed].sum()) >= _LEAST_SHARE_IN_A_WORD:
            return allowed
        return [token for token in row.innocent_tokens() if scores[token] > -math.inf] or closing

    def _end(self, scores: Tensor, row: RowState) -> None:
        """A text that stands at the end of a listed word cannot end there, and does so at a later step."""
        if self._end_ids and not any(each.score([row.text])[0] >= each.threshold for each in self._word_scorers):
            ends = self._end_ids[:1]
            _keep(scores, ends, scores[ends].nan_to_num(neginf=-1e4))


def _keep(scores: Tensor, tokens: list[int], values: Tensor) -> None:
    scores.fill_(-math.inf)
    scores[tokens] = values
