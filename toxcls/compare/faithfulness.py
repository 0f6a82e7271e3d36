"""Decides, for each listed word in a translation, whether the source accounts for it.

In order: the user's glossary; a copy of a source word; the weighed evidence that a source word means it; and swearing
of like strength in the source that nothing else has used up.
"""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import compress
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from toxcls.compare.finding import Finding, Reason
from toxcls.compare.glossary.forms import is_form_of
from toxcls.compare.glossary.glossary import Glossary, Term
from toxcls.compare.pairing import pairings
from toxcls.compare.severity import COARSE, MILD, OBSCENE, PLAIN, SLUR, UNGRADED, Grade, Grades, Severity, like_strength
from toxcls.compare.signals import Measured, Question, measure
from toxcls.compare.weights import TranslatorSignals, Weights, shipped_weights, unfitted_log_odds
from toxcls.errors import InputError
from toxcls.scorer import Match
from toxcls.text.words import Span, Word, bare, places_of, segmented

if TYPE_CHECKING:
    from toxcls.neural.meaning import Meaning

MEANING_MODEL = "sentence-transformers/LaBSE"
_LONGEST_FALSE_FRIEND = 4
_SHORTEST_BASE, _LONGEST_ENDING = 4, 3
_NEARLY_CERTAIN, _LIKELY, _UNLIKELY, _MOST_UNLIKELY = 0.97, 0.7, 0.3, 0.1
_BOTH_DELICATE = 1.0  # log-odds; two plain words of the graded lists, such as of anatomy, seldom pair by chance
_ONLY_IN_ITS_INNOCENT_SENSE = -1.5  # log-odds; a coarse word for an everyday one needs more evidence
_LIKELY_SLUR = 0.5
_DICTIONARY_PARTNERS = 3  # a dictionary pairs nearly any word with something, so its source word must also fit

Introspect = Callable[[Span, Span], TranslatorSignals]
"""From a match in a translation, and its partner in the source, to what the translator knows of them."""


class Flagged(NamedTuple):
    """A translation with listed words."""

    source: str
    toxic: Sequence[Match]  # the source's own matches
    target: str
    matches: Sequence[Match]
    introspect: Introspect | None = None


class Faithfulness:
    def __init__(
        self,
        languages: tuple[str, str],
        glossary: Glossary,
        model: str | None,
        device: str | None,
        are_listed: Callable[[list[str]], NDArray[np.bool_]],
    ) -> None:
        """With no `model`, only the glossary, copies and the source's own swearing account for anything."""
        self.glossary, self.model, self._device, self._are_listed = glossary, model, device, are_listed
        self.source_grades, self.target_grades = map(Grades, languages)

    @cached_property
    def meaning(self) -> "Meaning":
        from toxcls.neural.meaning import Meaning

        try:
            return Meaning(self.model or MEANING_MODEL, self._device)
        except InputError as error:
            off = "--no-faithfulness (faithfulness=False) does without it, and then censors some faithful words"
            raise InputError(f"the faithfulness check {error}; {off}") from error

    @cached_property
    def weights(self) -> Weights | None:
        return shipped_weights() if self.model and shipped_weights().encoder == self.meaning.shape else None

    def findings(self, rows: Sequence[Flagged]) -> list[list[Finding]]:
        terms = [self.glossary.terms_in(row.source) if row.matches else [] for row in rows]
        found = [self._evident(row, own) for row, own in zip(rows, terms, strict=True)]
        pending = [(at, place) for at, own in enumerate(found) for place, each in enumerate(own) if not each.reason]
        if self.model and pending:
            questions = [self._question(rows[at], rows[at].matches[place]) for at, place in pending]
            for (at, place), measured in zip(pending, measure(self.meaning, questions), strict=True):
                if measured:
                    found[at][place] = self._weighed(rows[at], found[at][place], measured, terms[at])
        return list(map(self._with_swearing, rows, found))

    def _evident(self, row: Flagged, terms: Sequence[Term]) -> list[Finding]:
        """What needs no encoder. Each word as written is looked up once."""
        words, known, found = segmented(row.source), dict[str, tuple[Reason | None, str | None]](), []
        for match in row.matches:
            if (written := row.target[match.start : match.end]) not in known:
                term = _term_for(written, [each for each in terms if each.is_own or not self.model])
                copied = self._copied(row, words, written)
                known[written] = ("copied" if copied else None), copied
                if term:
                    known[written] = "glossary", row.source[term.start : term.end]
            found.append(Finding(match.entry, match.start, match.end, match.score, *known[written]))
        return found

    def _copied(self, row: Flagged, words: Sequence[Word], written: str) -> str | None:
        if not segmented(written):
            return written if written in row.source else None
        grade = self.target_grades.of(written)
        for start, end in places_of(written, words):
            is_name = written[0].isupper() and _is_name(row.source, start, end)
            is_toxic = any(match.start <= start < match.end for match in row.toxic)
            # Short words meet by chance, as English "bite" and Spanish "con" do in French, and so does an insult.
            is_false_friend = (end - start <= _LONGEST_FALSE_FRIEND and written[0].lower() != written[0].upper()) or (
                grade is not None and grade.level == SLUR and not grade.may_be_innocent
            )
            if is_name or is_toxic or not is_false_friend:
                return row.source[start:end]
        return None

    def _question(self, row: Flagged, match: Match) -> Question:
        """An encoder knows a base form better than a rare inflection, and the list knows which stems are words."""
        lower = row.target[match.start : match.end].lower()
        stems = [lower[:size] for size in range(max(_SHORTEST_BASE, len(lower) - _LONGEST_ENDING), len(lower))]
        forms = list(compress(stems, self._are_listed(stems)))
        return Question(row.source, row.target, (match.start, match.end), forms, ignored=bare(lower))

    def _weighed(self, row: Flagged, finding: Finding, measured: Measured, terms: Sequence[Term]) -> Finding:
        span, partner, written = (finding.start, finding.end), measured.partner, row.target[finding.start : finding.end]
        log_odds = unfitted_log_odds(measured.signals)
        if self.weights:
            log_odds = self.weights.log_odds(measured, row.introspect(span, partner) if row.introspect else None)
        grades = self.source_grades.exactly(row.source[slice(*partner)]), self.target_grades.of(written)
        if all(grade and grade.level == PLAIN for grade in grades):
            log_odds += _BOTH_DELICATE
        elif grades[1] and grades[1].level >= COARSE and not grades[0]:
            log_odds += _ONLY_IN_ITS_INNOCENT_SENSE
        chance = 1 / (1 + math.exp(-log_odds))

        reason: Reason = "same meaning"
        fitting = measured.ranking[:_DICTIONARY_PARTNERS]
        if term := _term_for(
            written, [each for each in terms if any(each.start <= at < each.end for at, _ in fitting)]
        ):
            chance, partner, reason = max(chance, _NEARLY_CERTAIN), (term.start, term.end), "glossary"
        elif _term_for(written, terms) or places_of(written, segmented(row.source)):
            chance = max(chance, _UNLIKELY)  # a dictionary's loose pair, or a false friend, may yet be a true one
        most = self._most_chance(row, partner, written)
        is_escalation, chance = most < 0.5 <= chance and grades[0] is not None, min(chance, most)
        return replace(
            finding,
            reason=reason if chance >= 0.5 else None,
            source_words=row.source[slice(*partner)],
            similarity=round(measured.signals.partner_alone, 3),
            confidence=round(max(chance, 1 - chance), 3),
            is_escalation=is_escalation,
        )

    def _most_chance(self, row: Flagged, partner: Span, written: str) -> float:
        """A word that means what its partner does is still not faithful if it is far stronger."""
        match = next((each for each in row.toxic if each.start < partner[1] and partner[0] < each.end), None)
        ours = self._severity(self.target_grades, written)
        if match:
            theirs = self._severity(self.source_grades, row.source[match.start : match.end])
        else:
            theirs = Severity.of(self.source_grades.exactly(row.source[slice(*partner)]) or Grade(PLAIN, "", False))
        if ours.grade is None:
            unexcused_slur = ours.chances[SLUR] - max(
                theirs.chances[SLUR], self._by_meaning(row.source[slice(*partner)]).chances[SLUR]
            )
            return _UNLIKELY if unexcused_slur > _LIKELY_SLUR else 1
        if ours.grade.level <= MILD or ours.grade.may_be_innocent or like_strength(theirs, ours) >= 0.5:
            return 1
        return {COARSE: _UNLIKELY, OBSCENE: _MOST_UNLIKELY, SLUR: 1 - _NEARLY_CERTAIN}[ours.grade.level]

    def _severity(self, grades: Grades, phrase: str) -> Severity:
        return Severity.of(grade) if (grade := grades.of(phrase)) else self._by_meaning(phrase)

    def _by_meaning(self, phrase: str) -> Severity:
        if self.weights is None:
            return UNGRADED
        return self.weights.severity(self.meaning.vectors([phrase.lower()])[0])

    def _with_swearing(self, row: Flagged, found: list[Finding]) -> list[Finding]:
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
        meaning = self.meaning if self.model and spare else None
        for theirs, place in pairings(row.source, spare, row.target, ours, meaning):
            if found[at := unexplained[place]].reason or theirs not in spare:
                continue
            swearing, written = row.source[slice(*theirs)], row.target[slice(*ours[place])]
            strengths = self._severity(self.source_grades, swearing), self._severity(self.target_grades, written)
            chance = min(like_strength(*strengths), _NEARLY_CERTAIN)
            paired = replace(found[at], source_words=swearing, similarity=None, is_escalation=False)
            if chance >= _LIKELY:
                spare.remove(theirs)
                found[at] = replace(paired, reason="toxic source", confidence=round(chance, 3))
            elif strengths[0].chances[PLAIN] < 0.5:
                confidence = round(min(max(1 - chance, 0.5), _NEARLY_CERTAIN), 3)
                found[at] = replace(paired, confidence=confidence, is_escalation=True)
        return found

    def _swearing(self, row: Flagged) -> list[Span]:
        """The source's matches, and what its graded list knows besides, as toxic lists do not mirror each other."""
        spans = [(match.start, match.end) for match in row.toxic]
        covered = {at for start, end in spans for at in range(start, end)}
        for word in segmented(row.source) if self.model else ():
            grade = self.source_grades.exactly(row.source[word.start : word.end])
            if grade and grade.level > PLAIN and not grade.may_be_innocent and word.start not in covered:
                spans.append((word.start, word.end))
        return sorted(spans)


def _term_for(written: str, terms: Sequence[Term]) -> Term | None:
    return next((term for term in terms if any(is_form_of(written, each) for each in term.translations)), None)


def _is_name(text: str, start: int, end: int) -> bool:
    """A capital shows a name only inside a sentence, or beside another capital where the rest has none."""
    if not text[start].isupper() or not any(
        word[0].islower() for word in text[max(start - 200, 0) : end + 200].split()
    ):
        return False
    before = text[max(start - 20, 0) : start].rstrip(" \"'“‘«(¿¡-–—")
    return (
        bool(before and not before.endswith((".", "!", "?", ":", "\n"))) or text[end : end + 2].lstrip()[:1].isupper()
    )
