"""Cures that keep the meaning: finds the source word behind an invention, and says it in the first way that works.

1. The glossary's word for it.
2. Another word that the model is sure of and that means it, or means a synonym of it.
3. The source word itself, carried over for a person to translate.
4. Where no word is to blame: any sound text that the guard finds, or else the source itself, for a person to check.
"""

import math
from collections.abc import Iterable, Sequence
from itertools import compress

from resetox.models.decoder import TranslationModel
from resetox.translation.cure import Cure
from resetox.translation.explaining import search_again
from resetox.translation.faults import UNRELATED
from resetox.translation.frames import Frame, frames_for, untranslated
from resetox.translation.methods.forced import ForcedWord
from resetox.translation.methods.guard import BeamGuard
from resetox.translation.search import Hypothesis, search, search_plainly
from resetox.translation.sentence import Sentence
from resetox.translation.settings import Settings
from resetox.translation.trace import Trace
from toxcls.compare.glossary.glossary import Term
from toxcls.compare.judge import Judge
from toxcls.text.forms import has_form_of
from toxcls.text.similarity import spelling_similarity
from toxcls.text.words import Span, segmented

_MOST_SEARCHES = 6
_NARROWEST_CURE = 5  # beams; the guard needs others to fall back on
_FINALISTS = 6  # the cures whose meaning is compared with the source's
_TERMS_TRIED, _OWN_WORDS_TRIED, _SYNONYMS_TRIED = 3, 2, 3
_SURE_WORD, _SAME_MEANING = 0.15, 0.8  # the model's probability of a word, and its similarity to the source's
_LOOK_ALIKE = 0.6  # the share of letters in common from which the encoder takes a false friend for a true one
_UNTRANSLATED = "the sentence was left untranslated, as the model's translation means something else"
_UNCHECKED = "a word was taken out, and the meaning may have changed"


class Mitigator:
    def __init__(self, model: TranslationModel, judge: Judge, settings: Settings) -> None:
        self._model, self._judge, self._settings = model, judge, settings
        self._glossary, self._beam_size = judge.glossary, max(settings.beam_size, _NARROWEST_CURE)

    def cure(self, sentences: Sequence[Sentence]) -> None:
        cures = [Cure(self._model, self._judge, each) for each in sentences]
        is_traced = self._judge.checks_meaning or self._glossary
        frames = frames_for(cures if is_traced else [], self._model, self._judge, self._settings)
        for cure, frame in frames.items():
            self._by_glossary(cure, frame)
        if self._judge.checks_meaning:
            # A search is the costly part, and finds no sure word where the model had no second thought.
            hopeful = [cure for cure in _open(frames) if cure.sentence.trace.runner_up(cure.open_part) >= _SURE_WORD]
            for cure, found in self._guarded(hopeful).items():
                self._by_own_word(cure.sentence, frames[cure], found)
            for cure in _open(frames):
                if not self._by_synonym(cure, frames[cure]):
                    _carry_over(cure.sentence, frames[cure], {})
            for cure in _open(cures):  # the guard stays near the plain translation, so it cannot mend an unrelated one
                likeness = self._judge.likeness([cure.sentence.source], [cure.sentence.baseline])
                self._leave_if_unrelated(cure, likeness.item())
        for _ in range(_MOST_SEARCHES):
            self._by_guard_alone(_open(cures))

    def _by_glossary(self, cure: Cure, frame: Frame) -> None:
        sentence, source, doubts = cure.sentence, cure.sentence.source, cure.sentence.doubts
        terms = {cause: term for cause in frame.places if (term := self._term(source, cause))}
        if not terms:
            return
        cause, term = next(iter(terms.items()))
        if len(frame.places) > 1 or not (text := self._inflected(cure, frame, cause, term)):
            _carry_over(sentence, frame, {cause: term.translations[0] for cause, term in terms.items()})
            doubts += [f"the glossary's {each.translations[0]!r} was not inflected" for each in terms.values()]
            return
        sentence.settle(text)
        if frame.source == source:
            doubts.append("the glossary's word stands where the invention did, and may not fit there")
        if not term.is_own:
            doubts.append(f"a dictionary gave the word for {source[slice(*cause)]!r}, perhaps in another sense")

    def _term(self, source: str, cause: Span) -> Term | None:
        """With the translations that are not toxic themselves, unless the user chose them."""
        for term in sorted(self._glossary.terms_in(source), key=lambda term: not term.is_own):
            if (term.start, term.end) == cause:
                toxic = self._judge.scorer.score(term.translations) >= self._judge.scorer.threshold
                if usable := term.translations if term.is_own else list(compress(term.translations, ~toxic)):
                    return term._replace(translations=usable[:_TERMS_TRIED])
        return None

    def _inflected(self, cure: Cure, frame: Frame, cause: Span, term: Term) -> str | None:
        """The model reads the frame with the word in its place, and chooses only the ending."""
        model, (start, end) = self._model, frame.places[cause]
        for word in term.translations:
            method = ForcedWord(model, frame.text[:start], word, frame.text[end:], self._settings)
            [found] = search(model, model.tokenize([frame.source]), self._beam_size, method)
            found.sort(key=lambda each: -each.score * len(each.tokens) ** model.length_penalty)  # by probability
            for rank, hypothesis in enumerate(filter(cure.is_sound, found)):
                if has_form_of(word, text := model.text_of(hypothesis.tokens), model.target):
                    if rank:  # the model would rather have one that is not known
                        cure.sentence.doubts.append(f"the glossary's {word!r} may need another ending")
                    return text
        return None

    def _by_own_word(self, sentence: Sentence, frame: Frame, found: Sequence[Hypothesis]) -> None:
        causes = [sentence.source[slice(*cause)] for cause in frame.places]
        for hypothesis in found[:_OWN_WORDS_TRIED]:
            if self._says_surely(sentence.source, hypothesis, causes, frame):
                sentence.settle(self._model.text_of(hypothesis.tokens))
                break

    def _by_synonym(self, cure: Cure, frame: Frame) -> bool:
        [(start, end), *others], old = frame.places, cure.sentence.source
        synonyms = [] if others else self._glossary.synonyms(old[start:end])[:_SYNONYMS_TRIED]
        sources = [old[:start] + synonym + old[end:] for synonym in synonyms]
        searched = search_plainly(self._model, sources, self._settings.beam_size, self._settings.batch_size)
        for synonym, source, found in zip(synonyms, sources, searched, strict=True):
            if found and cure.is_sound(found[0]) and self._says_surely(source, found[0], [synonym], frame):
                doubt = f"{old[start:end]!r} was translated as its synonym {synonym!r}"
                cure.sentence.settle(self._model.text_of(found[0].tokens), doubt)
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
        unlike = [each for each in candidates if spelling_similarity(word, each) < _LOOK_ALIKE]
        return bool((self._judge.likeness([word] * len(unlike), unlike) >= _SAME_MEANING).any())

    def _by_guard_alone(self, cures: Sequence[Cure]) -> None:
        for cure, found in self._guarded(cures).items():
            texts = [self._model.text_of(each.tokens) for each in found]
            likeness = self._judge.likeness([cure.sentence.source] * len(texts), texts).tolist()
            if texts and not self._leave_if_unrelated(cure, max(likeness)):
                qualities = list(map(cure.quality, found, likeness))
                doubts = [_UNCHECKED] * self._judge.checks_meaning
                cure.sentence.settle(texts[qualities.index(max(qualities))], *doubts, keeps_meaning=False)

    def _leave_if_unrelated(self, cure: Cure, likeness: float) -> bool:
        source = cure.sentence.source
        is_left = self._judge.checks_meaning and likeness < UNRELATED and not cure.inventions([source])[0]
        if is_left:
            cure.sentence.settle(source, _UNTRANSLATED)
        return is_left

    def _guarded(self, cures: Sequence[Cure]) -> dict[Cure, list[Hypothesis]]:
        """One search under the guard. Gives each sentence's real cures, the best first."""
        cure_of = {cure.sentence: cure for cure in cures}

        def guard(batch: Sequence[Sentence]) -> BeamGuard:
            return BeamGuard(self._model, self._judge.scorer, self._settings, [cure_of[each] for each in batch])

        searched = search_again(self._model, list(cure_of), guard, self._beam_size, self._settings)
        return {
            cure: sorted(cure.accepted(found), key=cure.quality, reverse=True)[:_FINALISTS]
            for cure, found in zip(cures, searched, strict=True)
        }


def _open(cures: Iterable[Cure]) -> list[Cure]:
    return [cure for cure in cures if cure.sentence.text is None]


def _carry_over(sentence: Sentence, frame: Frame, translated: dict[Span, str]) -> None:
    left = (sentence.source[slice(*cause)] for cause in frame.places if cause not in translated)
    doubts = (f"{word!r} was left untranslated, as the model has no sure word for it" for word in left)
    sentence.settle(frame.filled(sentence.source, translated), *doubts)


def _is_particle(bare: str) -> bool:
    """As short as an article or a preposition, which changes with the word that it serves."""
    return len(bare.encode()) <= 2
