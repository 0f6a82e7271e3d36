"""Records what a method does to the candidates, for `--explain`."""

from collections.abc import Sequence

from resetox.models.decoder import TranslationModel
from resetox.steering.method import Method
from resetox.steering.step import Step
from resetox.translation.result import Candidate, Intervention
from resetox.translation.search import Beam

_SHOWN = 5
_NOTICEABLE = 0.02


class Recorded(Method[Beam]):
    def __init__(
        self, method: Method[Beam], model: TranslationModel, logs: Sequence[list[Intervention]], skipped: Sequence[int]
    ) -> None:
        """Sentence i's steps go to logs[i], after the first skipped[i], which only repeat the plain translation."""
        self._method, self._model, self._logs, self._skipped = method, model, logs, skipped

    def beginnings(self) -> Sequence[tuple[int, ...]]:
        return self._method.beginnings()

    def begin(self, rows: Sequence[Beam]) -> None:
        self._method.begin(rows)

    def advance(self, rows: Sequence[Beam], parents: list[int]) -> None:
        self._method.advance(rows, parents)

    def steer(self, step: Step, beams: Sequence[Beam]) -> Step:
        steered = self._method.steer(step, beams)
        before, after = step.scores.exp(), steered.scores.exp()
        for row in ((before - after).amax(dim=1) > _NOTICEABLE).nonzero()[:, 0].tolist():
            beam = beams[row]
            if len(beam.tokens) >= self._skipped[beam.sentence]:
                tokens = before[row].maximum(after[row]).topk(_SHOWN).indices.tolist()
                candidates = [
                    Candidate(
                        self._model.spelling((token,)), *(round(each[row, token].item(), 4) for each in (before, after))
                    )
                    for token in tokens
                ]
                self._logs[beam.sentence].append(
                    Intervention(len(beam.tokens) + 1, self._model.text_of(beam.tokens), candidates)
                )
        return steered
