"""Sets the severity of a translation's words against that of its source's."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence

from toxcls.compare.encoder import Encoder
from toxcls.compare.finding import Finding, Flagged
from toxcls.compare.severity import UNKNOWN_SEVERITY, SeverityChances, SeverityList, like_severity
from toxcls.compare.signals import Fit, Measured
from toxcls.scorer import Match
from toxcls.text.severity import MILD, OBSCENE, PLAIN, Severity
from toxcls.text.words import Span, overlap, segmented

_RIVALS = 8  # of a text's many swear words, only so many around a match are tried for it
_PLAIN_WORD = Severity(PLAIN, "", False)
NO_FIT = Fit(0, 0, -1)


class SeverityCheck:
    def __init__(self, languages: tuple[str, str], encoder: Encoder | None) -> None:
        self.source, self.target = map(SeverityList, languages)
        self._encoder = encoder

    def are_plain(self, theirs: str, ours: str) -> bool:
        severities = self.source.exactly(theirs), self.target.of(ours)
        return all(known and known.level == PLAIN for known in severities)

    def theirs(self, row: Flagged, span: Span) -> SeverityChances:
        """Of a source's words. Those that no list has are plain."""
        if match := next(filter(None, map(row.toxic_at.get, range(*span))), None):
            phrase = row.source[match.start : match.end]
            return SeverityChances.of(known) if (known := self.source.of(phrase)) else self.by_meaning(phrase)
        return SeverityChances.of(self.source.exactly(row.source[slice(*span)]) or _PLAIN_WORD)

    def ours(self, phrase: str, theirs: SeverityChances) -> SeverityChances:
        """A guessed severity counts only where it tells against the word."""
        if known := self.target.of(phrase):
            return SeverityChances.of(known)
        guess = self.target.guessed(phrase)
        if guess and guess.level > MILD and not guess.may_be_innocent:
            ours = SeverityChances.of(guess)
            if like_severity(theirs, ours) < 0.5:
                return ours
        return self.by_meaning(phrase)

    def by_meaning(self, phrase: str) -> SeverityChances:
        if not (self._encoder and (weights := self._encoder.weights)):
            return UNKNOWN_SEVERITY
        return weights.severity(self._encoder.meaning.vectors([phrase.lower()])[0])

    def is_at_least(self, phrase: str, level: int) -> bool:
        """Of a word of the translation, in its worst sense."""
        return bool(self.ours(phrase, SeverityChances.of(_PLAIN_WORD)).chances[level:].sum() >= 0.5)

    def is_softened(self, source: str, toxic: Sequence[Match], target: str, found: Sequence[Finding]) -> bool:
        """Whether the source swears, and the translation does not, or more mildly by over one level."""
        theirs = [each.entry and self.source.of(source[each.start : each.end]) for each in toxic]
        if all(known and known.level == PLAIN for known in theirs):
            return False
        ours = [self.target.of(target[each.start : each.end]) if each.entry else None for each in found]
        strongest = max((min(known.level, OBSCENE) for known in theirs if known), default=MILD)
        return all(known and (known.level == PLAIN or known.level < strongest - 1) for known in ours)

    def swearing_behind(
        self, row: Flagged, found: Sequence[Finding], measured: Mapping[int, Measured | None]
    ) -> dict[int, tuple[Span, Fit]]:
        """For the places in `found` that are still open, the source's swear word that each may stand for.

        Swear words translate loosely, but each stands behind one match at most.
        """
        used = Counter(each.source_words.casefold() for each in found if each.reason and each.source_words)
        spare = []
        for start, end in self._swearing(row):
            if used[word := row.source[start:end].casefold()]:
                used[word] -= 1
            else:
                spare.append((start, end))
        places, pairs = [middle_of(span, row.source) for span in spare], []
        for at, own in measured.items():
            near = bisect_right(places, place := middle_of((found[at].start, found[at].end), row.target))
            for start, end in spare[max(near - _RIVALS // 2, 0) : near + _RIVALS // 2]:
                fits = (fit for word, fit in (own.fits.items() if own else ()) if overlap((start, end), word))
                fit, distance = next(fits, NO_FIT), abs(middle_of((start, end), row.source) - place)
                pairs.append((fit.alone + fit.in_context - distance / 4, at, (start, end), fit))
        behind, left = dict[int, tuple[Span, Fit]](), set(spare)
        for _, at, span, fit in sorted(pairs, reverse=True):
            if at not in behind and span in left:
                behind[at] = span, fit
                left.remove(span)
        return behind

    def _swearing(self, row: Flagged) -> list[Span]:
        """The source's matches, and what its severity list knows besides, as toxic lists do not mirror each other."""
        spans = [(match.start, match.end) for match in row.toxic]
        for word in segmented(row.source) if self._encoder else ():
            known = self.source.exactly(row.source[word.start : word.end])
            if known and known.level > PLAIN and word.start not in row.toxic_at:
                spans.append((word.start, word.end))
        return sorted(spans)


def middle_of(span: Span, text: str) -> float:
    return sum(span) / 2 / len(text)
