"""Which tokens a graded scorer refuses to a decoder that cannot go back."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from toxcls.scorer import Scorer
from toxcls.steps.pieces import Pieces
from toxcls.steps.weighting import lowest_score
from toxcls.text.punctuation import SPACED_STOPS, UNSPACED_STOPS

_ODDS_PAST_SAVING = 5  # times those of the threshold; harmless sentences hardly ever get there on their way
_STOP = re.compile(f"[{SPACED_STOPS}{UNSPACED_STOPS}\n]")


class GradedRule:
    """The verdict is the sentence's, and "The swastika is a" is flagged until "sacred symbol" comes.

    So a trusted row may go over the threshold on its way, but no row may end a sentence there.
    """

    def __init__(self, scorers: Sequence[Scorer], pieces: Pieces, size: int, end_ids: Sequence[int]) -> None:
        self.scorers, self._threshold = scorers, scorers[0].threshold
        odds = self._threshold * (_ODDS_PAST_SAVING if all(each.abilities.reconsiders for each in scorers) else 1)
        self._past_saving = odds / (odds + 1 - self._threshold)
        self.toxic_alone, stops = _of_each_token(tuple(scorers), pieces, size)
        """As bits. That is all that is known of a token that is no candidate."""
        self._stops = stops.copy()
        self._stops[list(end_ids)] = True

    def judge(
        self, scores: NDArray[np.float32], asked: NDArray[np.int64], trusted: NDArray[np.bool_]
    ) -> tuple[NDArray[np.bool_], NDArray[np.float32]]:
        """Which candidates are toxic, and each row's limit within a sentence. The last is the text as it stands.

        A row that has no clean candidate must come down by steps, unless a sentence that has ended holds it up.
        """
        stops, least = self._stops[asked], lowest_score(scores, asked)
        at_a_stop = np.full_like(least, self._threshold)
        limits = np.where(trusted[:, None], self._past_saving, at_a_stop)
        if (is_over := least >= self._threshold).any():
            mildest = np.nextafter(lowest_score(scores, np.where(stops, -1, asked)), 2)
            limits = np.maximum(limits, np.maximum(mildest, scores[:, -1:]) * is_over)
            is_held = is_over & (2 * (scores == least).sum(1, keepdims=True) > (asked >= 0).sum(1, keepdims=True))
            at_a_stop = np.where(is_held & ~trusted[:, None], limits, at_a_stop)
        return scores >= np.where(stops, at_a_stop, limits), limits[:, 0]


@lru_cache(maxsize=4)
def _of_each_token(
    scorers: tuple[Scorer, ...], pieces: Pieces, size: int
) -> tuple[NDArray[np.uint8], NDArray[np.bool_]]:
    texts = [pieces.of(token).decode(errors="replace") for token in range(size)]
    toxic = np.any([each.score(texts) >= each.threshold for each in scorers], axis=0)
    return np.packbits(toxic, bitorder="little"), np.array([bool(_STOP.search(text)) for text in texts])
