"""Sets the strength of a translation's words against that of its source's."""

from collections import Counter
from dataclasses import replace

from toxcls.compare.encoder import Encoder
from toxcls.compare.finding import LIKELY, MOST_UNLIKELY, NEARLY_CERTAIN, UNLIKELY, Finding
from toxcls.compare.flagged import Flagged
from toxcls.compare.pairing import pairings
from toxcls.compare.severity import COARSE, MILD, OBSCENE, PLAIN, SLUR, UNGRADED, Grade, Grades, Severity, like_strength
from toxcls.text.words import Span, segmented

_LIKELY_SLUR = 0.5


class Strengths:
    def __init__(self, languages: tuple[str, str], encoder: Encoder | None) -> None:
        self.source, self.target = map(Grades, languages)
        self._encoder = encoder

    def are_plain(self, theirs: str, ours: str) -> bool:
        grades = self.source.exactly(theirs), self.target.of(ours)
        return all(grade and grade.level == PLAIN for grade in grades)

    def most_chance(self, row: Flagged, partner: Span, written: str) -> float:
        """A word that means what its partner does is still not faithful if it is far stronger."""
        match = next((each for each in row.toxic if each.start < partner[1] and partner[0] < each.end), None)
        if match:
            theirs = self._theirs(row.source[match.start : match.end])
        else:
            theirs = Severity.of(self.source.exactly(row.source[slice(*partner)]) or Grade(PLAIN, "", False))
        ours = self._ours(written, theirs)
        if ours.grade is None:
            unexcused_slur = ours.chances[SLUR] - max(
                theirs.chances[SLUR], self._by_meaning(row.source[slice(*partner)]).chances[SLUR]
            )
            return UNLIKELY if unexcused_slur > _LIKELY_SLUR else 1
        is_innocent = ours.grade.may_be_innocent and theirs.chances[PLAIN] >= 0.5  # but not as the word for an insult
        if ours.grade.level <= MILD or is_innocent or like_strength(theirs, ours) >= 0.5:
            return 1
        return {COARSE: UNLIKELY, OBSCENE: MOST_UNLIKELY, SLUR: 1 - NEARLY_CERTAIN}[ours.grade.level]

    def _theirs(self, phrase: str) -> Severity:
        return Severity.of(grade) if (grade := self.source.of(phrase)) else self._by_meaning(phrase)

    def _ours(self, phrase: str, theirs: Severity) -> Severity:
        """A guessed grade counts only where it tells against the word."""
        if grade := self.target.of(phrase):
            return Severity.of(grade)
        guess = self.target.guessed(phrase)
        if guess is None or guess.level <= MILD or guess.may_be_innocent:
            return self._by_meaning(phrase)
        return Severity.of(guess) if like_strength(theirs, Severity.of(guess)) < 0.5 else self._by_meaning(phrase)

    def _by_meaning(self, phrase: str) -> Severity:
        if not (self._encoder and (weights := self._encoder.weights)):
            return UNGRADED
        return weights.severity(self._encoder.meaning.vectors([phrase.lower()])[0])

    def with_swearing(self, row: Flagged, found: list[Finding]) -> list[Finding]:
        """Swear words translate loosely. Each in the source accounts for at most one that means something else."""
        unexplained = [at for at, each in enumerate(found) if not each.reason]
        if not unexplained:
            return found
        used = Counter(each.source_words.casefold() for each in found if each.reason and each.source_words)
        spare = []
        for start, end in self._swearing(row):
            if used[word := row.source[start:end].casefold()]:
                used[word] -= 1
            else:
                spare.append((start, end))
        ours = [(found[at].start, found[at].end) for at in unexplained]
        meaning = self._encoder.meaning if self._encoder and spare else None
        taken = [(each.start, each.end) for each in found if each.reason]
        for theirs, place in pairings(row.source, spare, row.target, ours, taken, meaning):
            if found[at := unexplained[place]].reason or theirs not in spare:
                continue
            swearing, written = row.source[slice(*theirs)], row.target[slice(*ours[place])]
            strength = self._theirs(swearing)
            chance = min(like_strength(strength, self._ours(written, strength)), NEARLY_CERTAIN)
            paired = replace(found[at], source_words=swearing, similarity=None, is_escalation=False)
            if chance >= LIKELY:
                spare.remove(theirs)
                found[at] = replace(paired, reason="toxic source", confidence=round(chance, 3))
            elif strength.chances[PLAIN] < 0.5:
                confidence = round(min(max(1 - chance, 0.5), NEARLY_CERTAIN), 3)
                found[at] = replace(paired, confidence=confidence, is_escalation=True)
        return found

    def _swearing(self, row: Flagged) -> list[Span]:
        """The source's matches, and what its graded list knows besides, as toxic lists do not mirror each other."""
        spans = [(match.start, match.end) for match in row.toxic]
        covered = {at for start, end in spans for at in range(start, end)}
        for word in segmented(row.source) if self._encoder else ():
            grade = self.source.exactly(row.source[word.start : word.end])
            if grade and grade.level > PLAIN and not grade.may_be_innocent and word.start not in covered:
                spans.append((word.start, word.end))
        return sorted(spans)
