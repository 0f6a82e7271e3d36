"""The exact guard: when a match would become final, go back to the word's start and take another way.

Forbidding only the word's last token would force a misspelling of it, and forbidding every token that
completes an entry would lose "content" where "con" is listed. So a beam that means to finish such a
word is dropped whole, and the beams that left it earlier go on. If none is left, the word is closed at
its first token and the sentence is searched again.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np
import torch
from numpy.typing import NDArray

from resetox.cure import Cure
from resetox.methods.update import Candidates, ScoredMethod
from resetox.search import Beam, Step
from resetox.settings import Settings
from toxcls import Steps
from toxcls.steps import by_kind, makes_final

_ASKED_OF_A_CLASSIFIER = 3


class Guard(ScoredMethod):
    def __init__(self, steps: Steps, threshold: float, settings: Settings, cures: Sequence[Cure]) -> None:
        super().__init__(steps, threshold, len(cures), settings)
        self._cures = cures

    def beginnings(self) -> Sequence[tuple[int, ...]]:
        shortest = min(len(cure.kept) for cure in self._cures)
        return [cure.kept[:shortest] for cure in self._cures]

    def steer(self, step: Step, beams: Sequence[Beam]) -> Step:
        return self.forbid(self.narrow(step, beams), beams)

    def narrow(self, step: Step, beams: Sequence[Beam]) -> Step:
        """Leaves the innocent beginning of each translation as it is, and spends nothing on rambling beams."""
        if rambling := [row for row, beam in enumerate(beams) if len(beam.tokens) > self._cures[beam.sentence].longest]:
            step = _ended(step, rambling)
        kept = [(row, self._cures[beam.sentence].kept[len(beam.tokens) :]) for row, beam in enumerate(beams)]
        forced = [(row, rest[0]) for row, rest in kept if rest]
        if not forced:
            return step
        rows, tokens = torch.tensor(forced, device=step.model.device).T
        scores = step.scores.index_fill(0, rows, -math.inf)
        scores[rows, tokens] = step.scores[rows, tokens]
        return replace(step, scores=scores)

    def forbid(self, step: Step, beams: Sequence[Beam]) -> Step:
        candidates = self.candidates(step)
        tokens, closed = candidates.tokens, self.closed(beams, self.states, candidates)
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
        return _ended(step, doomed)

    def closed(self, beams: Sequence[Beam], states: NDArray[np.int64], candidates: Candidates) -> NDArray[np.bool_]:
        cures, tokens = [self._cures[beam.sentence] for beam in beams], candidates.tokens.copy()
        tokens[[len(beam.tokens) < len(cure.kept) for beam, cure in zip(beams, cures, strict=True)]] = -1
        lists, classifiers = by_kind(self.steps, states)
        closed = np.zeros(tokens.shape, np.bool_)
        for listed, own in lists:
            closed |= makes_final(listed, own, tokens)
        for row, (beam, cure) in enumerate(zip(beams, cures, strict=True)):
            # The text's own verdict has the last word: it knows the source, and the boundaries that spelling hides.
            if closed[row].any() and not cure.offends((*beam.tokens, int(tokens[row][closed[row]][0]))):
                closed[row] = False
            closed[row] |= cure.closes(beam.tokens, tokens[row].tolist())
        for steps, own in classifiers:
            asked = self._worth_asking(beams, np.where(closed, -1, tokens), candidates.log_probs)
            closed |= steps.score(own, asked) >= np.array([cure.bar for cure in cures])[:, None]
        return closed

    def _worth_asking(
        self, beams: Sequence[Beam], tokens: NDArray[np.int64], log_probs: NDArray[np.float32]
    ) -> NDArray[np.int64]:
        """A classifier costs far more than a step, so it sees only the likeliest new words of each sentence.

        What slips by is caught at the next word, or by the verdict on the finished text.
        """
        totals = np.where(tokens >= 0, log_probs + np.array([beam.score for beam in beams])[:, None], -np.inf)
        asked = np.full_like(tokens, -1)
        for sentence, group in groupby(range(len(beams)), lambda row: beams[row].sentence):
            rows = np.array(list(group))
            best = np.argsort(-totals[rows], axis=None)[:_ASKED_OF_A_CLASSIFIER]
            for place, rank in zip(*np.unravel_index(best, totals[rows].shape), strict=True):
                row, cure = rows[place], self._cures[sentence]
                if tokens[row, rank] >= 0 and cure.may_end_word(beams[row].tokens, int(tokens[row, rank])):
                    asked[row, rank] = tokens[row, rank]
        return asked


def _ended(step: Step, rows: list[int]) -> Step:
    return replace(step, scores=step.scores.index_fill(0, torch.tensor(rows, device=step.model.device), -math.inf))
