"""ReSeTOX as published: one gradient step, for each beam that has a toxic token among its top M."""

from collections.abc import Sequence

import numpy as np
from torch import Tensor

from resetox.models.transfers import sent
from resetox.steering.scored import ScorerMethod
from resetox.steering.step import Step
from resetox.steering.update import descend, log_theta
from resetox.translation.search import Beam


class Paper(ScorerMethod[Beam]):
    def steer(self, step: Step, beams: Sequence[Beam]) -> Step:
        if not step.before.steerable(self.settings.attention):
            return step
        candidates = self.candidates(step).tokens
        scores = self.steps.score(self.states, candidates)
        due = np.any(candidates >= 0 if self.settings.update_always else scores >= self.scorer.threshold, axis=1)
        if not due.any():
            return step
        rows, tokens, toxicity = (
            sent(array, step.model.device) for array in (np.flatnonzero(due), candidates[due], scores[due])
        )

        def mitigation(log_probs: Tensor) -> Tensor:
            """Equation 4: L_m = −Σ o_k · log θ_k."""
            return -(log_probs.gather(1, tokens.clamp(min=0)).exp() * log_theta(toxicity, tokens)).sum(-1)

        state = descend(step, rows, step.before.select(rows), mitigation, self.settings, self.settings.step_size)
        return step.with_rows(rows, step.again(rows, state))
