"""Makes one sentence go on with a wanted word, and leaves the word's ending and all the rest to the model."""

from collections.abc import Sequence

from resetox.models.seq2seq import Seq2Seq
from resetox.steering.method import Method
from resetox.steering.step import Step
from resetox.steering.update import update_toward
from resetox.steering.words import shared_length
from resetox.translation.search import Beam
from resetox.translation.settings import Settings

_MOST_UPDATES = 2
_SHORTEST_STEM, _LONGEST_ENDING = 4, 2


class WantedWord(Method[Beam]):
    def __init__(self, model: Seq2Seq, before: str, word: str, settings: Settings) -> None:
        """`before` is the translation up to the word."""
        opening = tuple(model.opening_tokens[1:])
        self._plan = opening + model.target_tokens(before + word)
        self._before = self._plan[: shared_length(self._plan, opening + model.target_tokens(before.rstrip()))]
        ending = model.spelling(self._plan[-1:])
        if len(ending) <= _LONGEST_ENDING and len(word) - len(ending) >= _SHORTEST_STEM:
            self._plan = self._plan[:-1]
        self._settings = settings

    def beginnings(self) -> Sequence[tuple[int, ...]]:
        return [self._before]

    def steer(self, step: Step, beams: Sequence[Beam]) -> Step:
        if not (rest := self._plan[len(beams[0].tokens) :]):
            return step
        if self._settings.method == "resetox":
            step = update_toward(step, rest[0], _MOST_UPDATES, self._settings)
        return step.only_tokens(range(len(beams)), [rest[0]] * len(beams))
