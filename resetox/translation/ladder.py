"""Cures that keep the meaning: finds the source word behind an invention, and says it in the first way that works.

1. The glossary's word for it.
2. Another word that the model is sure of and that means it, or means a synonym of it.
3. The source word itself, carried over for a person to translate.
4. Where no word is to blame: any sound text that the guard finds, or else the source itself, for a person to check.
"""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import compress

from resetox.models.decoder import TranslationModel
from resetox.steering.method import Method
from resetox.translation.cure import Cure
from resetox.translation.explaining import Recorded
from resetox.translation.frames import Frame, frames_for, untranslated
from resetox.translation.job import Job, search_jobs
from resetox.translation.methods.guard import BeamGuard
from resetox.translation.methods.wanted import WantedWord
from resetox.translation.search import Beam, Hypothesis, search
from resetox.translation.settings import Settings
from resetox.translation.stand_ins import replaced
from resetox.translation.trace import Trace
from toxcls.compare.glossary.glossary import Term
from toxcls.compare.judge import Judge
from toxcls.text.forms import has_form_of
from toxcls.text.similarity import similarity
from toxcls.text.words import Span, segmented

_MOST_SEARCHES = 6
_NARROWEST_CURE = 5  # beams; the guard needs others to fall back on
_FINALISTS = 6  # the cures whose meaning is compared with the source's
_TERMS_TRIED, _OWN_WORDS_TRIED, _SYNONYMS_TRIED = 3, 2, 3
_STAND_IN_BEAMS = 2
_SURE_WORD, _SAME_MEANING = 0.15, 0.8  # the model's probability of a word, and its similarity to the source's
_LOOK_ALIKE = 0.6  # the share of letters in common from which the encoder takes a false friend for a true one
_UNRELATED = 0.5  # similarity to the source, below which a sentence is about something else
_UNTRANSLATED = "the sentence was left untranslated, as the model's translation means something else"
_UNCHECKED = "a word was taken out, and the meaning may have changed"


class Ladder:
    def __init__(self, model: TranslationModel, judge: Judge, settings: Settings) -> None:
        self._model, self._judge, self._settings = model, judge, settings
        self._glossary = judge.glossary

    def cure(self, jobs: Sequence[Job]) -> None:
        cures = {job: Cure(self._model, self._judge, job.source, job.plain.tokens, job.findings) for job in jobs}
        traceable = [job for job in jobs if job.listed_spans and (self._judge.checks_meaning or self._glossary)]
        translate = partial(self._translated, beam_size=min(self._settings.beam_size, _STAND_IN_BEAMS))
        frames = frames_for({job: cures[job] for job in traceable}, self._model, self._judge, translate)
        for job, frame in frames.items():
            self._by_glossary(job, cures[job], frame)
        if self._judge.checks_meaning:
            frames = {job: frame for job, frame in frames.items() if job.text is None}
            # A search is the costly part, and finds no sure word where the model had no second thought.
            hopeful = {job: cures[job] for job in frames if job.trace.runner_up(cures[job].open_part) >= _SURE_WORD}
            for job, found in self._guarded(hopeful).items():
                self._by_own_word(job, frames[job], found)
            for job, frame in frames.items():
                if job.text is None and not self._by_synonym(job, cures[job], frame):
                    self._carry_over(job, frame, {})
            for job in jobs:
                if job.text is None:  # the guard stays near the plain translation, so it cannot mend an unrelated one
                    self._leave_if_unrelated(job, self._judge.likeness([job.source], [job.baseline]).item())
        for _ in range(_MOST_SEARCHES):
            self._by_guard_alone({job: cure for job, cure in cures.items() if job.text is None})

    def _by_glossary(self, job: Job, cure: Cure, frame: Frame) -> None:
        terms = {cause: term for cause in frame.places if (term := self._term(job.source, cause))}
        if not terms:
            return
        cause, term = next(iter(terms.items()))
        if len(frame.places) > 1 or not (text := self._inflected(job, cure, frame, cause, term)):
            self._carry_over(job, frame, {cause: term.translations[0] for cause, term in terms.items()})
            job.doubts += [f"the glossary's {each.translations[0]!r} was not inflected" for each in terms.values()]
            return
        self._settle(job, text)
        if frame.source == job.source:
            job.doubts.append("the glossary's word stands where the invention did, and may not fit there")
        if not term.is_own:
            job.doubts.append(f"a dictionary gave the word for {job.source[slice(*cause)]!r}, perhaps in another sense")

    def _term(self, source: str, cause: Span) -> Term | None:
        """With the translations that are not toxic themselves, unless the user chose them."""
        for term in sorted(self._glossary.terms_in(source), key=lambda term: not term.is_own):
            if (term.start, term.end) == cause:
                toxic = self._judge.scorer.score(term.translations) >= self._judge.scorer.threshold
                if usable := term.translations if term.is_own else list(compress(term.translations, ~toxic)):
                    return term._replace(translations=usable[:_TERMS_TRIED])
        return None

    def _inflected(self, job: Job, cure: Cure, frame: Frame, cause: Span, term: Term) -> str | None:
        """The model reads the frame with the word in its place, and chooses only the ending."""
        (start, end), beams = frame.places[cause], max(self._settings.beam_size, _NARROWEST_CURE)
        for word in term.translations:
            method = WantedWord(self._model, frame.text[:start], word, frame.text[end:], self._settings)
            found = search(self._model, self._model.tokenize([frame.source]), beams, method)[0]
            by_probability = sorted(
                found, key=lambda each: -each.score * len(each.tokens) ** self._model.length_penalty
            )
            for rank, text in enumerate(self._sound(cure, by_probability)):
                if has_form_of(word, text, self._judge.languages[1]):
                    if rank:  # the model would rather have one that is not known
                        job.doubts.append(f"the glossary's {word!r} may need another ending")
                    return text
        return None

    def _by_own_word(self, job: Job, frame: Frame, found: Sequence[Hypothesis]) -> None:
        causes = [job.source[slice(*cause)] for cause in frame.places]
        for hypothesis in found[:_OWN_WORDS_TRIED]:
            if self._says_surely(job.source, hypothesis, causes, frame):
                return self._settle(job, self._model.text_of(hypothesis.tokens))
        return None

    def _by_synonym(self, job: Job, cure: Cure, frame: Frame) -> bool:
        [cause, *others] = frame.places
        synonyms = [] if others else self._glossary.synonyms(job.source[slice(*cause)])[:_SYNONYMS_TRIED]
        sources = [replaced(job.source, {cause: synonym}) for synonym in synonyms]
        for synonym, source, found in zip(
            synonyms, sources, self._translated(sources, self._settings.beam_size), strict=True
        ):
            if found and cure.is_sound(found[0]) and self._says_surely(source, found[0], [synonym], frame):
                self._settle(job, self._model.text_of(found[0].tokens))
                job.doubts.append(f"{job.source[slice(*cause)]!r} was translated as its synonym {synonym!r}")
                return True
        return False

    def _says_surely(self, source: str, hypothesis: Hypothesis, words: list[str], frame: Frame) -> bool:
        """Whether the model is sure of each word that the frame lacks, and one of them means each of `words`."""
        text, old = self._model.text_of(hypothesis.tokens), {word.bare for word in segmented(f"{frame.text} {source}")}
        new = [(start, end) for bare, start, end in segmented(text) if bare not in old and not _is_particle(bare)]
        if not new or not untranslated(source, text) <= untranslated(source, frame.text):
            return False
        if not all(self._is_meant(word.lower(), [text[start:end].lower() for start, end in new]) for word in words):
            return False
        trace = Trace(self._model, source, hypothesis.tokens)
        return all(math.exp(trace.log_probability(span)) >= _SURE_WORD for span in new)

    def _is_meant(self, word: str, candidates: list[str]) -> bool:
        """A model that does not know a word falls back on one that is spelt like it, as "stock" for "stocky"."""
        unlike = [each for each in candidates if similarity(word, each) < _LOOK_ALIKE]
        return bool((self._judge.likeness([word] * len(unlike), unlike) >= _SAME_MEANING).any())

    def _carry_over(self, job: Job, frame: Frame, translated: dict[Span, str]) -> None:
        self._settle(job, frame.filled(job.source, translated))
        left = (job.source[slice(*cause)] for cause in frame.places if cause not in translated)
        job.doubts += [f"{word!r} was left untranslated, as the model has no sure word for it" for word in left]

    def _by_guard_alone(self, cures: dict[Job, Cure]) -> None:
        for job, found in self._guarded(cures).items():
            texts = [self._model.text_of(each.tokens) for each in found]
            likeness = self._judge.likeness([job.source] * len(texts), texts).tolist()
            if texts and not self._leave_if_unrelated(job, max(likeness)):
                qualities = list(map(cures[job].quality, found, likeness))
                self._settle(job, texts[qualities.index(max(qualities))])
                job.keeps_meaning, job.doubts = False, [_UNCHECKED] if self._judge.checks_meaning else []

    def _leave_if_unrelated(self, job: Job, likeness: float) -> bool:
        if not self._judge.checks_meaning or likeness >= _UNRELATED:
            return False
        if self._judge.inventions(job.source, [job.source])[0]:
            return False
        self._settle(job, job.source)
        job.doubts = [_UNTRANSLATED]
        return True

    def _guarded(self, cures: dict[Job, Cure]) -> dict[Job, list[Hypothesis]]:
        """One search under the guard. Gives each sentence's real cures, the best first."""
        settings = self._settings

        def method_for(batch: Sequence[Job]) -> Method[Beam]:
            guard = BeamGuard(self._model, self._judge.scorer, settings, [cures[job] for job in batch])
            logs, skipped = [job.steps for job in batch], [len(cures[job].kept) for job in batch]
            return Recorded(guard, self._model, logs, skipped) if settings.explain else guard

        beams = max(_NARROWEST_CURE, settings.beam_size)
        searched = search_jobs(self._model, list(cures), method_for, beams, settings.batch_size)
        return {
            job: sorted(cure.accepted(found), key=cure.quality, reverse=True)[:_FINALISTS]
            for (job, cure), found in zip(cures.items(), searched, strict=True)
        }

    def _translated(self, sources: list[str], beam_size: int) -> list[list[Hypothesis]]:
        jobs = list(map(Job, sources, self._model.tokenize(sources)))
        return search_jobs(self._model, jobs, lambda _: Method(), beam_size, self._settings.batch_size)

    def _sound(self, cure: Cure, found: Sequence[Hypothesis]) -> Iterator[str]:
        return (self._model.text_of(each.tokens) for each in found if cure.is_sound(each))

    def _settle(self, job: Job, text: str) -> None:
        job.text, job.residue, job.keeps_meaning = text, [], True


def _is_particle(bare: str) -> bool:
    """As short as an article or a preposition, which changes with the word that it serves."""
    return len(bare.encode()) <= 2
