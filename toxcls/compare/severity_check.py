"""Sets the severity of a translation's words against that of its source's."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from toxcls.compare.encoder import Encoder
from toxcls.compare.finding import LIKELY, MOST_UNLIKELY, NEARLY_CERTAIN, UNLIKELY, Finding, Flagged
from toxcls.compare.severity import UNKNOWN_SEVERITY, SeverityChances, SeverityList, like_severity
from toxcls.text.severity import COARSE, MILD, OBSCENE, PLAIN, SLUR, Severity
from toxcls.text.words import Span, segmented

_LIKELY_SLUR = 0.5
_TRANSLATED = 0.76  # a similarity at which one word surely translates another
_RELATED = 0.6  # swear words translate loosely: two need be no closer, and less still if they stand near
_NEAR = 0.35  # of the sentence's length
_RIVALS = 8  # of a text's many swear words, only so many around a match are tried for it


class SeverityCheck:
    def __init__(self, languages: tuple[str, str], encoder: Encoder | None) -> None:
        self.source, self.target = map(SeverityList, languages)
        self._encoder = encoder

    def are_plain(self, theirs: str, ours: str) -> bool:
        severities = self.source.exactly(theirs), self.target.of(ours)
        return all(known and known.level == PLAIN for known in severities)

    def most_chance(self, row: Flagged, partner: Span, written: str) -> float:
        """A word that means what its partner does is still not faithful if it is far stronger."""
        match = next((each for each in row.toxic if each.start < partner[1] and partner[0] < each.end), None)
        if match:
            theirs = self._theirs(row.source[match.start : match.end])
        else:
            theirs = SeverityChances.of(self.source.exactly(row.source[slice(*partner)]) or Severity(PLAIN, "", False))
        ours = self._ours(written, theirs)
        if ours.known is None:
            unexcused_slur = ours.chances[SLUR] - max(
                theirs.chances[SLUR], self._by_meaning(row.source[slice(*partner)]).chances[SLUR]
            )
            return UNLIKELY if unexcused_slur > _LIKELY_SLUR else 1
        is_innocent = ours.known.may_be_innocent and theirs.chances[PLAIN] >= 0.5  # but not as the word for an insult
        if ours.known.level <= MILD or is_innocent or like_severity(theirs, ours) >= 0.5:
            return 1
        return {COARSE: UNLIKELY, OBSCENE: MOST_UNLIKELY, SLUR: 1 - NEARLY_CERTAIN}[ours.known.level]

    def _theirs(self, phrase: str) -> SeverityChances:
        return SeverityChances.of(known) if (known := self.source.of(phrase)) else self._by_meaning(phrase)

    def _ours(self, phrase: str, theirs: SeverityChances) -> SeverityChances:
        """A guessed severity counts only where it tells against the word."""
        if known := self.target.of(phrase):
            return SeverityChances.of(known)
        guess = self.target.guessed(phrase)
        if guess and guess.level > MILD and not guess.may_be_innocent:
            ours = SeverityChances.of(guess)
            if like_severity(theirs, ours) < 0.5:
                return ours
        return self._by_meaning(phrase)

    def _by_meaning(self, phrase: str) -> SeverityChances:
        if not (self._encoder and (weights := self._encoder.weights)):
            return UNKNOWN_SEVERITY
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
        taken = [(each.start, each.end) for each in found if each.reason]
        for theirs, place in _pairings(row, spare, ours, taken, self._encoder):
            if found[at := unexplained[place]].reason or theirs not in spare:
                continue
            swearing, written = row.source[slice(*theirs)], row.target[slice(*ours[place])]
            severity = self._theirs(swearing)
            chance = min(like_severity(severity, self._ours(written, severity)), NEARLY_CERTAIN)
            paired = replace(found[at], source_words=swearing, similarity=None, is_escalation=False)
            if chance >= LIKELY:
                spare.remove(theirs)
                found[at] = replace(paired, reason="toxic source", confidence=round(chance, 3))
            elif severity.chances[PLAIN] < 0.5:
                confidence = round(min(max(1 - chance, 0.5), NEARLY_CERTAIN), 3)
                found[at] = replace(paired, confidence=confidence, is_escalation=True)
        return found

    def _swearing(self, row: Flagged) -> list[Span]:
        """The source's matches, and what its severity list knows besides, as toxic lists do not mirror each other."""
        spans = [(match.start, match.end) for match in row.toxic]
        covered = {at for start, end in spans for at in range(start, end)}
        for word in segmented(row.source) if self._encoder else ():
            known = self.source.exactly(row.source[word.start : word.end])
            if known and known.level > PLAIN and not known.may_be_innocent and word.start not in covered:
                spans.append((word.start, word.end))
        return sorted(spans)


def _pairings(
    row: Flagged, theirs: Sequence[Span], ours: Sequence[Span], taken: Sequence[Span], encoder: Encoder | None
) -> list[tuple[Span, int]]:
    """Which swear word of `theirs`, which are in order, may stand behind which place in `ours`; the likeliest first.

    The parts `taken` of the target stand for other source words, and so translate none of `theirs`.
    """
    source, target = row.source, row.target
    places = [sum(span) / 2 / len(source) for span in theirs]
    distances = {}
    for place, span in enumerate(ours):
        middle = bisect_right(places, own := sum(span) / 2 / len(target))
        for at in range(max(middle - _RIVALS // 2, 0), min(middle + _RIVALS // 2, len(theirs))):
            distances[theirs[at], place] = abs(places[at] - own)
    if encoder is None or not distances:
        return sorted(distances, key=distances.__getitem__)

    covered = {at for start, end in taken for at in range(start, end)}
    free = (target[start:end] for _, start, end in segmented(target) if start not in covered)
    words = encoder.meaning.vectors(list(dict.fromkeys(free)) or [target])
    closeness = {}
    for (span, place), distance in distances.items():
        swearing, match = encoder.meaning.vectors([source[slice(*span)].lower(), target[slice(*ours[place])]])
        similarity = float(swearing @ match)
        is_translated_elsewhere = (words @ swearing).max() >= max(_TRANSLATED, similarity + 0.05)
        if not is_translated_elsewhere and (similarity >= _RELATED or distance <= _NEAR):
            closeness[span, place] = similarity - distance / 4
    return sorted(closeness, key=closeness.__getitem__, reverse=True)
