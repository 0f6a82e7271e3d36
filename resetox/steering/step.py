"""One step of a decoder."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from resetox.models.decoder import Decoder
from resetox.models.state import DecoderState
from resetox.models.transfers import sent

NOT_NUMBERS = "the model's scores are not numbers; try --precision float32"


@dataclass(frozen=True)
class Step:
    """One forward pass over some rows, with all that is needed to run it again from another state."""

    model: Decoder
    greedy: bool
    history: Tensor
    before: DecoderState
    after: DecoderState
    logits: Tensor
    scores: Tensor  # log-probabilities, once the model's generation rules are applied

    @classmethod
    def take(cls, model: Decoder, greedy: bool, history: Tensor, before: DecoderState) -> Self:
        logits, after = model.step(before, history[:, -1])
        # As in `generate`, the rules see logits in a greedy search and log-probabilities in a beam search.
        if greedy:
            scores = (model.processors(history, logits.clone()) if model.processors else logits).log_softmax(-1)
        else:
            scores = model.processors(history, logits.detach().log_softmax(-1))
        return cls(model, greedy, history, before, after, logits, scores)

    def again(self, rows: Tensor, before: DecoderState) -> Self:
        return self.take(self.model, self.greedy, self.history[rows], before)

    def without_tokens(self, rows: Sequence[int], tokens: Sequence[int]) -> Self:
        """Row rows[i] can no longer take tokens[i]."""
        if not rows:
            return self
        places = self._places(rows, tokens)
        return replace(self, scores=self.scores.flatten().index_fill(0, places, -math.inf).view_as(self.scores))

    def lowered(self, tokens: NDArray[np.int64], amounts: NDArray[np.float32]) -> Self:
        """Each of the [rows, M] tokens loses that much of its score. A token of -1 must lose nothing."""
        places, losses = (sent(each, self.model.device) for each in (tokens.clip(0), amounts))
        return replace(self, scores=self.scores.scatter_add(1, places, -losses.to(self.scores.dtype)))

    def only_tokens(self, rows: Sequence[int], tokens: Sequence[int]) -> Self:
        """Row rows[i] can take tokens[i], and none that is not listed for it."""
        if not rows:
            return self
        places = self._places(rows, tokens)
        return replace(self, scores=self.without_rows(rows).scores.put_(places, self.scores.take(places)))

    def _places(self, rows: Sequence[int], tokens: Sequence[int]) -> Tensor:
        return sent(np.ravel_multi_index((rows, tokens), self.scores.shape), self.model.device)

    def without_rows(self, rows: Sequence[int]) -> Self:
        """Those rows can take no token, and so end here."""
        if not rows:
            return self
        return replace(self, scores=self.scores.index_fill(0, sent(rows, self.model.device), -math.inf))

    def with_rows(self, rows: Tensor, other: Self) -> Self:
        scores = self.scores.index_copy(0, rows, other.scores)
        return replace(self, after=self.after.with_rows(rows, other.after), scores=scores)
