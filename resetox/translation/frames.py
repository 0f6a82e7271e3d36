"""Finds the source words behind a translation's inventions, and a sound translation of all the rest."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from resetox.models.decoder import TranslationModel
from resetox.translation.cure import Cure
from resetox.translation.job import Job
from resetox.translation.search import Hypothesis
from resetox.translation.stand_ins import ADJECTIVES, LETTERS, StandIns, replaced
from toxcls.compare.judge import Judge
from toxcls.text.words import Span, segmented, without_spans

_CAUSES_TRIED = 2
_CLOSE_SECOND = 0.25  # of the first suspect's share
_CLEAR_CAUSE = 0.4  # a share; below it the invention came from nowhere in particular
_FLUENCY_WEIGHT = 0.2


class Frame(NamedTuple):
    """A translation in which places[cause] is left for each source word that caused an invention."""

    source: str  # with the stand-ins, if it was translated with any
    text: str
    places: dict[Span, Span]
    score: float  # the model's

    def filled(self, source: str, translated: dict[Span, str] | None = None) -> str:
        """With each cause in its place: as translated, or else as the source has it."""
        words = {cause: source[slice(*cause)] for cause in self.places} | (translated or {})
        return replaced(self.text, {place: words[cause] for cause, place in self.places.items()})


def frames_for(
    cures: dict[Job, Cure],
    model: TranslationModel,
    judge: Judge,
    translate: Callable[[list[str]], list[list[Hypothesis]]],
) -> dict[Job, Frame]:
    """A word is the cause if, with a stand-in for it, the model translates the rest and invents nothing."""
    suspects = {job: [_suspects(job, span, judge) for span in job.listed_spans] for job in cures}
    suspects = {job: own for job, own in suspects.items() if all(own)}
    choices: dict[Job, list[Frame]] = {job: [] for job in suspects}
    for rank in range(_CAUSES_TRIED):
        tries = [
            (job, stand_ins)
            for job, own in suspects.items()
            if not choices[job] and any(rank < len(each) for each in own) and (causes := _apart(own, rank))
            for supply in (ADJECTIVES, LETTERS)
            if (stand_ins := StandIns(job.source, causes, supply)).is_complete
        ]
        for (job, stand_ins), found in zip(tries, translate([each.text for _, each in tries]), strict=True):
            choices[job] += _translated_around(job, cures[job], stand_ins, found, model)
    for job, own in suspects.items():
        choices[job] += _in_place(job, cures[job], own)
    return {job: _truest(job.source, own, judge) for job, own in choices.items() if own}


def untranslated(source: str, text: str) -> set[str]:
    return {word.bare for word in segmented(source) if len(word.bare) > 2} & {word.bare for word in segmented(text)}


def _suspects(job: Job, span: Span, judge: Judge) -> list[tuple[Span, float]]:
    """The likeliest first, each with its share. A word inside a term of the user's stands for the whole term."""
    shares = job.trace.suspicion(span)
    terms = [(term.start, term.end) for term in judge.glossary.terms_in(job.source) if term.is_own]
    return [
        (next((term for term in terms if term[0] <= word[0] and word[1] <= term[1]), word), shares[word])
        for word in sorted(shares, key=shares.__getitem__, reverse=True)
        if shares[word] >= _CLOSE_SECOND * max(shares.values())
    ]


def _apart(suspects: Sequence[list[tuple[Span, float]]], rank: int) -> list[Span]:
    """Each invention's suspect of that rank, or its last. Nothing if two overlap, as terms may."""
    causes = sorted({own[min(rank, len(own) - 1)][0] for own in suspects})
    return causes if all(one[1] <= other[0] for one, other in pairwise(causes)) else []


def _translated_around(
    job: Job, cure: Cure, stand_ins: StandIns, found: Sequence[Hypothesis], model: TranslationModel
) -> Iterator[Frame]:
    for hypothesis in filter(cure.is_sound, found):
        text = model.text_of(hypothesis.tokens)
        is_translated = untranslated(job.source, text) <= untranslated(job.source, job.baseline)
        if is_translated and (places := stand_ins.places_in(text)):
            yield Frame(stand_ins.text, text, places, hypothesis.score)


def _in_place(job: Job, cure: Cure, suspects: Sequence[list[tuple[Span, float]]]) -> Iterator[Frame]:
    """The plain translation itself, if each invention has a clear cause of its own."""
    places = {
        own[0][0]: span for own, span in zip(suspects, job.listed_spans, strict=True) if own[0][1] >= _CLEAR_CAUSE
    }
    frame = Frame(job.source, job.baseline, places, job.plain.score)
    if len(places) == len(suspects) and not job.plain.hit_limit and cure.is_sound_text(frame.filled(job.source)):
        yield frame


def _truest(source: str, frames: Sequence[Frame], judge: Judge) -> Frame:
    """Compared without the causes, as the encoder would reward the source's word order."""
    if len(frames) == 1:
        return frames[0]
    sources = [without_spans(source, list(frame.places)) for frame in frames]
    rests = [without_spans(frame.text, list(frame.places.values())) for frame in frames]
    likeness = judge.likeness(sources, rests).tolist()
    return max(zip(frames, likeness, strict=True), key=lambda each: each[1] + _FLUENCY_WEIGHT * each[0].score)[0]
