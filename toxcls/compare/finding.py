"""A match in a translation, with what accounts for it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from toxcls.scorer import Match

Reason = Literal["copied", "toxic source", "same meaning"]


@dataclass(frozen=True)
class Finding:
    """A match in a translation. `reason` is None where the source does not account for it."""

    entry: str | None
    start: int
    end: int
    score: float
    reason: Reason | None = None
    source_words: str | None = None  # those that account for it, else the nearest in meaning
    similarity: float | None = None

    @property
    def match(self) -> Match:
        return Match(self.entry, self.start, self.end, self.score)


def invented(findings: Sequence[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.reason is None]


def explained(text: str, finding: Mapping[str, Any]) -> str:
    """One line on what accounts for a match in a translation."""
    word = repr(text[finding["start"] : finding["end"]]) if finding["entry"] else f"a score of {finding['score']:.2f}"
    likeness = "" if finding["similarity"] is None else f" (similarity {finding['similarity']:.2f})"
    if finding["reason"]:
        return f"{word} is faithful, {finding['reason']}: {finding['source_words']!r}{likeness}"
    return f"{word} is invented" + (
        f"; the nearest in the source is {finding['source_words']!r}{likeness}" if likeness else ""
    )
