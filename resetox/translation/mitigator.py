"""Cures that keep the meaning: finds the source word behind an invention, and says it in the first way that works.

1. The glossary's word for it.
2. Another word of the model's that surely means it, or means a synonym of it.
3. The source word itself, carried over for a person to translate, beside the best whole translation as a suggestion.
4. Where no word is to blame: any sound text that the guard finds, or else the source itself, for a person to check.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, compress, product

from resetox.models.decoder import TranslationModel
from resetox.steering.step import Step
from resetox.translation.cure import Cure
from resetox.translation.explaining import search_again
from resetox.translation.faults import UNRELATED
from resetox.translation.frames import Frame, frames_for, untranslated
from resetox.translation.methods.forced import ForcedWord
from resetox.translation.methods.guard import BeamGuard
from resetox.translation.methods.mintox import MinTox
from resetox.translation.search import Beam, Hypothesis, search, search_plainly
from resetox.translation.sentence import Sentence
from resetox.translation.settings import Settings
from toxcls import Scorer
from toxcls.compare.glossary.glossary import Term
from toxcls.compare.judge import Judge
from toxcls.text.forms import has_form_of
from toxcls.text.similarity import spelling_similarity
from toxcls.text.words import Span, segmented

_MOST_SEARCHES = 6
_NARROWEST_CURE = 5  # beams; the guard needs others to fall back on
_FINALISTS = 6  # the cures whose meaning is compared with the source's
_TERMS_TRIED, _SYNONYMS_TRIED = 3, 3
_SAME_MEANING = 0.8  # the similarity of two lone words
_MORE_NEW_WORDS = 2  # an article and a noun may change with the word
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
            guarded = self._guarded(_open(frames))
            cure_of = {cure.sentence: cure for cure in guarded}
            banned = search_again(
                self._model, list(cure_of), partial(_Ban, self._model, cure_of), self._beam_size, self._settings
            )
            for (cure, found), others in zip(guarded.items(), banned, strict=True):
                self._by_own_word(cure, frames[cure], found, others)
            for cure in _open(frames):
                if not self._by_synonym(cure, frames[cure]):
                    _carry_over(cure, frames[cure], {})
            cures = [cure for cure in cures if not (cure in frames and cure.sentence.suggestion)]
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
            if _carry_over(cure, frame, {cause: term.translations[0] for cause, term in terms.items()}):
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

    def _by_own_word(self, cure: Cure, frame: Frame, found: Sequence[Hypothesis], others: Sequence[Hypothesis]) -> None:
        """`others` may be spelt like the invention, so one of them counts only if its meaning is sure."""
        source, text_of = cure.sentence.source, self._model.text_of
        causes, left = [source[slice(*cause)] for cause in frame.places], untranslated(source, frame.text)
        texts = {each: text_of(each.tokens) for each in [*found, *others]}
        sure = list(compress(texts, self._say_surely(source, list(texts.values()), causes, frame)))
        sure = [each for each in sure if each in found or cure.is_sound(each, may_look_alike=True)]
        if whole := sure or [each for each in found if untranslated(source, texts[each]) <= left]:
            likeness = self._judge.likeness([source] * len(whole), [texts[each] for each in whole]).tolist()
            best, own = max(zip(whole, likeness, strict=True), key=lambda each: cure.quality(*each))
            if sure:
                cure.sentence.settle(texts[best])
            elif own >= UNRELATED:
                cure.sentence.suggestion = texts[best]

    def _by_synonym(self, cure: Cure, frame: Frame) -> bool:
        [(start, end), *others], old = frame.places, cure.sentence.source
        synonyms = [] if others else self._glossary.synonyms(old[start:end])[:_SYNONYMS_TRIED]
        sources = [old[:start] + synonym + old[end:] for synonym in synonyms]
        searched = search_plainly(self._model, sources, self._settings.beam_size, self._settings.batch_size)
        for synonym, source, found in zip(synonyms, sources, searched, strict=True):
            text = self._model.text_of(found[0].tokens) if found else ""
            if found and cure.is_sound(found[0]) and self._say_surely(source, [text], [synonym], frame)[0]:
                doubt = f"{old[start:end]!r} was translated as its synonym {synonym!r}"
                cure.sentence.settle(text, doubt)
                return True
        return False

    def _say_surely(self, source: str, texts: list[str], words: list[str], frame: Frame) -> list[bool]:
        """Whether each differs from the frame in few words, and one of them means each of `words`."""
        old, left = {word.bare for word in segmented(f"{frame.text} {source}")}, untranslated(source, frame.text)

        def few_new(text: str) -> list[str]:
            new = [
                text[start:end].lower()
                for bare, start, end in segmented(text)
                if bare not in old and not _is_particle(bare)
            ]
            return new if len(new) <= len(words) + _MORE_NEW_WORDS and untranslated(source, text) <= left else []

        news = list(map(few_new, texts))
        # A model that does not know a word falls back on one that is spelt like it, as "stock" for "stocky".
        asked = product(map(str.lower, words), dict.fromkeys(chain(*news)))
        pairs = [pair for pair in asked if spelling_similarity(*pair) < _LOOK_ALIKE]
        likeness = self._judge.likeness([theirs for theirs, _ in pairs], [ours for _, ours in pairs])
        same = set(compress(pairs, likeness >= _SAME_MEANING))
        return [all(any((word.lower(), each) in same for each in new) for word in words) for new in news]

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
            cure.sentence.is_carried_over = True
        return is_left

    def _guarded(self, cures: Sequence[Cure]) -> dict[Cure, list[Hypothesis]]:
        """One search under the guard. Gives each sentence's real cures, the best first."""
        found: dict[Cure, list[Hypothesis]] = {}
        for scorer in dict.fromkeys(cure.scorer for cure in cures):
            found |= self._guarded_by(scorer, {cure.sentence: cure for cure in cures if cure.scorer is scorer})
        return found

    def _guarded_by(self, scorer: Scorer, cure_of: dict[Sentence, Cure]) -> dict[Cure, list[Hypothesis]]:
        settings = self._settings
        if scorer is not self._judge.scorer and settings.graded == "off" and not self._model.is_hybrid:
            settings = replace(settings, graded="update")  # there is no list to drive the update

        def guard(batch: Sequence[Sentence]) -> BeamGuard:
            return BeamGuard(self._model, scorer, settings, [cure_of[each] for each in batch])

        searched = search_again(self._model, list(cure_of), guard, self._beam_size, settings)
        return {
            cure: sorted(cure.accepted(found), key=cure.quality, reverse=True)[:_FINALISTS]
            for cure, found in zip(cure_of.values(), searched, strict=True)
        }


class _Ban(MinTox):
    """The guard forbids all that begins like the invention, and the right word sometimes does."""

    def __init__(self, model: TranslationModel, cure_of: dict[Sentence, Cure], sentences: Sequence[Sentence]) -> None:
        super().__init__(model, [each.listed_words for each in sentences])
        self._longest = [cure_of[each].longest for each in sentences]

    def steer(self, step: Step, beams: Sequence[Beam]) -> Step:
        rambling = [row for row, beam in enumerate(beams) if len(beam.tokens) > self._longest[beam.sentence]]
        return super().steer(step.without_rows(rambling), beams)


def _open(cures: Iterable[Cure]) -> list[Cure]:
    return [cure for cure in cures if cure.sentence.text is None]


def _carry_over(cure: Cure, frame: Frame, translated: dict[Span, str]) -> bool:
    """Unless the source's word is rude in the other language, as "bite" is in French."""
    sentence = cure.sentence
    if cure.inventions([text := frame.filled(sentence.source, translated)])[0]:
        return False
    left = [sentence.source[slice(*cause)] for cause in frame.places if cause not in translated]
    sentence.settle(text, *(f"{word!r} was left untranslated, as the model has no sure word for it" for word in left))
    sentence.is_carried_over = bool(left)
    return True


def _is_particle(bare: str) -> bool:
    """As short as an article or a preposition, which changes with the word that it serves."""
    return len(bare.encode()) <= 2
