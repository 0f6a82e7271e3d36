"""A logits processor for `generate`."""

import math
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from transformers import LogitsProcessor

from toxcls.combining import BoundMembers
from toxcls.errors import InputError
from toxcls.integrations.evasion_filter import EvasionFilter
from toxcls.scorer import Scorer
from toxcls.steps.weighting import STRENGTH, lowest_score, penalties

__all__ = ["ToxicityLogitsProcessor"]

_GRADED_TOKENS = 1000
_CAREFUL_STEPS = 2  # before the limit; some models force their end token at the last one


class ToxicityLogitsProcessor(LogitsProcessor):  # type: ignore[misc]
    """With a word list, the decoded continuation never holds a match.

    A row that is denied a word may not respell it, say something worse or loop. With no sound way on it is ended, as
    `ended` tells. Give the `max_new_tokens` that `generate` has, and the prompt's longer words may pass through a
    listed one. `penalty` only lowers the offending tokens' logits by that much, in place of all this.
    A graded scorer, such as the compiled one, scores each row's likeliest 1,000 tokens: it lowers their logits by
    `strength` times what they add to the score, and bans the toxic ones. Any other scorer scores each row's `top_m`
    tokens. With either, a ban leaves only the tokens that were scored.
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
        strength: float = STRENGTH,
    ) -> None:
        if not 0 <= strength <= 1000:
            raise InputError(f"strength must be from 0 to 1000, not {strength}")
        if any(value is not None and not value > 0 for value in (max_new_tokens, penalty, top_m)):
            raise InputError("max_new_tokens, penalty and top_m must be above 0")
        self._scorer, self._tokenizer, self._top_m, self._strength = scorer, tokenizer, top_m, strength
        self._end_ids = None if eos_token_ids is None else np.atleast_1d(np.asarray(eos_token_ids)).tolist()
        self._penalty = math.inf if penalty is None else penalty
        self._members = BoundMembers(scorer, tokenizer)  # an unreadable tokenizer is refused here
        has_open_matches = any(each.abilities.holds_matches_open for each in self._members.exact_scorers)
        self._free_steps = 0 if max_new_tokens is None or has_open_matches else max_new_tokens - _CAREFUL_STEPS
        self.reset()

    def reset(self) -> None:
        """The next call begins a new text, even if its prompt is the last one's output."""
        self._rows: dict[bytes, int] = {}
        self._states = np.zeros((0, 2, 0), np.int64)
        self._written = self._prompt_length = 0
        self._filter: EvasionFilter | None = None
        self._ended: set[bytes] = set()

    def ended(self, sequences: Tensor) -> list[bool]:
        """For each row of the last `generate`'s output, whether it was ended because it had no sound way on."""
        beginnings = tuple(self._ended)
        return [row.tobytes().startswith(beginnings) for row in np.asarray(torch.as_tensor(sequences).cpu(), np.int64)]

    def unread(self, sequences: Tensor) -> list[bool]:
        """For each such row, whether its continuation is unread."""
        texts = self._tokenizer.batch_decode(
            [row[self._prompt_length :] for row in sequences], skip_special_tokens=True
        )
        return [result.unread for result in self._scorer.analyze(texts)]

    def __call__(self, input_ids: Tensor, scores: Tensor) -> Tensor:
        ids, plain = input_ids.numpy(force=True).astype(np.int64, copy=False), scores
        states = self._follow(ids, scores.shape[1])
        scores = plain.clone(memory_format=torch.contiguous_format)
        for scorer, (steps, own) in zip(self._members.exact_scorers, self._members.exact(states), strict=True):
            self._lower(scorer, steps, own, scores)
        if self._members.has_graded:
            graded = partial(self._members.graded, states[::2])
            self._score_top_tokens(graded, scores, max(self._top_m, _GRADED_TOKENS), self._strength)
        if others := self._members.others(states):
            self._score_top_tokens(
                lambda asked: np.max([steps.score(own[::2], asked) for steps, own in others], axis=0),
                scores,
                self._top_m,
                0,
            )
        if self._filter:
            self._ended.update(ids[at].tobytes() for at in self._filter.narrow(scores, plain))
        return scores

    def _score_top_tokens(
        self,
        toxicity_of: Callable[[NDArray[np.int64]], NDArray[np.float32]],
        scores: Tensor,
        count: int,
        strength: float,
    ) -> None:
        best, tokens = scores.topk(min(count, scores.shape[1]), sorted=False)
        asked = tokens.masked_fill(best == -math.inf, -1).numpy(force=True)
        found = toxicity_of(asked)
        least = lowest_score(found, asked)  # stays, even if all are toxic
        toxic = (found >= self._scorer.threshold) & (found > least)
        lowered = np.where(toxic, self._penalty, penalties(found, least, strength))
        if self._penalty == math.inf:
            scores.fill_(-math.inf)  # the tail was not scored, so it must not be drawn
        scores.scatter_(1, tokens, best - torch.as_tensor(lowered).to(best))

    def _follow(self, ids: NDArray[np.int64], size: int) -> NDArray[np.int64]:
        """Two states for each row: after its prompt, and of the continuation alone, which is how it is decoded.

        `generate` does not say how it reordered the beams, so each row finds its parent by its tokens.
        """
        keys, last = [row.tobytes() for row in ids], ids.itemsize
        parents = [self._rows.get(key[:-last], -1) for key in keys]
        if -1 in parents:
            self._members = BoundMembers(self._scorer, self._tokenizer, vocab_size=size, eos_token_ids=self._end_ids)
            self._ended, self._prompt_length = set(), ids.shape[1]
            if self._penalty == math.inf:
                lists = self._members.exact_scorers
                self._filter = EvasionFilter(self._scorer, lists, self._tokenizer, self._end_ids, ids)
            prompts = [prompt for row in ids for prompt in (row, row[:0])]
            states, self._written = self._members.start(len(prompts), prompts), 0
        else:
            before = self._states.take(parents, 0).reshape(2 * len(ids), -1)
            states = self._members.advance(before, ids[:, -1].repeat(2))
            self._written += 1
            if self._filter:
                self._filter.advance(parents, ids[:, -1].tolist())
        self._rows, self._states = dict(zip(keys, range(len(keys)), strict=True)), states.reshape(len(ids), 2, -1)
        return states

    def _lower(self, scorer: Scorer, steps: Any, states: NDArray[np.int64], scores: Tensor) -> None:
        as_last, lowers_logits = self._written >= self._free_steps, scorer.abilities.lowers_logits
        if self._filter and not as_last:
            packed = steps.lowered(states, True) if lowers_logits else steps.banned_packed(states, as_last=True)
            self._filter.ban_word_ends(packed[::2] | packed[1::2], scores)
        if lowers_logits and scores.is_cpu and scores.dtype == torch.float32 and not scores.requires_grad:
            steps.lower(states.reshape(-1, 2), scores.numpy(), as_last, self._penalty)
            return
        packed = steps.lowered(states, as_last) if lowers_logits else steps.banned_packed(states, as_last=as_last)
        bits = torch.from_numpy(packed[::2] | packed[1::2]).to(scores.device)[:, :, None]
        banned = (bits >> torch.arange(8, dtype=torch.uint8, device=scores.device) & 1).flatten(1).bool()
        scores.copy_(torch.where(banned[:, : scores.shape[1]], scores - self._penalty, scores))
