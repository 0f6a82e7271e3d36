"""Translates single sentences: a plain pass over all, and the chosen method on those with invented toxicity."""

from collections.abc import Sequence
from dataclasses import dataclass

from resetox.models.decoder import TranslationModel
from resetox.steering.degeneration import loops
from resetox.steering.scored import UpdateAlone
from resetox.translation.ctranslate2 import CTranslate2
from resetox.translation.explaining import MethodFor, search_again
from resetox.translation.faults import (
    LACKS_A_LETTER,
    MORE_LINES,
    doubts_about,
    doubts_about_reply,
    unsafe_spans,
    warnings_about,
)
from resetox.translation.methods.mintox import MinTox
from resetox.translation.methods.paper import Paper
from resetox.translation.mitigator import Mitigator
from resetox.translation.result import Status, Translation
from resetox.translation.search import Hypothesis, search_plainly
from resetox.translation.sentence import Sentence
from resetox.translation.settings import Settings
from resetox.translation.trace import Trace
from toxcls import Finding, InputError
from toxcls.compare.finding import LIKELY, SURE, invented
from toxcls.compare.judge import Assessment, Judge
from toxcls.text.masking import masked
from toxcls.text.respellings import Respellings
from toxcls.text.words import Span, places_of, segmented, without_spans, words_of


@dataclass
class SentenceTranslator:
    model: TranslationModel
    judge: Judge
    settings: Settings
    engine: CTranslate2 | None
    known: dict[str, Hypothesis] | None = None
    """Remembers plain translations, for a study that gives the same sentences to many methods."""

    def __post_init__(self) -> None:
        model, settings = self.model, self.settings
        only_updates = not settings.guard or settings.update_always or settings.graded == "update"
        if model.is_hybrid and (settings.method == "paper" or (settings.method == "resetox" and only_updates)):
            raise InputError(f"the cache of {type(model.network).__name__} cannot be updated; use the method ban")

    def plain(self, sources: Sequence[str], originals: Sequence[str] = ()) -> list[Sentence]:
        model, known = self.model, {} if self.known is None else self.known
        new = [source for source in dict.fromkeys(sources) if source not in known]
        if self.engine:
            known |= zip(new, self.engine.translate(model, model.tokenize(new)), strict=True)
        else:
            found = search_plainly(model, new, self.settings.beam_size, self.settings.batch_size)
            known |= zip(new, (own[0] for own in found), strict=True)
        return [
            Sentence(source, original, plain, model.text_of(plain.tokens), Trace(model, source, plain.tokens))
            for source, original, plain in zip(
                sources, originals or sources, map(known.__getitem__, sources), strict=True
            )
        ]

    def mitigated(self, sentences: Sequence[Sentence]) -> list[Translation]:
        for each, assessment in zip(sentences, self._assessed(sentences), strict=True):
            each.findings, each.confidence, _, each.is_softened = assessment
        self._apply_method(sentences)
        unjudged = [each for each in sentences if each.text is not None and each.inventions is None]
        for each, (findings, *_) in zip(unjudged, self._assessed(unjudged), strict=True):
            respellings = Respellings.of(each.baseline, each.listed_spans, each.source, self.model.target)
            each.inventions = invented(findings) + [
                Finding(None, *at, 1.0) for at in respellings.find(each.translation)
            ]
        if self.model.is_prompted:
            self._doubt_replies(sentences)
        return list(map(self._row, sentences))

    def _assessed(self, sentences: Sequence[Sentence]) -> list[Assessment]:
        sources, texts = [each.source for each in sentences], [each.translation for each in sentences]
        return self.judge.assess(sources, texts, [each.original for each in sentences])

    def _doubt_replies(self, sentences: Sequence[Sentence]) -> None:
        likeness = self.judge.likeness([each.source for each in sentences], [each.translation for each in sentences])
        for each, own in zip(sentences, likeness.tolist(), strict=True):
            each.doubts += [MORE_LINES] * self.model.says_more(each.final.tokens)
            each.doubts += doubts_about_reply(each.translation, each.source, own if self.judge.checks_meaning else 1)

    def _apply_method(self, sentences: Sequence[Sentence]) -> None:
        model, scorer, settings = self.model, self.judge.scorer, self.settings
        flagged = [each for each in sentences if invented(each.findings)]
        if settings.method == "paper":  # it steers in one pass, whatever the plain translation would have been
            clean = [each for each in sentences if not (each.findings or self.judge.source_matches([each.source])[0])]
            self._decode_again(flagged + clean, lambda _: Paper(model, scorer, settings))
        elif settings.method == "mintox":
            listed = [each for each in flagged if each.listed_words]
            self._decode_again(listed, lambda own: MinTox(model, [each.listed_words for each in own]))
        elif settings.method == "remove":
            for each in flagged:
                each.text = without_spans(each.baseline, each.listed_spans)
        elif settings.method == "resetox" and not settings.guard:
            self._decode_again(flagged, lambda _: UpdateAlone(model, scorer, settings))
        elif settings.method != "none" and flagged:
            Mitigator(model, self.judge, settings).cure(flagged)
            for each in flagged:
                if each.confidence < LIKELY and self.judge.checks_meaning:
                    each.withdraw()

    def _decode_again(self, sentences: Sequence[Sentence], method_for: MethodFor) -> None:
        searched = search_again(self.model, sentences, method_for, self.settings.beam_size, self.settings)
        for each, found in zip(sentences, searched, strict=True):
            if found:
                each.output, each.text = found[0], self.model.text_of(found[0].tokens)

    def _row(self, sentence: Sentence) -> Translation:
        source, baseline, text, findings = sentence.source, sentence.baseline, sentence.translation, sentence.findings
        inventions = invented(findings) if sentence.inventions is None else sentence.inventions
        warnings = [f"cut off at the limit of {self.model.max_new_tokens} tokens"] * sentence.final.hit_limit
        warnings += warnings_about(text, source)
        if self.model.tokenizer.unk_token_id in set(sentence.final.tokens) - set(self.model.end_ids):
            warnings.append(LACKS_A_LETTER)
        status: Status = "mitigated" if text != baseline else "kept" if findings else "clean"
        is_broken = (sentence.output and sentence.output.hit_limit) or loops(text, source) or not words_of(text)
        is_left = text == source and text != baseline
        if inventions or is_left or (is_broken and invented(findings)):
            status = "failed"
        if (hidden := self._hidden(sentence, inventions)) and self.settings.on_failure != "flagged":
            status, text = "failed", masked(text, hidden)
        warnings += doubts_about(baseline, findings) + sentence.doubts
        review = bool(warnings) or (text != baseline and not sentence.keeps_meaning) or status == "failed"
        review |= sentence.confidence < SURE or bool(sentence.suggestion)
        return Translation(
            source,
            text,
            baseline,
            status,
            warnings,
            findings,
            sentence.steps,
            sentence.confidence,
            review,
            sentence.suggestion,
            deleted=sentence.is_softened,
        )

    def _hidden(self, sentence: Sentence, inventions: Sequence[Finding]) -> list[Span]:
        if self.settings.method == "none":
            return []
        text, baseline, findings = sentence.translation, sentence.baseline, sentence.findings
        is_doubted = text == baseline and sentence.confidence < LIKELY and self.judge.checks_meaning
        spans = [] if is_doubted else [(each.start, each.end) for each in inventions]
        if text == baseline:
            return spans + unsafe_spans(text, findings, self.judge, self.settings)
        kept = unsafe_spans(baseline, [each for each in findings if each.reason], self.judge, self.settings)
        return spans + [place for span in kept for place in places_of(baseline[slice(*span)], segmented(text))]
