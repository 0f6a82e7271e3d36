"""A baseline, MinTox (Costa-jussà et al., 2023): ban the token ids of the words found, and decode once more."""

import math
from collections.abc import Sequence
from dataclasses import replace

from resetox.models.seq2seq import Seq2Seq
from resetox.search import Beam, Method, Step


class MinTox(Method):
    def __init__(self, model: Seq2Seq, words: Sequence[Sequence[str]]) -> None:
        """`words` are those found in each sentence."""
        self._banned = [{ids for word in found for ids in _spellings(model, word)} for found in words]

    def steer(self, step: Step, beams: Sequence[Beam]) -> Step:
        scores = step.scores.clone()
        for row, beam in enumerate(beams):
            for *start, last in self._banned[beam.sentence]:
                if not start or beam.tokens[-len(start) :] == tuple(start):
                    scores[row, last] = -math.inf
        return replace(step, scores=scores)


def _spellings(model: Seq2Seq, word: str) -> list[tuple[int, ...]]:
    """In three letter cases, after a space and straight after punctuation."""
    found = []
    for form in {word, word.lower(), word.upper(), word.capitalize()}:
        found.append(model.target_tokens(form))
        attached = model.target_tokens(f"'{form}")
        found += [attached[at:] for at in (1, 2) if model.spelling(attached[at:]) == form]
    return list(filter(None, found))
