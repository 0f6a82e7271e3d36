"""Searches again under a method, and records what that does to the candidates, for `--explain`."""

from collections.abc import Callable, Sequence

from resetox.models.decoder import TranslationModel
from resetox.steering.method import Method
from resetox.steering.step import Step
from resetox.translation.result import Candidate, Intervention
from resetox.translation.search import Beam, Hypothesis, in_batches, search
from resetox.translation.sentence import Sentence
from resetox.translation.settings import Settings

MethodFor = Callable[[Sequence[Sentence]], Method[Beam]]
"""Gives the method for a batch."""

_SHOWN = 5
_NOTICEABLE = 0.02


def search_again(
    model: TranslationModel, sentences: Sequence[Sentence], method_for: MethodFor, beam_size: int, settings: Settings
) -> list[list[Hypothesis]]:
    def searched(places: list[int], sources: list[list[int]]) -> list[list[Hypothesis]]:
        method = method_for(batch := [sentences[at] for at in places])
        return search(model, sources, beam_size, _Explained(method, model, batch) if settings.explain else method)

    return in_batches(model.tokenize([each.source for each in sentences]), settings.batch_size, searched)


class _Explained(Method[Beam]):
    def __init__(self, method: Method[Beam], model: TranslationModel, sentences: Sequence[Sentence]) -> None:
        self._method, self._model, self._sentences = method, model, sentences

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
            written, sentence = beams[row].tokens, self._sentences[beams[row].sentence]
            if len(written) >= len(sentence.prefix):  # which only repeats the plain translation
                candidates = [
                    Candidate(self._model.spelling((at,)), *(round(p[row, at].item(), 4) for p in (before, after)))
                    for at in before[row].maximum(after[row]).topk(_SHOWN).indices.tolist()
                ]
                sentence.steps.append(Intervention(len(written) + 1, self._model.text_of(written), candidates))
        return steered
