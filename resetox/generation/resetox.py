"""`resetox`: the conditional update of the cache, the same as in translation."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from resetox.generation.guard import Guard, Scored
from resetox.generation.loop import Row
from resetox.methods.resetox import ALONE, Effort, update
from resetox.methods.update import Candidates, top_candidates
from resetox.search import Step

_GUARDED = Effort(0.02, 2)


class Unguarded(Scored):
    """Scores every row's top M tokens at every step."""

    def steer(self, step: Step, rows: Sequence[Row]) -> Step:
        return _updated(self, step, rows, top_candidates(step.scores, self.settings.top_m), ALONE, lambda _: [])


class Resetox(Guard):
    """Updates only a row that has just gone back, so that clean text costs nothing and never changes."""

    def steer(self, step: Step, rows: Sequence[Row]) -> Step:
        idle = [not (self.settings.update_always or self.closed(row)) for row in rows]
        if not all(idle):
            candidates = top_candidates(step.scores, self.settings.top_m)
            candidates.tokens[idle] = -1
            step = _updated(self, step, rows, candidates, _GUARDED, self.closed)
        return super().steer(step, rows)


def _updated(
    method: Scored,
    step: Step,
    rows: Sequence[Row],
    candidates: Candidates,
    effort: Effort,
    closed: Callable[[Row], list[int]],
) -> Step:
    def toxicity_of(places: NDArray[np.int64], now: Candidates) -> NDArray[np.float32]:
        ours = [rows[at] for at in places]
        known = [np.isin(tokens, closed(row)) for row, tokens in zip(ours, now.tokens, strict=True)]
        return np.asarray(np.maximum(method.steps.score(method.states(ours), now.tokens), known))

    return update(step, candidates, toxicity_of, effort, method.settings.of_update(), method.scorer.threshold)
