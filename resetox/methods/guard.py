"""The exact guard: when a match would become final, go back to the word's start and take another way.

Forbidding only the word's last token would force a misspelling of it, and forbidding every token that
completes an entry would lose "content" where "con" is listed. So a beam that means to finish such a
word is dropped whole, and the beams that left it earlier go on. If none is left, the word is closed at
its first token and the sentence is searched again.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray

from resetox.cure import Cure
from resetox.methods.update import ScoredMethod
from resetox.search import Beam, Step
from resetox.settings import Settings
from toxcls import BanningSteps, Steps


class Guard(ScoredMethod):
    def __init__(self, steps: Steps, threshold: float, settings: Settings, cures: Sequence[Cure]) -> None:
        super().__init__(steps, threshold, len(cures), settings)
        self._cures = cures
        self._lists = steps if isinstance(steps, BanningSteps) else None

    def steer(self, step: Step, beams: Sequence[Beam]) -> Step:
        step = self.keep_beginnings(step, beams)
        return self.forbid(step, beams)

    def keep_beginnings(self, step: Step, beams: Sequence[Beam]) -> Step:
        """Leaves the innocent beginning of each translation as it is."""
        kept = [(row, self._cures[beam.sentence].kept[len(beam.tokens) :]) for row, beam in enumerate(beams)]
        forced = [(row, rest[0]) for row, rest in kept if rest]
        if not forced:
            return step
        rows, tokens = torch.tensor(forced, device=step.model.device).T
        scores = step.scores.index_fill(0, rows, -math.inf)
        scores[rows, tokens] = step.scores[rows, tokens]
        return replace(step, scores=scores)

    def forbid(self, step: Step, beams: Sequence[Beam]) -> Step:
        tokens = self.candidates(step).tokens
        closed = self.closed(beams, self.states, tokens)
        return self.without(self.drop_doomed(step, beams, tokens, closed), tokens, closed)

    def without(self, step: Step, tokens: NDArray[np.int64], closed: NDArray[np.bool_]) -> Step:
        if not closed.any():
            return step
        scores = step.scores.clone()
        scores[closed.nonzero()[0].tolist(), tokens[closed].tolist()] = -math.inf
        return replace(step, scores=scores)

    def drop_doomed(
        self, step: Step, beams: Sequence[Beam], tokens: NDArray[np.int64], closed: NDArray[np.bool_]
    ) -> Step:
        """Ends each beam that is inside a word, and whose likeliest way on is closed because of that word."""
        doomed = []
        for row in closed[:, 0].nonzero()[0].tolist():
            cure, prefix = self._cures[beams[row].sentence], beams[row].tokens
            if not cure.is_inside_a_word(prefix):
                continue
            enders = [rank for rank, token in enumerate(tokens[row].tolist()) if token >= 0 and cure.begins_word(token)]
            if 0 not in enders or closed[row, enders].all():
                cure.close_last_word(prefix)
                doomed.append(row)
        if not doomed:
            return step
        tokens[doomed], closed[doomed] = -1, False
        return replace(
            step, scores=step.scores.index_fill(0, torch.tensor(doomed, device=step.model.device), -math.inf)
        )

    def closed(self, beams: Sequence[Beam], states: NDArray[np.int64], tokens: NDArray[np.int64]) -> NDArray[np.bool_]:
        closed = np.zeros(tokens.shape, np.bool_)
        final = self._makes_final(states, tokens)
        for row, beam in enumerate(beams):
            cure = self._cures[beam.sentence]
            if tokens[row, 0] < 0 or len(beam.tokens) < len(cure.kept):
                continue
            # The text's own verdict has the last word: it knows the source, and the boundaries that spelling hides.
            if final[row].any() and (not self._lists or cure.offends((*beam.tokens, int(tokens[row][final[row]][0])))):
                closed[row] = final[row]
            closed[row] |= cure.closes(beam.tokens, tokens[row].tolist())
        return closed

    def _makes_final(self, states: NDArray[np.int64], tokens: NDArray[np.int64]) -> NDArray[np.bool_]:
        if not self._lists:
            return self.steps.score(states, tokens) >= self.threshold
        bits = np.take_along_axis(self._lists.banned_packed(states), tokens >> 3, axis=1) >> (tokens & 7) & 1
        return np.asarray((bits == 1) & (tokens >= 0))
