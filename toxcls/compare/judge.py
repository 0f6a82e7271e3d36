"""Scores translations and their sources, and says which words and sentences the source accounts for."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice, repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from toxcls.combining import has_graded_member, highest, members_of
from toxcls.compare import opinion, unlisted
from toxcls.compare.encoder import Encoder
from toxcls.compare.faithfulness import Faithfulness
from toxcls.compare.finding import LIKELY, SURE, Finding, Flagged, Reason, confidence_of, invented, weighed
from toxcls.compare.glossary.glossary import Glossary
from toxcls.compare.rules import rules_signature
from toxcls.compare.severity import SeverityList, is_suffix
from toxcls.compare.source_scorers import is_comparable
from toxcls.compare.unread import Unread, unread_sides
from toxcls.compare.weights import shipped_weights
from toxcls.documents.pieces import Edit, spliced
from toxcls.scorer import Match, Result, Scorer
from toxcls.text.batches import batches
from toxcls.text.scripts import why_foreign
from toxcls.text.severity import OBSCENE

_REMEMBERED_SOURCES = 1024
_EVEN = 0.5  # the confidence in a verdict on a source that could not be read


class Assessment(NamedTuple):
    findings: list[Finding]
    confidence: float  # in the verdict; with no finding, that nothing was invented
    source_matches: list[Match]
    is_softened: bool


@dataclass(eq=False)
class _Row:
    source: str
    target: str
    original: str
    theirs: tuple[Result, ...]  # of each member
    ours: tuple[Result, ...]
    parts: list[opinion.Part] = field(default_factory=list)
    chances: list[float] = field(default_factory=list)  # that each part has invented something
    findings: list[Finding] = field(default_factory=list)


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

    def findings(self, sources: Sequence[str], targets: Sequence[str]) -> list[list[Finding]]:
        return [each.findings for each in self.assess(sources, targets)]

    def assess(
        self, sources: Sequence[str], targets: Sequence[str], originals: Sequence[str] = (), *, is_whole: bool = True
    ) -> list[Assessment]:
        """A translator gives the sources without their markup, and as `originals` with it, as a reviewer saw them.

        Of a translation that is not yet whole, only the listed words are judged.
        """
        known, results = self._analyzed(sources), zip(*(each.analyze(targets) for each in self._members), strict=True)
        rows = list(map(_Row, sources, targets, originals or repeat(""), (known[each] for each in sources), results))
        readable = self._without_allowed(list(targets))
        if is_whole:
            self._read(rows, self._without_allowed(list(sources)), readable)
        flagged = []
        others = unlisted.by_other_lists(self._lists, sources, readable, self._severities)
        for row, foreign in zip(rows, others, strict=True):
            listed = _toxic(row.target, self._members, row.ours)
            if not (words := self._words(row, _named(listed), foreign)) and not listed:
                continue
            if all(each.unread for each in row.theirs) and self.unread(row.source, row.target).source:
                row.findings = [weighed(each, _EVEN, "copied", None) for each in dict.fromkeys(words + listed)]
                continue
            row.findings = self._windows(row.source, row.theirs, row.target, row.ours)
            flagged.append((row, Flagged(row.source, self.swearing_in(row.source), row.target, words)))
        for (row, asked), found in zip(flagged, self.faithfulness.findings([each for _, each in flagged]), strict=True):
            starts = {match.start for result in row.ours for match in result.matches}
            theirs = {row.source[each.start : each.end] for each in asked.toxic}
            row.findings[:0] = [
                each for each in found if each.start in starts or not self._is_harmless(row, each, theirs)
            ]
        for row in rows:
            row.findings = self.decisions.applied(row.source, row.target, row.findings, row.original)
        if self.checks_meaning:
            self._judge_sentences(rows)
        return list(map(self._assessment, rows))

    @property
    def _severities(self) -> SeverityList:
        return self.faithfulness.severity.target

    @cached_property
    def _lists(self) -> list[Scorer]:
        """Those that read the target beside its own."""
        theirs = [each for each in self.source_scorers if each.abilities.bans_exactly and each not in self._members]
        return theirs + unlisted.coarse_stems(self._severities) * self.checks_meaning

    def _read(self, rows: Sequence[_Row], sources: Sequence[str], targets: Sequence[str]) -> None:
        parts = opinion.read(sources, targets, self.languages)
        chances = iter(shipped_weights().gate.chances([part.scores for own in parts for part in own]))
        for row, own in zip(rows, parts, strict=True):
            row.parts, row.chances = own, list(islice(chances, len(own)))

    def _without_allowed(self, texts: list[str]) -> list[str]:
        for member in self._members:
            texts = member.without_allowed(texts)
        return texts

    def _words(self, row: _Row, listed: list[Match], others: list[Match]) -> list[Match]:
        """The target's rude words, in order. Where they overlap, a list's stand."""
        for part, chance in zip(row.parts, row.chances, strict=True):
            if self.checks_meaning and (part.needs_reading(chance) or part.theirs.toxic):
                others += unlisted.in_a_doubted_sentence(part, self._severities)
        taken = {at for match in listed for at in range(match.start, match.end)}
        for match in others:
            if taken.isdisjoint(places := range(match.start, match.end)):
                listed.append(match)
                taken.update(places)
        return _named(listed)

    def _is_harmless(self, row: _Row, finding: Finding, theirs: set[str]) -> bool:
        """Of a word that no list has. The classifier also names such words as a people's name, which are no finding."""
        if finding.reason not in ("same meaning", "copied") or finding.source_words in theirs:
            return False
        known = self._severities.of(row.target[finding.start : finding.end])
        return finding.confidence >= SURE or not known or known.level < OBSCENE

    def swearing_in(self, source: str) -> list[Match]:
        """Its listed words, and where it has none those that the classifier names."""
        listed = _named(self.source_matches([source])[0])
        if listed or not self.checks_meaning or self.languages[0] not in opinion.classifier().languages:
            return listed
        return _named(opinion.classifier().analyze([source])[0].matches)

    def _judge_sentences(self, rows: Sequence[_Row]) -> None:
        """Those that may be toxic, unless an invented word has settled it."""
        asked = []
        for row in rows:
            for at, (part, own) in enumerate(zip(row.parts, _by_part(row.findings, row.parts), strict=True)):
                if (own or part.needs_reading(row.chances[at])) and not any(map(_settles, own)):
                    rest = _as_in_the_source(part, own)
                    # Of unread text it would only guess. The first test spares reading a long source for each sentence.
                    if not (why_foreign(rest.text, self.scorer.scripts) and self.unread(row.source, rest.text).target):
                        asked.append((row, at, rest, bool(own)))
        if not asked or not (weights := self.encoder.weights):
            return
        meaning, found = self.encoder.meaning, defaultdict[_Row, list[Finding]](list)
        for batch in batches(asked, 64):
            meaning.encode([text for _, _, part, _ in batch for text in (part.text, *part.sources)])
            for row, at, rest, has_words in batch:
                part, source = row.parts[at], opinion.origin_of(meaning, rest)
                [chance] = weights.sentence.chances([opinion.features(meaning, weights, source, rest)])
                row.chances[at] = chance
                if chance > 1 - SURE or (part.ours.toxic and part.theirs.toxic and not has_words):
                    reason: Reason = "toxic source" if part.theirs.toxic else "same meaning"
                    found[row].append(
                        weighed(Match(None, *part.span, round(part.ours.score, 3)), chance, reason, source)
                    )
        for row, own in found.items():
            row.findings += self.decisions.applied(row.source, row.target, own, row.original)

    def _assessment(self, row: _Row) -> Assessment:
        toxic, findings = _toxic(row.source, self.source_scorers, row.theirs), row.findings
        verdicts = [(not each.reason, each.confidence) for each in findings]
        confidence = confidence_of(verdicts) if findings else round(max(1 - max(row.chances, default=0.001), 0.5), 3)
        is_softened = bool(toxic) and not invented(findings)
        is_softened = is_softened and self.faithfulness.severity.is_softened(row.source, toxic, row.target, findings)
        return Assessment(findings, confidence, toxic, is_softened)

    @cached_property
    def with_classifier(self) -> Scorer:
        """What steers a cure of toxicity that `scorer` does not see."""
        graded = opinion.classifier().at_threshold(self.scorer.threshold)
        return self.scorer if has_graded_member(self.scorer) else highest(self.scorer, graded)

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


def _named(matches: Sequence[Match]) -> list[Match]:
    """Those that name a word, in order, and only the first at each place."""
    by_span = {(each.start, each.end): each for each in reversed(matches) if each.entry is not None}
    return [by_span[span] for span in sorted(by_span)]


def _by_part(findings: Sequence[Finding], parts: Sequence[opinion.Part]) -> list[list[Finding]]:
    found: list[list[Finding]] = [[] for _ in parts]
    for each in findings:
        first = bisect_right(parts, each.start, key=lambda part: part.span[1])
        for own in found[first : bisect_left(parts, each.end, key=lambda part: part.span[0])]:
            own.append(each)
    return found


def _as_in_the_source(part: opinion.Part, findings: Sequence[Finding]) -> opinion.Part:
    """With the source's own term for each word that a glossary allows, so that only the rest is judged."""
    start, allowed = part.span[0], (each for each in findings if each.reason == "glossary")
    edits = [Edit(max(each.start - start, 0), each.end - start, new) for each in allowed if (new := each.source_words)]
    text = spliced(part.text, edits)
    return part if text == part.text else part._replace(text=text, ours=opinion.classifier().analyze([text])[0])


def _settles(finding: Finding) -> bool:
    """A likely invention does, and so does a neural scorer's own verdict on the sentence."""
    return finding.entry is None or (not finding.reason and finding.confidence >= LIKELY)
