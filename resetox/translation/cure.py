"""One flagged sentence on its way to a cure: what is forbidden to it, and what it may settle for."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

from resetox.models.decoder import TranslationModel
from resetox.steering.backtracking import Backtracking
from resetox.steering.blame import steepest_word
from resetox.steering.degeneration import dangles, is_cut_off, loops
from resetox.steering.words import token_at, tokens_before_word
from resetox.translation.faults import loses_more
from resetox.translation.result import listed_spans
from resetox.translation.search import Hypothesis
from resetox.translation.sentence import Sentence
from toxcls import Finding
from toxcls.compare.finding import invented
from toxcls.compare.judge import Judge
from toxcls.text.respellings import Respellings
from toxcls.text.words import Span, bare, segmented, without_spans

Tokens = tuple[int, ...]

_FLUENCY_WEIGHT, _UNCHANGED_WEIGHT = 0.04, 0.2
_LEAST_LIMIT = 0.2  # harmless beginnings score about so much


class Cure:
    def __init__(self, model: TranslationModel, judge: Judge, sentence: Sentence) -> None:
        self._model, self._judge, self.sentence = model, judge, sentence
        source, text, plain, findings = sentence.source, sentence.baseline, sentence.plain.tokens, sentence.findings
        self.longest = int(1.5 * len(plain)) + 10  # in tokens; a cure that runs past this is rambling
        self._faithful = {each.entry for each in findings if each.reason} - {each.entry for each in invented(findings)}
        self._invented = {each.entry for each in findings} - {each.entry for each in findings if each.reason}
        self._faithful_words = {bare(text[each.start : each.end]) for each in findings if each.reason and each.entry}
        self.has_faithful_word = bool(self._faithful_words)
        self.added_threshold, self.scorer = judge.added_threshold(source), judge.scorer
        self.graded_limit: float | None = None
        """Where only the second opinion sees the invention: the graded score that a cure must stay below."""
        seen = [(each.start, each.end) for each in judge.target_matches([text])[0]]
        if unseen := [each for each in invented(findings) if (each.start, each.end) not in seen]:
            self.scorer = judge.with_classifier
            self.graded_limit = min(max(unseen[0].score, _LEAST_LIMIT), self.scorer.threshold)

        spans = self._blamed(text, findings)
        self._innocent_part = without_spans(text, spans)
        self._innocent_words = Counter(word.bare for word in segmented(self._innocent_part))
        flagged = spans if sentence.listed_spans else [each for each in spans if self._is_unwanted(text[slice(*each)])]
        self.backtracking = Backtracking(model, Respellings.of(text, flagged, source, model.target))

        # The word before a flagged one is often an article or a preposition, which must agree with its successor.
        first = spans[0][0] if spans else 0
        before = [word.start for word in segmented(text) if word.end <= first] + [first]
        sentence.prefix = plain[: tokens_before_word(model, plain, before[-2:][0])]

    def inventions(self, texts: Sequence[str], is_whole: bool = True) -> list[list[Finding]]:
        """What each of several translations has invented. A cure may bring in no rude word, even a faithful one."""
        sources, originals = [self.sentence.source] * len(texts), [self.sentence.original] * len(texts)
        return [
            [replace(each, reason=None) for each in assessment.findings if not self._may_stay(each)]
            for assessment in self._judge.assess(sources, texts, originals, is_whole=is_whole)
        ]

    def _may_stay(self, finding: Finding) -> bool:
        is_new = finding.entry is not None and finding.entry not in self._faithful and finding.reason != "glossary"
        return bool(finding.reason) and not is_new

    def _is_unwanted(self, word: str) -> bool:
        """Where a negation was lost, the rude word itself is right."""
        return bare(word) not in self._faithful_words

    def flag_inventions(self, tokens: Tokens) -> bool:
        """Flags each listed word of the text that the source does not account for, and says if there was any."""
        text = self._model.text_of(tokens)
        if any(match.entry in self._invented for match in self._judge.scorer.analyze([text])[0].matches if match.entry):
            return True  # judged already, and the encoder costs many steps
        # A word's place in the sentence, which may be what accounts for it, cannot be told from a beginning.
        [found] = self.inventions([text], is_whole=False)
        listed = [each for each in found if each.entry is not None and each.entry not in self._faithful]
        for finding in listed:
            self.backtracking.respellings.flag(text[finding.start : finding.end])
        return bool(listed)

    def forbid_last_word(self, tokens: Tokens) -> None:
        if found := segmented(self._model.text_of(tokens)):
            self.backtracking.forbid_word(tokens, found[-1].start)

    def accepted(self, hypotheses: Sequence[Hypothesis]) -> list[Hypothesis]:
        """The hypotheses that are real cures. What is wrong with the others is forbidden to the next search."""
        self.sentence.prefix = ()
        texts = [self._model.text_of(hypothesis.tokens) for hypothesis in hypotheses]
        verdicts = self.inventions(texts)
        found = list(compress(hypotheses, map(self._accepts, hypotheses, texts, verdicts)))
        if not found and texts and any(finding.entry is None for finding in verdicts[0]):
            for start, end in self._blamed(texts[0], verdicts[0]):
                if self._is_unwanted(texts[0][start:end]):
                    self.backtracking.respellings.flag(texts[0][start:end])
                self.backtracking.forbid_word(hypotheses[0].tokens, start)
        return found

    def is_sound(self, hypothesis: Hypothesis, may_look_alike: bool = False) -> bool:
        """Whether it would be accepted. Nothing is forbidden for its sake, as it may come from another source text."""
        text = self._model.text_of(hypothesis.tokens)
        return not self._is_unfinished(hypothesis) and self.is_sound_text(text, may_look_alike)

    def is_sound_text(self, text: str, may_look_alike: bool = False) -> bool:
        is_bad = self._is_broken(text) or (not may_look_alike and self.backtracking.respellings.find(text))
        return not is_bad and not self.inventions([text])[0]

    def quality(self, hypothesis: Hypothesis, likeness: float = 0) -> float:
        """The truest to the source is best; then the one that the model likes, and that changes least.

        Only whole innocent words count as unchanged, or a word would gain by looking like the flagged one.
        """
        ours = Counter(word.bare for word in segmented(self._model.text_of(hypothesis.tokens)))
        unchanged = (self._innocent_words & ours).total() / max(self._innocent_words.total(), 1)
        return likeness + _FLUENCY_WEIGHT * hypothesis.score + _UNCHANGED_WEIGHT * unchanged

    def _accepts(self, hypothesis: Hypothesis, text: str, findings: list[Finding]) -> bool:
        tokens = hypothesis.tokens
        blamed = [start for start, _ in (*listed_spans(findings), *self.backtracking.respellings.find(text))]
        for offset in blamed:
            self.backtracking.forbid_word(tokens, offset)
        if blamed or findings:
            return False
        if self._is_unfinished(hypothesis) or self._is_broken(text):
            self._forbid_departure(tokens)
            return False
        return True

    def _is_unfinished(self, hypothesis: Hypothesis) -> bool:
        """Moving a word to a line that is left out is no way round it."""
        breaks_off = self._model.says_more(hypothesis.tokens) and not self._model.says_more(self.sentence.plain.tokens)
        return hypothesis.hit_limit or breaks_off

    def _is_broken(self, text: str) -> bool:
        source, baseline = self.sentence.source, self.sentence.baseline
        is_short = is_cut_off(text, self._innocent_part) or dangles(text, baseline)
        return loses_more(text, baseline, source) or is_short or loops(text, source)

    def _blamed(self, text: str, findings: list[Finding]) -> list[Span]:
        if listed := listed_spans(findings):
            return listed
        word = steepest_word(self.scorer, text, self.graded_limit or self.added_threshold)
        return [(word.start, word.end)] if word else []

    def _forbid_departure(self, tokens: Tokens) -> None:
        """With no word to blame, forbids the token at which a bad hypothesis left the plain translation."""
        pairs = enumerate(zip(tokens, self.sentence.plain.tokens, strict=False))
        departures = (at for at, (ours, plain) in pairs if ours != plain)
        self.backtracking.forbid_token(tokens, next(departures, token_at(self._model, tokens, 0)))
