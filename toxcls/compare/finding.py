"""A match in a translation, with what accounts for it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from toxcls.scorer import Match

Reason = Literal["copied", "toxic source", "same meaning", "glossary"]

DOUBT_FIELDS = "confidence", "review"
DELETED = "the source's swearing was lost or softened"
SURE = 0.85
"""Below this confidence, a person should look."""
LIKELY = 0.7
"""Below this confidence, a verdict is too near one half for a text to be rewritten."""


@dataclass(frozen=True)
class Finding:
    """A word of a translation, or with no `entry` a sentence. `reason` is None where nothing accounts for it."""

    entry: str | None
    start: int
    end: int
    score: float
    reason: Reason | None = None
    source_words: str | None = None  # those that account for it, else the nearest in meaning
    similarity: float | None = None
    confidence: float = 1.0  # that it is faithful if it has a reason, and else that it is invented
    is_escalation: bool = False  # it stands for `source_words`, but is much stronger


def invented(findings: Sequence[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.reason is None]


def weighed(match: Match, chance: float, reason: Reason, source_words: str | None) -> Finding:
    """`chance` is that it was invented, and `reason` what accounts for it if it was not."""
    found, confidence = reason if chance < 0.5 else None, round(max(chance, 1 - chance), 3)
    return Finding(match.entry, match.start, match.end, match.score, found, source_words, confidence=confidence)


def confidence_of(verdicts: Sequence[tuple[bool, float]]) -> float:
    """Of a text, from whether each part has an invention, and how sure that is. One is enough to settle it."""
    added = [confidence for is_added, confidence in verdicts if is_added]
    return max(added) if added else min((confidence for _, confidence in verdicts), default=1.0)


def explained(text: str, finding: Mapping[str, Any]) -> str:
    """One line on what accounts for a match in a translation."""
    word = repr(text[finding["start"] : finding["end"]]) if finding["entry"] else "the sentence's toxicity"
    verb, theirs = "is" if finding["confidence"] >= SURE else "may be", repr(finding["source_words"])
    if finding["reason"]:
        account = f"faithful, {finding['reason']}: {theirs}"
    elif finding["is_escalation"]:
        account = f"stronger than the source's {theirs}"
    else:
        account = f"invented; the nearest in the source is {theirs}" if finding["source_words"] else "invented"
    return f"{word} {verb} {account} (confidence {finding['confidence']:.2f})"


@dataclass(frozen=True)
class Flagged:
    """A translation with rude words, as the faithfulness check is given it."""

    source: str
    toxic: Sequence[Match]  # the source's own matches
    target: str
    matches: Sequence[Match]

    @cached_property
    def toxic_at(self) -> dict[int, Match]:
        """The first of `toxic` on each character of the source that has one."""
        return {at: match for match in reversed(self.toxic) for at in range(match.start, match.end)}
