"""Scores translations and their sources, and says which matches the source accounts for."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from toxcls.combining import members_of
from toxcls.compare.faithfulness import Faithfulness
from toxcls.compare.finding import Finding, invented
from toxcls.scorer import Match, Result, Scorer

_REMEMBERED_SOURCES = 1024


class Judge:
    def __init__(
        self,
        scorer: Scorer,
        source_scorers: Sequence[Scorer],
        margin: float,
        meaning_model: str | None,
        device: str | None,
    ) -> None:
        """There is one of `source_scorers` for each member of `scorer`."""
        self.scorer, self._source_scorers, self._margin = scorer, source_scorers, margin
        self._members = members_of(scorer)
        self._lists = [member for member in self._members if member.abilities.names_words]
        self.faithfulness = Faithfulness(meaning_model, device, self._are_listed)
        self._sources: dict[str, tuple[Result, ...]] = {}

    @property
    def signature(self) -> str:
        sources = ", ".join(dict.fromkeys(each.signature for each in self._source_scorers))
        checks = f"meaning:{self.faithfulness.model or 'off'}|margin:{self._margin:g}"
        return f"target({self.scorer.signature})|source({sources})|{checks}"

    @property
    def checks_meaning(self) -> bool:
        return self.faithfulness.model is not None

    def without_meaning(self) -> "Judge":
        """The same, with the faithfulness check off."""
        return Judge(self.scorer, self._source_scorers, self._margin, None, None)

    def source_matches(self, sources: Sequence[str]) -> list[list[Match]]:
        """The toxic matches of each source."""
        known = self._analyzed(sources)
        found = (chain.from_iterable(map(_toxic, self._source_scorers, known[source])) for source in sources)
        return [list(dict.fromkeys(matches)) for matches in found]

    def findings(self, sources: Sequence[str], targets: Sequence[str]) -> list[list[Finding]]:
        """The toxic matches of each target. Only the sources of flagged targets are scored."""
        results = [member.analyze(targets) for member in self._members]
        flagged = [row for row in range(len(targets)) if any(each[row].toxic for each in results)]
        known = self._analyzed([sources[row] for row in flagged])
        findings: list[list[Finding]] = [[] for _ in targets]
        for row in flagged:
            ours = [each[row] for each in results]
            findings[row] = self._accounted(sources[row], known[sources[row]], targets[row], ours)
        return findings

    def inventions(self, source: str, targets: Sequence[str]) -> list[list[Finding]]:
        """What each of several translations of one source has invented."""
        return list(map(invented, self.findings([source] * len(targets), targets)))

    def added_threshold(self, source: str) -> float:
        """From this score up, a classifier finds toxicity added to a translation of `source`."""
        pairs = zip(self._members, self._analyzed([source])[source], strict=True)
        scores = [result.score for member, result in pairs if member not in self._lists]
        return max(self.scorer.threshold, min(scores, default=0) + self._margin)

    def likeness(self, sources: Sequence[str], targets: Sequence[str]) -> NDArray[np.float32]:
        """How true each translation is to its source; all 0 with the faithfulness check off."""
        if not (self.checks_meaning and sources):
            return np.zeros(len(sources), np.float32)
        return self.faithfulness.meaning.similarities(sources, targets)

    def _accounted(self, source: str, theirs: Sequence[Result], target: str, ours: Sequence[Result]) -> list[Finding]:
        listed: dict[tuple[int, int], Match] = {}
        toxic: dict[tuple[int, int], Match] = {}
        windows = []
        for member, source_scorer, result, before in zip(
            self._members, self._source_scorers, ours, theirs, strict=True
        ):
            toxic |= {(each.start, each.end): each for each in _toxic(source_scorer, before) if each.entry is not None}
            for match in _toxic(member, result):
                if match.entry is not None:
                    listed.setdefault((match.start, match.end), match)
                elif result.score - before.score < self._margin:
                    windows.append(Finding(None, match.start, match.end, match.score, "toxic source", source))
                else:
                    windows.append(Finding(None, match.start, match.end, match.score))
        matches = [listed[span] for span in sorted(listed)]
        return self.faithfulness.findings(source, list(toxic.values()), target, matches) + windows

    def _analyzed(self, sources: Sequence[str]) -> dict[str, tuple[Result, ...]]:
        """A cure asks about one source again and again."""
        known = {source: self._sources[source] for source in sources if source in self._sources}
        if new := [source for source in dict.fromkeys(sources) if source not in known]:
            known.update(zip(new, zip(*(each.analyze(new) for each in self._source_scorers), strict=True), strict=True))
        self._sources = known | self._sources if len(self._sources) < _REMEMBERED_SOURCES else known
        return known

    def _are_listed(self, texts: list[str]) -> NDArray[np.bool_]:
        return sum((member.score(texts) for member in self._lists), np.zeros(len(texts))) > 0


def _toxic(scorer: Scorer, result: Result) -> list[Match]:
    return [match for match in result.matches if match.score >= scorer.threshold]
