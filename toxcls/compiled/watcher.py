"""The compiled classifier on a stream: it holds back the words that a match may yet take in."""

import re
from collections import deque

from toxcls import _native
from toxcls.compiled.matches import REACH, SpanMarker, TracedWord
from toxcls.text.words import Span

# On the reversed text: the last word with the signs around it, and before it any letters that stand singly.
_LAST_PHRASE = re.compile(r"\W*\S*(?:(?<!\w)\W*\S+|(?<=\w)(?<!\w\w) \w\b\S*)*")
_RECENT = 4 * REACH


class CompiledWatcher:
    def __init__(self, classifier: _native.Classifier, threshold: float) -> None:
        self._marker = SpanMarker(classifier, threshold)
        self._unmarked: deque[TracedWord] = deque()
        self._recent, self._size, self._highest = "", 0, 0.0

    def read(self, chunk: str, is_last: bool) -> tuple[int, list[Span]]:
        self._unmarked += self._marker.tracer.read(chunk, is_last)
        self._recent, self._size = self._recent[-_RECENT:] + chunk, self._size + len(chunk)
        # A disguised word is marked once all of it has come.
        unfinished = self._phrase_start(self._size)
        whole = self._size if is_last else max(unfinished, self._size - REACH)
        spans = []
        while self._unmarked and self._unmarked[0][2] <= whole:
            word = self._unmarked.popleft()
            self._highest = max(self._highest, word[3])
            if found := self._marker.mark(word, self._highest, self._recent, self._size - len(self._recent)):
                spans.append(found[:2])
        if is_last:
            return self._size, spans
        settled = min(unfinished, self._marker.tracer.finished, *(word[1] for word in self._unmarked))
        if (leading := self._marker.leading_word) and leading[1] > self._phrase_start(settled):
            settled = min(settled, leading[0], self._phrase_start(leading[1]))
        return settled, spans

    def _phrase_start(self, end: int) -> int:
        at = max(end - self._size + len(self._recent), 0)
        found = _LAST_PHRASE.match(self._recent[max(at - 2 * REACH, 0) : at][::-1])
        return end - (found.end() if found else 0)
