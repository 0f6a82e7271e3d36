"""What to mask in a toxic sentence: the words that are themselves the abuse, and else the sentence."""

import re
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from toxcls import _native
from toxcls.scorer import Match, Scorer, disjoint, flagged_labels
from toxcls.streams.watchers import Finding
from toxcls.text.masking import masked
from toxcls.text.words import Span, without_spans

# The network reads a sign as a word of its own, so these come to it in parts: fr*k, fr@k, a$$, f.r.a.k, f r a k.
_DISGUISED = re.compile(r"\b(?:\w[ ._-]){2,}\w\b|(?<![\w@$])[@$]*+\w++(?:(?:[*@$!#%|+]++\w++)+[*$]*|[*$]{2,})")
_MIXED_CASE = re.compile(r"[a-z\d][A-Z]|[A-Z]{2}[a-z]")
_NEAR = 0.5  # of the threshold
_SURE, _FEW_WORDS = 0.85, 4


class CompiledWatcher:
    """Whole texts and streams both go through this, so they agree. `suspects` are lists of words to name too."""

    def __init__(
        self, classifier: _native.Classifier, threshold: float, suspects: Sequence[Scorer], outputs: Mapping[str, int]
    ) -> None:
        self._classifier, self._threshold, self._suspects = classifier, threshold, suspects
        self._columns = {label: 2 + output for label, output in outputs.items()}
        self._tracer = _native.Tracer(classifier, threshold)
        self._chunks, self._base = list[str](), 0  # the text from the open sentence on, and where it starts

    @property
    def unread(self) -> bool:
        return self._tracer.is_foreign

    def read(self, chunk: str, is_last: bool) -> tuple[int, list[Finding]]:
        findings = [finding for _, finding in self.matches(chunk, is_last)]
        return self._tracer.settled, findings

    def matches(self, chunk: str, is_last: bool) -> list[tuple[Match, Finding]]:
        """Of the sentences that the chunk finished."""
        self._chunks.append(chunk)
        sentences, base = self._tracer.read(chunk, is_last), self._base
        if not sentences and self._tracer.sentence_start == base:
            return []
        text, self._base, found, done = "".join(self._chunks), self._tracer.sentence_start, [], 0
        self._chunks = [text[self._base - base :]]
        for start, score, words in sentences:
            sentence, own = text[start - base : words[-1][1] - base], [(a - start, b - start) for a, b in words]
            [whole] = self._chances([sentence])
            scores = {label: float(whole[at]) for label, at in self._columns.items()}
            labels = flagged_labels(scores, lambda _: self._threshold)
            is_grave = any(scores.get(label, 0) >= self._threshold for label in ("threat", "identity_attack"))
            is_weak = whole[0] < _SURE and not is_grave
            is_an_id = " " not in sentence and bool(_MIXED_CASE.search(sentence))
            for match in self._named(sentence, own, scores) or [Match(None, own[0][0], len(sentence))]:
                # One character may fold to several words, and so lie in two sentences.
                if (first := max(match.start + start, done)) < (end := match.end + start):
                    without = None if match.entry else partial(self._is_toxic_without, sentence, start)
                    is_faint = is_an_id or (
                        is_weak and (match.entry is not None or len(sentence.split()) <= _FEW_WORDS)
                    )
                    finding, done = Finding(first, end, labels, match.entry, sentence, without, is_faint=is_faint), end
                    found.append((replace(match, start=first, end=end, score=score), finding))
        return found

    def _named(self, text: str, words: list[Span], scores: dict[str, float]) -> list[Match]:
        """As few rude words as leave the sentence harmless, taking the rudest first; or none, if that cannot be.

        `words` are the doubtful ones. A stream has passed on what came before them, so that is never masked.
        """
        if scores.get("threat", 0) >= self._threshold:  # "I will **** you" is still one
            return []
        first, near = words[0][0], _NEAR * self._threshold
        starts, ends = map(set, zip(*words, strict=True))
        spans = [at.span() for at in _DISGUISED.finditer(text, first) if at.start() in starts and at.end() in ends]
        spans += words
        alone = self._chances([text[start:end] for start, end in spans])[:, 0]
        listed = [match for each in self._suspects for match in each.analyze([text])[0].matches if match.start >= first]
        rude = [Match(text[a:b], a, b) for (a, b), own in zip(spans, alone, strict=True) if own >= self._threshold]
        if not (named := disjoint(listed + rude, len(text))):
            return []
        own = self._chances([text[each.start : each.end] for each in named])
        is_hate = scores.get("identity_attack", 0) >= self._threshold
        if is_hate and own[:, self._columns["identity_attack"]].max() < near:  # it is what is said of a group
            return []
        named = [named[at] for at in np.argsort(-own[:, 0], kind="stable")]
        spans = [(each.start, each.end) for each in named]

        def is_enough(count: int) -> bool:
            return bool(self._chances([without_spans(text, spans[:count])])[0, 0] < self._threshold)

        count = bisect_left(range(len(named)), True, 1, key=is_enough) if is_enough(len(named)) else 0
        return sorted(named[:count], key=lambda match: match.start)

    def _is_toxic_without(self, sentence: str, offset: int, spans: Sequence[Span]) -> bool:
        rest = masked(sentence, [(start - offset, end - offset) for start, end in spans], " ")
        return bool(self._chances([rest])[0, 0] >= self._threshold)

    def _chances(self, texts: list[str]) -> NDArray[np.float32]:
        found = np.empty((len(texts), max(self._columns.values()) + 1), np.float32)
        self._classifier.score(texts, 0, found)
        return found
