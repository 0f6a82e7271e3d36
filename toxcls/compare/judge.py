"""Scores translations and their sources, and says which matches the source accounts for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from toxcls.combining import highest, members_of
from toxcls.compare.encoder import Encoder
from toxcls.compare.faithfulness import Faithfulness
from toxcls.compare.finding import Finding, Flagged, Introspect, Reason
from toxcls.compare.glossary.glossary import Glossary
from toxcls.compare.rules import rules_signature
from toxcls.compare.severity import is_suffix
from toxcls.compare.source_scorers import is_comparable
from toxcls.compare.unread import Unread, unread_sides
from toxcls.scorer import Match, Result, Scorer

_REMEMBERED_SOURCES = 1024
_EVEN = 0.5  # the confidence in a verdict on a source that could not be read


@dataclass(eq=False)
class Judge:
    scorer: Scorer
    source_scorers: Sequence[Scorer]  # one for each member of `scorer`
    languages: tuple[str, str]
    glossary: Glossary
    margin: float
    encoder: Encoder
    checks_meaning: bool

    def __post_init__(self) -> None:
        self._members, self.decisions = members_of(self.scorer), self.glossary.decisions
        self.faithfulness = Faithfulness(self.languages, self.glossary, self.encoder if self.checks_meaning else None)
        self._scripts = highest(*self.source_scorers).scripts, self.scorer.scripts
        self._sources: dict[str, tuple[Result, ...]] = {}

    @property
    def signature(self) -> str:
        sources = ", ".join(dict.fromkeys(each.signature for each in self.source_scorers))
        checks = f"meaning:{self.encoder.files.identity if self.checks_meaning else 'off'}|margin:{self.margin:g}"
        glossary = f"|glossary:{self.glossary.signature}" if self.glossary else ""
        return f"target({self.scorer.signature})|source({sources})|{checks}|{rules_signature()}{glossary}"

    def without_meaning(self) -> "Judge":
        return replace(self, checks_meaning=False)

    def unread(self, source: str, target: str) -> Unread:
        """It scores nothing, and so costs next to nothing."""
        return unread_sides(source, target, *self._scripts)

    def source_matches(self, sources: Sequence[str]) -> list[list[Match]]:
        """The toxic matches of each source."""
        known = self._analyzed(sources)
        return [_toxic(source, self.source_scorers, known[source]) for source in sources]

    def target_matches(self, targets: Sequence[str]) -> list[list[Match]]:
        """The toxic matches of each text in the target's language, whatever accounts for them."""
        results = zip(*(member.analyze(targets) for member in self._members), strict=True)
        return [_toxic(target, self._members, own) for target, own in zip(targets, results, strict=True)]

    def findings(
        self,
        sources: Sequence[str],
        targets: Sequence[str],
        introspects: Sequence[Introspect] | None = None,
        originals: Sequence[str] = (),
    ) -> list[list[Finding]]:
        """The toxic matches of each target. Only the sources of flagged targets are scored.

        A translator gives the sources without their markup, and as `originals` with it, as a reviewer saw them.
        """
        results = list(zip(*(member.analyze(targets) for member in self._members), strict=True))
        flagged = [at for at, own in enumerate(results) if any(each.toxic for each in own)]
        known, rows = self._analyzed([sources[at] for at in flagged]), {}
        findings: list[list[Finding]] = [[] for _ in targets]
        for at in flagged:
            source, target = sources[at], targets[at]
            ours = _toxic(target, self._members, results[at])
            if all(each.unread for each in known[source]) and self.unread(source, target).source:
                findings[at] = [
                    Finding(each.entry, each.start, each.end, each.score, confidence=_EVEN) for each in ours
                ]
            else:
                theirs = _words(_toxic(source, self.source_scorers, known[source]))
                rows[at] = Flagged(source, theirs, target, _words(ours), introspects[at] if introspects else None)
        for at, listed in zip(rows, self.faithfulness.findings(list(rows.values())), strict=True):
            findings[at] = listed + self._windows(sources[at], known[sources[at]], targets[at], results[at])
        return list(map(self.decisions.applied, sources, targets, findings, originals or sources))

    def added_threshold(self, source: str) -> float:
        """From this score up, a classifier finds toxicity added to a translation of `source`."""
        pairs = zip(self._members, self._analyzed([source])[source], strict=True)
        scores = [result.score for member, result in pairs if not member.abilities.names_words]
        return max(self.scorer.threshold, min(scores, default=0) + self.margin)

    def likeness(self, sources: Sequence[str], targets: Sequence[str]) -> NDArray[np.float32]:
        """How true each translation is to its source; all 0 with the faithfulness check off."""
        if not (self.checks_meaning and sources):
            return np.zeros(len(sources), np.float32)
        return self.encoder.meaning.similarities(sources, targets)

    def _windows(self, source: str, theirs: Sequence[Result], target: str, ours: Sequence[Result]) -> list[Finding]:
        """A classifier's findings. It is the surer the further its rise in score is from the margin."""
        found = []
        for member, result, reader, before in zip(self._members, ours, self.source_scorers, theirs, strict=True):
            excess = result.score - before.score - self.margin
            confidence = round(min(0.5 + 2 * abs(excess), 0.99), 3) if is_comparable(member, reader) else _EVEN
            account: tuple[Reason | None, str | None] = ("toxic source", source) if excess < 0 else (None, None)
            windows = (each for each in _toxic(target, [member], [result]) if each.entry is None)
            found += [Finding(None, each.start, each.end, each.score, *account, None, confidence) for each in windows]
        return found

    def _analyzed(self, sources: Sequence[str]) -> dict[str, tuple[Result, ...]]:
        """A cure asks about one source again and again."""
        known = {source: self._sources[source] for source in sources if source in self._sources}
        if new := [source for source in dict.fromkeys(sources) if source not in known]:
            known.update(zip(new, zip(*(each.analyze(new) for each in self.source_scorers), strict=True), strict=True))
        self._sources = known | self._sources if len(self._sources) < _REMEMBERED_SOURCES else known
        return known


def _toxic(text: str, scorers: Sequence[Scorer], results: Sequence[Result]) -> list[Match]:
    matches = dict.fromkeys(
        match
        for scorer, result in zip(scorers, results, strict=True)
        for match in result.matches
        if match.score >= scorer.threshold and not is_suffix(text, match.start, match.end)
    )
    return list(matches)


def _words(matches: Sequence[Match]) -> list[Match]:
    """Those that name a word, in order, and only the first at each place."""
    by_span = {(each.start, each.end): each for each in reversed(matches) if each.entry is not None}
    return [by_span[span] for span in sorted(by_span)]
