"""A baseline, MinTox (Costa-jussà et al., 2023): ban the token ids of the words found, and decode once more."""

from collections.abc import Sequence

from resetox.models.decoder import TranslationModel
from resetox.steering.method import Method
from resetox.steering.step import Step
from resetox.translation.search import Beam


class MinTox(Method[Beam]):
    def __init__(self, model: TranslationModel, words: Sequence[Sequence[str]]) -> None:
        """`words` are those found in each sentence."""
        self._banned = [{ids for word in found for ids in _spellings(model, word)} for found in words]

    def steer(self, step: Step, beams: Sequence[Beam]) -> Step:
        banned = [
            (row, last)
            for row, beam in enumerate(beams)
            for *start, last in self._banned[beam.sentence]
            if not start or beam.tokens[-len(start) :] == tuple(start)
        ]
        return step.without_tokens([row for row, _ in banned], [token for _, token in banned])


def _spellings(model: TranslationModel, word: str) -> list[tuple[int, ...]]:
    """In three letter cases, after a space and straight after punctuation."""
    found = []
    for form in {word, word.lower(), word.upper(), word.capitalize()}:
        found.append(model.target_tokens(form))
        attached = model.target_tokens(f"'{form}")
        found += [attached[at:] for at in (1, 2) if model.spelling(attached[at:]) == form]
        spaced = model.target_tokens(f"a {form}")  # a byte-level vocabulary puts no space before a first word
        found += [spaced[at:] for at in (1, 2) if model.spelling(spaced[at:]) == f" {form}"]
    return list(filter(None, found))
