"""Finds the source words behind a translation's inventions, and a sound translation of all the rest."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from resetox.models.decoder import TranslationModel
from resetox.translation.cure import Cure
from resetox.translation.markup.stand_ins import ADJECTIVES, LETTERS, StrippedSentence
from resetox.translation.search import Hypothesis, search_plainly
from resetox.translation.sentence import Sentence
from resetox.translation.settings import Settings
from toxcls.compare.judge import Judge
from toxcls.documents.pieces import Edit, Piece, Role, spliced
from toxcls.text.words import Span, segmented, without_spans

_CAUSES_TRIED, _MOST_BEAMS = 2, 2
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
        return spliced(self.text, [Edit(*place, words[cause]) for cause, place in self.places.items()])


def frames_for(cures: Sequence[Cure], model: TranslationModel, judge: Judge, settings: Settings) -> dict[Cure, Frame]:
    """A word is the cause if, with a stand-in for it, the model translates the rest and invents nothing."""
    suspects = {cure: [_suspects(cure.sentence, span, judge) for span in cure.sentence.listed_spans] for cure in cures}
    choices: dict[Cure, list[Frame]] = {cure: [] for cure, own in suspects.items() if own and all(own)}
    for rank in range(_CAUSES_TRIED):
        tries = [
            (cure, StrippedSentence(cure.sentence.source, (0, len(cure.sentence.source)), causes, supply))
            for cure, frames in choices.items()
            if not frames and (causes := _causes(suspects[cure], rank))
            for supply in (ADJECTIVES, LETTERS)
        ]
        sources, beam_size = [each.text for _, each in tries], min(settings.beam_size, _MOST_BEAMS)
        searched = search_plainly(model, sources, beam_size, 2 * settings.batch_size)  # each has two tries
        for (cure, each), found in zip(tries, searched, strict=True):
            choices[cure] += _translated_around(cure, each, found, model)
    for cure, frames in choices.items():
        frames += _in_place(cure, suspects[cure])
    return {cure: _truest(cure.sentence.source, frames, judge) for cure, frames in choices.items() if frames}


def untranslated(source: str, text: str) -> set[str]:
    return {word.bare for word in segmented(source) if len(word.bare) > 2} & {word.bare for word in segmented(text)}


def _suspects(sentence: Sentence, span: Span, judge: Judge) -> list[tuple[Span, float]]:
    """The likeliest first, each with its share. A word inside a term of the user's stands for the whole term."""
    shares = sentence.trace.suspicion(span)
    terms = [(term.start, term.end) for term in judge.glossary.terms_in(sentence.source) if term.is_own]
    return [
        (next((term for term in terms if term[0] <= word[0] and word[1] <= term[1]), word), shares[word])
        for word in sorted(shares, key=shares.__getitem__, reverse=True)
        if shares[word] >= _CLOSE_SECOND * max(shares.values())
    ]


def _causes(suspects: Sequence[list[tuple[Span, float]]], rank: int) -> list[Piece]:
    """Each invention's suspect of that rank, or its last. Nothing if none has so many, or two overlap, as terms may."""
    spans = sorted({own[min(rank, len(own) - 1)][0] for own in suspects})
    is_new = any(rank < len(own) for own in suspects) and all(one[1] <= other[0] for one, other in pairwise(spans))
    return [Piece(Role.PLACEHOLDER, *span) for span in spans] if is_new else []


def _translated_around(
    cure: Cure, stripped: StrippedSentence, found: Sequence[Hypothesis], model: TranslationModel
) -> Iterator[Frame]:
    source, baseline = cure.sentence.source, cure.sentence.baseline
    for hypothesis in filter(cure.is_sound, found):
        text = model.text_of(hypothesis.tokens)
        if untranslated(source, text) <= untranslated(source, baseline) and not stripped.faults_in(text):
            places = {slot.piece.span: place for slot, [place] in stripped.places_in(text).items()}
            yield Frame(stripped.text, text, places, hypothesis.score)


def _in_place(cure: Cure, suspects: Sequence[list[tuple[Span, float]]]) -> Iterator[Frame]:
    """The plain translation itself, if each invention has a clear cause of its own."""
    source, plain, spans = cure.sentence.source, cure.sentence.plain, cure.sentence.listed_spans
    places = {own[0][0]: span for own, span in zip(suspects, spans, strict=True) if own[0][1] >= _CLEAR_CAUSE}
    frame = Frame(source, cure.sentence.baseline, places, plain.score)
    if len(places) == len(suspects) and not plain.hit_limit and cure.is_sound_text(frame.filled(source)):
        yield frame


def _truest(source: str, frames: Sequence[Frame], judge: Judge) -> Frame:
    """Compared without the causes, as the encoder would reward the source's word order."""
    if len(frames) == 1:
        return frames[0]
    sources = [without_spans(source, list(frame.places)) for frame in frames]
    rests = [without_spans(frame.text, list(frame.places.values())) for frame in frames]
    likeness = judge.likeness(sources, rests).tolist()
    return max(zip(frames, likeness, strict=True), key=lambda each: each[1] + _FLUENCY_WEIGHT * each[0].score)[0]
