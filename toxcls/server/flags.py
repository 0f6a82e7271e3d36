"""Counts what is flagged, for `/metrics`. No client can add a value: each is a scorer's label or a known language."""

from collections.abc import Iterable

from prometheus_client import Counter

from toxcls.scorer import Result, Scorer, flagged_labels
from toxcls.text.detection import language_of

_DETECTED = 16  # flagged texts of one request, as telling a language takes longer than scoring


class Flags:
    def __init__(self) -> None:
        self.counter = Counter("toxcls_flags", "What was flagged.", ["route", "label", "language"], registry=None)

    def count(self, route: str, labels: Iterable[str], language: str) -> None:
        for label in labels:
            self.counter.labels(route, label, language).inc()

    def count_texts(self, route: str, scorer: Scorer, texts: list[str], results: list[Result]) -> None:
        for count, at in enumerate(at for at, result in enumerate(results) if result.toxic):
            language = language_for(scorer, texts[at] if count < _DETECTED else None)
            self.count(route, flagged_labels(results[at].labels, scorer.threshold_of), language)


def language_for(scorer: Scorer, text: str | None) -> str:
    if len(scorer.languages) == 1:
        return scorer.languages[0]
    return "und" if text is None else language_of(text[-1000:], scorer.languages or ["eng_Latn"])
