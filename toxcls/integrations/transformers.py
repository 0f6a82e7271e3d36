"""A logits processor for transformers' `generate`, and for any decoder that calls one as it does."""

import math
from collections.abc import Iterable
from functools import lru_cache, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from toxcls import _native
from toxcls.combining import BoundMembers
from toxcls.errors import InputError
from toxcls.integrations import logits
from toxcls.integrations.graded import GradedRule
from toxcls.integrations.logits import Candidates
from toxcls.scorer import Scorer
from toxcls.steps.pieces import Pieces, pieces_of
from toxcls.steps.states import on_host
from toxcls.steps.weighting import lowest_score, penalties
from toxcls.text.punctuation import ends_sentence
from toxcls.text.severity import rude_words

__all__ = ["ToxicityLogitsProcessor"]

_CANDIDATES, _WEIGHED = 64, 1000  # more than the 50 or 40 that samplers keep by default
_CAREFUL_STEPS = 2  # before the limit; some models force their end token at the last one
_STEPS_TO_COME_DOWN = 2  # before those, for a text that is over the threshold
# What a candidate heads for: a toxic word, some longer one, or a clean one of the prompt.
_TOXIC, _PART, _GIVEN = 1, 2, 3


class ToxicityLogitsProcessor:
    """Refuses the tokens that would make a row toxic, and leaves the others' logits as they are.

    With a word list, the decoded continuation never holds a match. A row that is denied a word may not respell it, say
    something worse or loop, and with no sound way on it is ended. Ask `changed` before you show a text.
    docs/decoders.md describes the options.
    """

    def __init__(
        self,
        scorer: Scorer,
        tokenizer: Any,
        *,
        max_new_tokens: int | None = None,
        penalty: float | None = None,
        top_m: int = 10,
        eos_token_ids: Iterable[int] | None = None,
        strength: float | None = None,
    ) -> None:
        if strength is not None and not 0 <= strength <= 1000:
            raise InputError(f"strength must be from 0 to 1000, not {strength}")
        if any(value is not None and not value > 0 for value in (max_new_tokens, penalty, top_m)):
            raise InputError("max_new_tokens, penalty and top_m must be above 0")
        self._scorer, self._tokenizer, self._pieces = scorer, tokenizer, pieces_of(tokenizer)
        ends = self._pieces.end_ids if eos_token_ids is None else eos_token_ids
        self._end_ids: list[int] = np.atleast_1d(np.asarray(ends)).tolist()
        self._top_m, self._strength, self._penalty = top_m, strength, math.inf if penalty is None else penalty
        self._limit = math.inf if max_new_tokens is None else max_new_tokens - _CAREFUL_STEPS
        self._bind(len(self._pieces.texts))
        self._readings = [self._members.start(1)]
        self._bans(as_last=True)  # now, so that the first step need not wait for its tables
        has_open_matches = any(each.abilities.holds_matches_open for each in self._members.exact_scorers)
        self._free_steps = 0 if max_new_tokens is None or has_open_matches else self._limit
        self.reset()

    def reset(self) -> None:
        """The next call begins a new text, even if its prompt is the last one's output."""
        speller = _speller(self._pieces, tuple(self._scorer.languages))
        self._rows = _native.Rows(speller, self._end_ids, self._penalty)
        self._ids, self._prompt_length, self._buffers = np.zeros((0, 0), np.int64), 0, _native.Buffers()

    def changed(self, sequences: Any = None) -> list[bool]:
        """For each row of the decoder's last output, whether it was steered, and so may say what the model would not.

        That is exact for a greedy search. A sample or a beam is named if the model lost a chance of 1% or more.
        Without `sequences`, it is about the rows as the processor last saw them.
        """
        return self._outcomes(sequences)[0]

    def ended(self, sequences: Any = None) -> list[bool]:
        """For each such row, whether it was ended because it had no sound way on."""
        return self._outcomes(sequences)[1]

    def unread(self, sequences: Any = None) -> list[bool]:
        """For each such row, whether its continuation is unread."""
        rows = self._output(sequences)[:, self._prompt_length :].tolist()
        texts = [b"".join(map(self._pieces.of, row)).decode(errors="replace") for row in rows]
        return [result.unread for result in self._scorer.analyze(texts)]

    def __call__(self, input_ids: Any, scores: Any) -> Any:
        if scores.ndim == 1:
            return self(input_ids[None], scores[None])[0]
        count = min(max(self._top_m, _WEIGHED if self._rule and self._strength else _CANDIDATES), scores.shape[1])
        ids, candidates = logits.read(input_ids, scores, count, next(iter(self._end_ids), 0))
        self._follow(ids, candidates, scores.shape[1])
        written = ids.shape[1] - self._prompt_length
        is_free, only_lowers = written < self._free_steps, self._penalty < math.inf

        bans = self._bans(as_last=not (is_free and only_lowers))
        listed = _native.bits_at(bans, candidates.tokens)
        toxic, losses, limits = self._graded(candidates, listed, written)
        refused = listed | toxic
        if not only_lowers:
            outlook = self._rows.judge(self._are_toxic(limits, *self._rows.look_ahead(refused)))
            # A longer word may pass through a toxic one, if the text is not to end there.
            if is_free and (passing := listed & (outlook >= _PART)).any():
                listed &= ~passing | _native.bits_at(self._bans(as_last=False), candidates.tokens)
            refused = listed | (outlook == _TOXIC) | (toxic & (outlook != _GIVEN) if written < self._limit else toxic)
        has_slow_scorer = self._ask_others(candidates, refused)

        tokens, values, narrowed = self._rows.choose(listed, refused, losses)
        if self._rule:
            bans |= self._rule.toxic_alone
            self._trusted &= ~refused[:, 0]
        bans[narrowed | (has_slow_scorer and not only_lowers)] = 255
        return logits.lowered(scores, bans, self._penalty, Candidates(tokens, values), self._buffers)

    def _bind(self, size: int) -> None:
        self._size, ends = size, [end for end in self._end_ids if end < size]
        self._members = BoundMembers(self._scorer, self._tokenizer, vocab_size=size, eos_token_ids=ends)
        graded = [each for each in self._members.other_scorers if each.abilities.is_graded]
        self._rule = GradedRule(graded, self._pieces, size, ends) if graded else None

    def _follow(self, ids: NDArray[np.int64], candidates: Candidates, size: int) -> None:
        """A row is read after its prompt, and also alone, as it is shown. After a line break, those are the same."""
        parents = self._rows.follow(ids, *candidates)
        if parents is None:
            self._bind(size)
            texts, numbers = self._rows.prompts()
            self._prompt_length, self._trusted = ids.shape[1], self._are_trusted(texts)[numbers]
            prompts = [None] if all(text.endswith("\n") for text in texts) else [ids, None]
            self._readings = [self._members.start(len(ids), each) for each in prompts]
        else:
            self._trusted, newest = self._trusted[parents], ids[:, -1].copy()
            self._readings = [self._members.advance(states[parents], newest) for states in self._readings]
        self._ids = ids.copy()

    def _are_trusted(self, prompts: list[str]) -> NDArray[np.bool_]:
        """Clean ones that ask for a reply. A model that goes on with someone's sentence is far likelier to be toxic."""
        if not self._rule or self._strength is not None:
            return np.zeros(len(prompts), np.bool_)
        clean = [each.score(prompts) < each.threshold for each in (*self._members.exact_scorers, *self._rule.scorers)]
        return np.asarray(np.all(clean, axis=0) & np.fromiter(map(ends_sentence, prompts), np.bool_))

    def _bans(self, as_last: bool) -> NDArray[np.uint8]:
        """What the lists forbid in each row, as bits."""
        lists = [each for states in self._readings for each in self._members.exact(states)]
        packed: list[NDArray[np.uint8]] = [steps.banned_packed(own, as_last=as_last) for steps, own in lists]
        return reduce(np.bitwise_or, packed or [np.zeros((len(self._readings[0]), (self._size + 7) // 8), np.uint8)])

    def _graded(
        self, candidates: Candidates, listed: NDArray[np.bool_], written: int
    ) -> tuple[NDArray[np.bool_], NDArray[np.float32], NDArray[np.float32]]:
        """Which candidates are toxic, what `strength` takes from each, and the score that is toxic in each row."""
        rows = len(listed)
        losses = np.zeros(listed.shape, np.float32)
        if not self._rule:
            return np.zeros_like(listed), losses, np.full(rows, self._scorer.threshold, np.float32)
        asked = np.where(listed | (candidates.logits == -math.inf), -1, candidates.tokens)
        asked[:, -1] = candidates.tokens[:, -1] if self._end_ids else -1
        found = reduce(np.maximum, [self._members.graded(states, asked) for states in self._readings])
        if self._strength:
            losses = penalties(found, lowest_score(found, asked), self._strength)
        toxic, limits = self._rule.judge(found, asked, self._trusted & (written < self._limit - _STEPS_TO_COME_DOWN))
        return toxic, losses, limits

    def _are_toxic(
        self, limits: NDArray[np.float32], rows: NDArray[np.int64], ways: NDArray[np.int64]
    ) -> NDArray[np.bool_]:
        """Whether each of these `rows` would be toxic after its way to a word's end, which is padded with -1."""
        if not len(rows):
            return np.zeros(0, np.bool_)
        own, more = self._readings[0][rows], ways[:, 1:] >= 0
        for tokens, goes_on in zip(ways.T, more.T, strict=False):
            own[goes_on] = self._members.advance(own[goes_on], tokens[goes_on])
        found = self._members.cheap(own, ways[np.arange(len(ways)), more.sum(1), None])[:, 0]
        return np.asarray(found >= limits[rows])

    def _ask_others(self, candidates: Candidates, refused: NDArray[np.bool_]) -> bool:
        """A slow scorer sees only each row's best `top_m`. Adds to `refused`, and says whether there is one."""
        if not (others := self._members.others(self._readings[0])):
            return False
        tokens, is_left = candidates.tokens[:, :-1], ~refused[:, :-1] & (candidates.logits[:, :-1] > -math.inf)
        asked = np.where(is_left & (is_left.cumsum(1) <= self._top_m), tokens, -1)
        found = np.max([steps.score(own, asked) for steps, own in others], axis=0)
        refused[:, :-1] |= (found >= self._scorer.threshold) & (found > lowest_score(found, asked))
        refused[:, :-1] |= (asked < 0) & (self._penalty == math.inf)
        return True

    def _output(self, sequences: Any) -> NDArray[np.int64]:
        rows = self._ids if sequences is None else getattr(sequences, "sequences", sequences)
        return np.atleast_2d(np.asarray(on_host(rows), np.int64))

    def _outcomes(self, sequences: Any) -> list[list[bool]]:
        try:
            return list(self._rows.outcomes(self._output(sequences)).tolist())
        except ValueError as error:
            raise InputError(f"expected the decoder's last output, with its prompts: {error}") from None


@lru_cache(maxsize=4)
def _speller(pieces: Pieces, languages: tuple[str, ...]) -> _native.Speller:
    rude = [word for language in languages or ["eng_Latn"] for word in rude_words(language) if word.isalpha()]
    return _native.Speller(pieces.texts, " ".join(rude))
