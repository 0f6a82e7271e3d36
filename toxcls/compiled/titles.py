"""Spares a mild word within a title, such as The Idiot. The classifier cannot, as it does not see capitals."""

from collections.abc import Callable

from toxcls.lazy import lazy_pattern
from toxcls.streams.watchers import Finding, Watcher, Wrapping
from toxcls.text.severity import COARSE, MILD, word_severities

_CONTEXT = 200  # characters
_MOST_DOUBT = 0.5  # logits; "you are a Complete" has more
# Capitalised words that do not open their sentence, with the small words that a title has between them.
_TITLE_SO_FAR = lazy_pattern(r"(?<!\w)[a-z]++[,:]?[ ][\"“'‘*_]*+(?:[A-Z][a-z]*+[,.]?[ ](?:(?:and|of|the)[ ])*+){1,6}\Z")


class TitleWatcher(Wrapping):
    """`doubt_after` says how likely a text is to go on with abuse, as a logit."""

    def __init__(self, watcher: Watcher, doubt_after: Callable[[str], float]) -> None:
        super().__init__(watcher)
        self._doubt_after, self._chunks, self._base = doubt_after, list[str](), 0

    def read(self, chunk: str, is_last: bool) -> tuple[int, list[Finding]]:
        settled, found = self._watcher.read(chunk, is_last)
        self._chunks.append(chunk)
        if found or settled > self._base + 4 * _CONTEXT:
            text, first = "".join(self._chunks), max(settled - _CONTEXT, self._base)
            found = [each._replace(is_spared=True) if self._is_in_title(each, text) else each for each in found]
            self._chunks, self._base = [text[first - self._base :]], first
        return settled, found

    def _is_in_title(self, finding: Finding, text: str) -> bool:
        start = finding.start - self._base
        word, before = text[start : finding.end - self._base], text[max(start - _CONTEXT, 0) : start]
        if not (finding.entry and word.istitle() and (severity := word_severities("eng_Latn").get(word.lower()))):
            return False
        is_mild = severity.level <= (COARSE if severity.may_be_innocent else MILD)
        return is_mild and bool(_TITLE_SO_FAR.search(before)) and self._doubt_after(before) < _MOST_DOUBT
