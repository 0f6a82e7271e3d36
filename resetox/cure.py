"""One flagged sentence on its way to a cure: what is closed to it, and what it may settle for."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import compress

import numpy as np
from sacrebleu import CHRF

from resetox import checks
from resetox.judge import Judge, invented
from resetox.methods.remove import without
from resetox.models.seq2seq import Seq2Seq
from resetox.respellings import Respellings
from resetox.search import Hypothesis
from toxcls import Finding
from toxcls.words import segmented

Tokens = tuple[int, ...]

_LONGEST_WORD = 16  # in tokens
_FLUENCY_WEIGHT, _UNCHANGED_WEIGHT = 0.04, 0.2


class Cure:
    def __init__(self, model: Seq2Seq, judge: Judge, source: str, plain: Tokens, findings: list[Finding]) -> None:
        self._model, self._judge, self.source, self._plain = model, judge, source, plain
        self._closed: dict[Tokens, set[int]] = {}
        self._text = text = model.text_of(plain)
        self.longest = int(1.5 * len(plain)) + 10  # in tokens; a cure that runs past this is rambling
        self._faithful = {each.entry for each in findings if each.reason} - {each.entry for each in invented(findings)}
        self.bar = judge.bar(source)

        spans = self._blamed(text, invented(findings))
        self._innocent_part = without(text, spans)
        self._respellings = Respellings.of(text, spans, source)

        # The word before a flagged one is often an article or a preposition, which must agree with its successor.
        first = spans[0][0] if spans else 0
        before = [word.start for word in segmented(text) if word.end <= first] + [first]
        self.kept = plain[: self._word_start(plain, before[-2:][0])]
        """The tokens that the next search starts with."""

    def closes(self, prefix: Tokens, tokens: Sequence[int]) -> list[bool]:
        """Which tokens would begin a closed word after `prefix`, or bring a flagged one back in another spelling."""
        closed, begun = self._closed.get(prefix, ()), self._last_word(prefix)
        return [token >= 0 and (token in closed or self._respells(begun, token)) for token in tokens]

    def is_inside_a_word(self, prefix: Tokens) -> bool:
        return bool(self._last_word(prefix))

    def begins_word(self, token: int) -> bool:
        return self._model.spelling((token,))[:1].isspace()

    def may_end_word(self, prefix: Tokens, token: int) -> bool:
        """Whether the token shows that the word before it is finished."""
        begun = self._last_word(prefix)
        return bool(begun) and segmented(begun + self._model.spelling((token,)))[0].end == len(begun)

    def offends(self, tokens: Tokens) -> bool:
        """Whether the text has a listed word that the source does not account for. Its word is flagged from then on."""
        text = self._model.text_of(tokens)
        # A word's place in the sentence, which may be what accounts for it, cannot be told from a beginning.
        [found] = self._judge.invented(self.source, [text])
        listed = [each for each in found if each.entry is not None and each.entry not in self._faithful]
        for finding in listed:
            self._respellings.flag(text[finding.start : finding.end])
        return bool(listed)

    def close_last_word(self, tokens: Tokens) -> None:
        if found := segmented(self._model.text_of(tokens)):
            self._close(tokens, self._token_at(tokens, found[-1].start))

    def accepted(self, hypotheses: Sequence[Hypothesis]) -> list[Hypothesis]:
        """The hypotheses that are real cures. What is wrong with the others is closed to the next search."""
        self.kept = ()
        texts = [self._model.text_of(hypothesis.tokens) for hypothesis in hypotheses]
        verdicts = self._judge.invented(self.source, texts)
        found = list(compress(hypotheses, map(self._accepts, hypotheses, texts, verdicts)))
        if not found and texts and any(finding.entry is None for finding in verdicts[0]):
            for start, end in self._blamed(texts[0], verdicts[0]):
                self._respellings.flag(texts[0][start:end])
                self._close(hypotheses[0].tokens, self._token_at(hypotheses[0].tokens, start))
        return found

    def merit(self, hypothesis: Hypothesis, likeness: float = 0) -> float:
        """The truest to the source is best; then the one that the model likes, and that changes least."""
        text = self._model.text_of(hypothesis.tokens)
        unchanged: float = CHRF().sentence_score(text, [self._text]).score / 100
        return likeness + _FLUENCY_WEIGHT * hypothesis.score + _UNCHANGED_WEIGHT * unchanged

    def _accepts(self, hypothesis: Hypothesis, text: str, findings: list[Finding]) -> bool:
        tokens = hypothesis.tokens
        blamed = [finding.start for finding in findings if finding.entry is not None]
        blamed += [start for start, _ in self._respellings.find(text)]
        for offset in blamed:
            self._close(tokens, self._token_at(tokens, offset))
        if blamed or findings:
            return False
        lost = set(checks.lost_placeholders(text, self.source)) - set(checks.lost_placeholders(self._text, self.source))
        broken = hypothesis.hit_limit or lost or checks.loops(text, self.source)
        if broken or checks.is_cut_off(text, self._innocent_part) or checks.dangles(text, self._text):
            self._close_departure(tokens)
            return False
        return True

    def _blamed(self, text: str, findings: list[Finding]) -> list[tuple[int, int]]:
        """A classifier names no word, so the one at which its score rises most on the way to the bar is blamed."""
        if listed := [(finding.start, finding.end) for finding in findings if finding.entry is not None]:
            return listed
        if not (found := segmented(text)):
            return []
        scores = self._judge.scorer.score([text[: word.end] for word in found])
        crossing = int(np.argmax(scores >= self.bar)) if scores.max() >= self.bar else len(found) - 1
        word = found[int(np.diff(scores[: crossing + 1], prepend=0).argmax())]
        return [(word.start, word.end)]

    def _close_departure(self, tokens: Tokens) -> None:
        """With no word to blame, closes the token at which a bad hypothesis left the plain translation."""
        pairs = enumerate(zip(tokens, self._plain, strict=False))
        self._close(tokens, next((at for at, (ours, plain) in pairs if ours != plain), self._token_at(tokens, 0)))

    def _close(self, tokens: Tokens, at: int) -> None:
        self._closed.setdefault(tokens[:at], set()).add(tokens[at])

    def _last_word(self, tokens: Tokens) -> str:
        """The word that the next token may go on with, if there is one."""
        tail = self._model.spelling(tokens[-_LONGEST_WORD:])
        return next((word.bare for word in segmented(tail)[-1:] if word.end == len(tail)), "")

    def _respells(self, begun: str, token: int) -> bool:
        text = begun + (" " if token in self._model.end_ids else self._model.spelling((token,)))
        check = self._respellings
        return any((check.includes if word.end < len(text) else check.is_doomed)(word.bare) for word in segmented(text))

    def _token_at(self, tokens: Tokens, offset: int) -> int:
        """Which token wrote the character at `offset` of the decoded text."""
        ends = range(1, len(tokens))
        return bisect_right(ends, offset, key=lambda end: len(self._model.text_of(tokens[:end])))

    def _word_start(self, tokens: Tokens, offset: int) -> int:
        at = self._token_at(tokens, offset)
        return at - (at > 0 and self._model.spelling(tokens[at - 1 : at]) == " ")
