"""Makes one sentence go on with a given word, and leaves the word's ending to the model."""

from collections.abc import Sequence

from resetox.models.decoder import TranslationModel
from resetox.steering.method import Method
from resetox.steering.step import Step
from resetox.steering.update import update_toward
from resetox.translation.search import Beam
from resetox.translation.settings import Settings
from toxcls.text.forms import is_form_of
from toxcls.text.similarity import common_prefix_length

_MOST_UPDATES = 2
_MOST_ADDED = 3  # letters that the model may try after the word
_ENDINGS_SEEN = 50  # of the likeliest tokens


class ForcedWord(Method[Beam]):
    def __init__(self, model: TranslationModel, before: str, word: str, after: str | None, settings: Settings) -> None:
        """`before` and `after` are the translation around the word. With no `after`, the model writes the rest."""
        self._model, self._word, self._settings = model, word, settings
        opening = tuple(model.opening_tokens[1:])
        self._plan = opening + model.target_tokens(before + word)
        self._before = self._plan[: common_prefix_length(self._plan, opening + model.target_tokens(before.rstrip()))]
        whole = opening + model.target_tokens(before + word + (after or ""))
        self._after = None if after is None else (*whole[common_prefix_length(whole, self._plan) :], model.end_ids[0])

    def beginnings(self) -> Sequence[tuple[int, ...]]:
        return [self._before]

    def steer(self, step: Step, beams: Sequence[Beam]) -> Step:
        if rest := self._plan[len(beams[0].tokens) :]:
            tokens = [rest[0], *(self._other_endings(step) if len(rest) == 1 else ())]
            if self._settings.method == "resetox" and len(tokens) == 1:
                step = update_toward(step, rest[0], _MOST_UPDATES, self._settings)
            return step.only_tokens([row for row in range(len(beams)) for _ in tokens], tokens * len(beams))
        if self._after is None:
            return step
        likeliest = _likeliest(step)
        allowed = [
            (row, token)
            for row, beam in enumerate(beams)
            for token in self._ways_on(beam.tokens[len(self._plan) :], self._after, likeliest[row])
        ]
        return step.only_tokens([row for row, _ in allowed], [token for _, token in allowed])

    def _other_endings(self, step: Step) -> list[int]:
        """The tokens that make a known form of the word in place of its last one."""
        begun = self._plan[len(self._before) : -1]
        return [
            token
            for token in _likeliest(step)[0]
            if token != self._plan[-1]
            and self._model.spelling((token,)).strip().isalpha()
            and is_form_of(self._model.spelling((*begun, token)), self._word, self._model.target)
        ]

    def _ways_on(self, written: tuple[int, ...], after: tuple[int, ...], likeliest: list[int]) -> list[int]:
        """More of the ending, until the text after the word has begun."""
        if after[0] in written:
            return [after[len(written) - written.index(after[0])]]
        endings = {
            token: self._model.spelling((*written, token)) for token in likeliest if self._model.spelling((token,))
        }
        return [
            after[0],
            *(token for token, text in endings.items() if text.isalpha() and len(text) <= _MOST_ADDED),
        ]


def _likeliest(step: Step) -> list[list[int]]:
    return list(step.scores.topk(min(_ENDINGS_SEEN, step.scores.shape[1])).indices.tolist())
