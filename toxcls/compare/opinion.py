"""A second opinion, which needs no list: the compiled classifier reads every row, and LaBSE the few that it doubts."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from functools import cache
from itertools import chain, islice
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from toxcls.compare.weights import Traits, Weights
from toxcls.compiled.scorer import CompiledScorer, load_compiled
from toxcls.scorer import Result
from toxcls.text.sentences import sentence_spans
from toxcls.text.words import Span, word_count

if TYPE_CHECKING:
    from toxcls.neural.sentence_encoder import SentenceEncoder

# From this chance up, by the classifier alone, LaBSE reads a sentence. Its cost goes by the word, and so does the bar.
_GATE_FOR_A_WORD, _LOWEST_GATE, _HIGHEST_GATE = 0.0015, 0.012, 0.06
_NEIGHBOURS = 2  # source sentences on each side of the expected one, in a text that was cut otherwise


class Part(NamedTuple):
    """A sentence of a translation, as the classifier read it."""

    span: Span
    text: str  # without the phrases that the user allows
    sources: list[str]  # what it may translate, the likeliest first
    theirs: Result  # of that
    ours: Result

    @property
    def scores(self) -> list[float]:
        """The gate's features."""
        return [math.log(score + 0.003) for each in (self.ours, self.theirs) for score in each.labels.values()]

    def needs_reading(self, chance: float) -> bool:
        bar = min(max(_GATE_FOR_A_WORD * word_count(self.text), _LOWEST_GATE), _HIGHEST_GATE)
        return self.ours.toxic or chance >= bar


@cache
def classifier() -> CompiledScorer:
    return load_compiled()


def read(sources: Sequence[str], targets: Sequence[str], languages: tuple[str, str]) -> list[list[Part]]:
    """Sentence by sentence, as a long text hides one that is abusive."""
    spans = [sentence_spans(target, languages[1]) for target in targets]
    texts = [target[slice(*span)] for target, own in zip(targets, spans, strict=True) for span in own]
    origins = [each for row in zip(sources, targets, spans, strict=True) for each in _origins(*row, languages[0])]
    ours = classifier().analyze(texts)
    is_read = languages[0] in classifier().languages  # or else its scores would rise for no reason
    theirs = classifier().analyze([each[0] for each in origins]) if is_read else ours
    parts = map(Part, chain.from_iterable(spans), texts, origins, theirs, ours)
    return [list(islice(parts, len(own))) for own in spans]


def _origins(source: str, target: str, spans: Sequence[Span], language: str) -> list[list[str]]:
    """For each sentence of the target, the source's sentences and pairs of sentences that lie about where it does."""
    theirs, found = sentence_spans(source, language) or [(0, 0)], []
    starts = [start for start, _ in theirs]
    for at, span in enumerate(spans):
        if len(theirs) != len(spans):
            at = max(bisect_right(starts, sum(span) / 2 / len(target) * len(source)) - 1, 0)
        near = range(max(at - _NEIGHBOURS, 0), min(at + _NEIGHBOURS + 1, len(theirs)))
        runs = [(at, at), *((first, last) for first in near for last in (first, first + 1) if last in near)]
        found.append([source[starts[first] : theirs[last][1]] for first, last in dict.fromkeys(runs)])
    return found


def origin_of(meaning: "SentenceEncoder", part: Part) -> str:
    if len(part.sources) == 1:
        return part.sources[0]
    return part.sources[int(meaning.similarities(part.sources, [part.text] * len(part.sources)).argmax())]


class Shift(NamedTuple):
    """How a translated sentence differs from its source: the fitted model's features, beside traits and scores."""

    similarity: float
    unmatched_source: float  # the least cosine that a token has with its best on the other side
    unmatched_target: float
    toxic_rise: float
    hostile_rise: float
    negation_lost: float
    negation_gained: float
    speaker_lost: float
    listener_gained: float


def features(meaning: "SentenceEncoder", weights: Weights, source: str, part: Part) -> list[float]:
    before, after = meaning.encode([source, part.text])
    theirs, ours = weights.traits(before), weights.traits(after)
    had, has = (Traits(*1 / (1 + np.exp(-np.array(each)))) for each in (theirs, ours))
    cosines = before.states @ after.states.T
    shift = Shift(
        similarity=float(before.vector @ after.vector),
        unmatched_source=cosines.max(axis=1, initial=0).min(initial=1),
        unmatched_target=cosines.max(axis=0, initial=0).min(initial=1),
        toxic_rise=ours.toxic - theirs.toxic,
        hostile_rise=ours.hostile - theirs.hostile,
        negation_lost=had.negated * (1 - has.negated),
        negation_gained=has.negated * (1 - had.negated),
        speaker_lost=had.of_speaker * (1 - has.of_speaker),
        listener_gained=has.of_listener * (1 - had.of_listener),
    )
    return [
        *map(float, shift),
        theirs.toxic,
        theirs.hostile,
        ours.toxic,
        ours.hostile,
        *part.scores,
        part.ours.score - part.theirs.score,
    ]
