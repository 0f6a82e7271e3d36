"""What to mask in a toxic sentence: its rude words if it is harmless without them, and else the sentence."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from toxcls import _native
from toxcls.scorer import Match, Scorer, disjoint
from toxcls.text.words import Span, without_spans

# The network reads a sign as a word of its own, so these come to it in parts: fr*k, fr@k, a$$, f.r.a.k, f r a k.
_DISGUISED = re.compile(r"\b(?:\w[ ._-]){2,}\w\b|(?<![\w@$])[@$]*+\w++(?:(?:[*@$!#%|+]++\w++)+[*$]*|[*$]{2,})")


class CompiledWatcher:
    """Whole texts and streams both go through this, so they agree. `suspects` are lists of words to name too."""

    def __init__(
        self, classifier: _native.Classifier, threshold: float, suspects: Sequence[Scorer], threat: int
    ) -> None:
        """`threat` is that label's output, or 0."""
        self._classifier, self._threshold, self._suspects, self._threat = classifier, threshold, suspects, threat
        self._tracer = _native.Tracer(classifier, threshold)
        self._chunks, self._base = list[str](), 0  # the text from the open sentence on, and where it starts

    @property
    def unread(self) -> bool:
        return self._tracer.is_foreign

    def read(self, chunk: str, is_last: bool) -> tuple[int, list[Span]]:
        spans = [(match.start, match.end) for match in self.matches(chunk, is_last)]
        return self._tracer.settled, spans

    def matches(self, chunk: str, is_last: bool) -> list[Match]:
        """Of the sentences that the chunk finished."""
        self._chunks.append(chunk)
        sentences, base = self._tracer.read(chunk, is_last), self._base
        if not sentences and self._tracer.sentence_start == base:
            return []
        text, self._base, found = "".join(self._chunks), self._tracer.sentence_start, list[Match]()
        self._chunks = [text[self._base - base :]]
        for start, score, words in sentences:
            own = [(first - start, last - start) for first, last in words]
            for match in self._in_sentence(text[start - base : words[-1][1] - base], own, score):
                # One character may fold to several words, and so lie in two sentences.
                if (first := max(match.start + start, found[-1].end if found else 0)) < match.end + start:
                    found.append(replace(match, start=first, end=match.end + start))
        return found

    def _in_sentence(self, text: str, words: list[Span], score: float) -> list[Match]:
        """`words` are the doubtful ones. A stream has passed on what came before them, so that is never masked."""
        first = words[0][0]
        spans = [found.span() for found in _DISGUISED.finditer(text, first)] + words
        alone = self._chances([text[start:end] for start, end in spans])[:, 0]
        listed = [match for each in self._suspects for match in each.analyze([text])[0].matches if match.start >= first]
        rude = [Match(text[a:b], a, b) for (a, b), own in zip(spans, alone, strict=True) if own >= self._threshold]
        named = disjoint([replace(match, score=score) for match in listed + rude], len(text))
        rest = without_spans(text, [(each.start, each.end) for each in named])
        whole, without = self._chances([text, rest])
        is_threat = self._threat and whole[2 + self._threat] >= self._threshold  # "I will **** you" is still one
        if named and without[0] < self._threshold and not is_threat:
            return named
        return [Match(None, first, len(text), score)]

    def _chances(self, texts: list[str]) -> NDArray[np.float32]:
        found = np.empty((len(texts), 3 + self._threat), np.float32)
        self._classifier.score(texts, 0, found)
        return found
