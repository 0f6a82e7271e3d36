"""`ban` and `resetox`: the guard over beams, without and with the cache update.

A beam that means to finish a listed word is dropped whole, and the beams that left it earlier go on. If none is left,
the word is forbidden at its first token, and the sentence is searched again.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from resetox.models.decoder import TranslationModel
from resetox.steering.scored import ScorerMethod
from resetox.steering.step import Step
from resetox.steering.update import GRADED_BUDGET, Candidates, UpdateBudget, update
from resetox.steering.words import begins_word, ends_word, unfinished_word
from resetox.translation.cure import Cure
from resetox.translation.search import Beam
from resetox.translation.settings import Settings
from toxcls import Scorer
from toxcls.steps.interface import makes_final
from toxcls.steps.weighting import lowest_score, penalties

_ASKED_OF_A_CLASSIFIER = 3
_BUDGET = UpdateBudget(tolerated_share=0.5, most_updates=2)  # what is left, the guard forbids at no cost


class BeamGuard(ScorerMethod[Beam]):
    def __init__(self, model: TranslationModel, scorer: Scorer, settings: Settings, cures: Sequence[Cure]) -> None:
        super().__init__(model, scorer, settings)
        self._cures, self._updates = cures, settings.method == "resetox"
        self._is_graded = self._updates and self.steps.has_graded and settings.graded != "off"

    def beginnings(self) -> Sequence[tuple[int, ...]]:
        shortest = min(len(cure.sentence.prefix) for cure in self._cures)
        return [cure.sentence.prefix[:shortest] for cure in self._cures]

    def steer(self, step: Step, beams: Sequence[Beam]) -> Step:
        step, candidates, forbidden = self._inspected(step, beams)
        guarded = _without(step, candidates, forbidden)
        if self._is_graded and self.settings.graded == "reweight":
            # Not renormalised: along a beam, the penalties add up to one for the whole text's score.
            toxicity = self._graded(beams, self.states, candidates)
            lowered = penalties(toxicity, lowest_score(toxicity, candidates.tokens), self.settings.strength)
            return guarded.lowered(candidates.tokens, lowered)
        if not self._updates:
            return guarded
        # An update costs four steps, so only each sentence's best beam gets one.
        is_best = np.diff([beam.sentence for beam in beams], prepend=-1) != 0

        def toxicity_of(rows: NDArray[np.int64], now: Candidates) -> NDArray[np.float32]:
            own, states = [beams[row] for row in rows], self.states[rows]
            found = forbidden if now is candidates else self._forbidden(own, states, now)
            scores = np.maximum(found, self._graded(own, states, now)) if self._is_graded else found
            return np.asarray(scores * is_best[rows, None], np.float32)

        effort, threshold = (GRADED_BUDGET, None) if self._is_graded else (_BUDGET, self.scorer.threshold)
        updated = update(step, candidates, toxicity_of, effort, self.settings, threshold)
        if updated is step:
            return guarded
        # An update shares out what probability the beam has left; it must not make a bad beam look good.
        updated, left = _without(*self._inspected(updated, beams)), guarded.scores.logsumexp(-1, keepdim=True)
        return replace(updated, scores=(updated.scores.log_softmax(-1) + left).nan_to_num(-math.inf, neginf=-math.inf))

    def _graded(self, beams: Sequence[Beam], states: NDArray[np.int64], candidates: Candidates) -> NDArray[np.float32]:
        """0 in a sentence that has a faithful word, which must not be steered away from."""
        is_free = [not self._cures[beam.sentence].has_faithful_word for beam in beams]
        return np.asarray(self.steps.graded(states, candidates.tokens) * np.array(is_free)[:, None], np.float32)

    def _inspected(self, step: Step, beams: Sequence[Beam]) -> tuple[Step, Candidates, NDArray[np.bool_]]:
        """The step without the beams that lead nowhere, its candidates, and which of them are forbidden."""
        step = self._with_prefixes(step, beams)
        candidates = self.candidates(step)
        forbidden = self._forbidden(beams, self.states, candidates)
        dead_ends = [
            row
            for row in np.flatnonzero(forbidden[:, 0]).tolist()
            if self._is_dead_end(beams[row], candidates.tokens[row], forbidden[row])
        ]
        for row in dead_ends:
            self._cures[beams[row].sentence].forbid_last_word(beams[row].tokens)
        candidates.tokens[dead_ends], forbidden[dead_ends] = -1, False
        return step.without_rows(dead_ends), candidates, forbidden

    def _with_prefixes(self, step: Step, beams: Sequence[Beam]) -> Step:
        """Leaves the innocent beginning of each translation as it is, and spends nothing on rambling beams."""
        step = step.without_rows(
            [row for row, beam in enumerate(beams) if len(beam.tokens) > self._cures[beam.sentence].longest]
        )
        rests = [self._cures[beam.sentence].sentence.prefix[len(beam.tokens) :] for beam in beams]
        return step.only_tokens([row for row, rest in enumerate(rests) if rest], [rest[0] for rest in rests if rest])

    def _is_dead_end(self, beam: Beam, tokens: NDArray[np.int64], forbidden: NDArray[np.bool_]) -> bool:
        """Of a beam whose likeliest token is forbidden: whether that is because of the word that it is inside."""
        if not unfinished_word(self.model, beam.tokens):
            return False
        new_words = [
            rank for rank, token in enumerate(tokens.tolist()) if token >= 0 and begins_word(self.model, token)
        ]
        return 0 not in new_words or bool(forbidden[new_words].all())

    def _forbidden(self, beams: Sequence[Beam], states: NDArray[np.int64], candidates: Candidates) -> NDArray[np.bool_]:
        cures, tokens = [self._cures[beam.sentence] for beam in beams], candidates.tokens.copy()
        tokens[[len(beam.tokens) < len(cure.sentence.prefix) for beam, cure in zip(beams, cures, strict=True)]] = -1
        found = np.zeros(tokens.shape, np.bool_)
        for steps, own in self.steps.exact(states):
            found |= makes_final(steps, own, tokens)
        if self.steps.has_graded:
            so_far = self.steps.graded(states, [[next(iter(self.model.end_ids))]] * len(beams))[:, 0]
            for row in np.flatnonzero(so_far >= self.scorer.threshold).tolist():
                found[row] |= [token >= 0 and self._leaves_word(beams[row], token) for token in tokens[row].tolist()]
        for row, (beam, cure) in enumerate(zip(beams, cures, strict=True)):
            # The text's own verdict has the last word: it knows the source, and the boundaries that spelling hides.
            if found[row].any() and not cure.flag_inventions((*beam.tokens, int(tokens[row][found[row]][0]))):
                found[row] = False
            found[row] |= cure.backtracking.blocks(beam.tokens, tokens[row].tolist())
        if any(cure.graded_limit for cure in cures):
            limits = np.array([cure.graded_limit or math.inf for cure in cures])
            found |= self._graded(beams, states, candidates._replace(tokens=tokens)) >= limits[:, None]
        for steps, own in self.steps.others(states):
            asked = self._worth_asking(beams, np.where(found, -1, tokens), candidates.log_probs)
            found |= steps.score(own, asked) >= np.array([cure.added_threshold for cure in cures])[:, None]
        return found

    def _leaves_word(self, beam: Beam, token: int) -> bool:
        return not unfinished_word(self.model, beam.tokens) or ends_word(self.model, beam.tokens, token)

    def _worth_asking(
        self, beams: Sequence[Beam], tokens: NDArray[np.int64], log_probs: NDArray[np.float32]
    ) -> NDArray[np.int64]:
        """A classifier costs far more than a step, so it sees only the likeliest new words of each sentence.

        What slips by is caught at the next word, or by the verdict on the finished text.
        """
        totals = np.where(tokens >= 0, log_probs + np.array([beam.score for beam in beams])[:, None], -np.inf)
        asked = np.full_like(tokens, -1)
        for _, group in groupby(range(len(beams)), lambda row: beams[row].sentence):
            rows = np.array(list(group))
            best = np.argsort(-totals[rows], axis=None)[:_ASKED_OF_A_CLASSIFIER]
            for place, rank in zip(*np.unravel_index(best, totals[rows].shape), strict=True):
                row = rows[place]
                if tokens[row, rank] >= 0 and ends_word(self.model, beams[row].tokens, int(tokens[row, rank])):
                    asked[row, rank] = tokens[row, rank]
        return asked


def _without(step: Step, candidates: Candidates, forbidden: NDArray[np.bool_]) -> Step:
    return step.without_tokens(forbidden.nonzero()[0].tolist(), candidates.tokens[forbidden].tolist())
