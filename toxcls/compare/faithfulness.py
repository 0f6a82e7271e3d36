"""Decides, for each listed word in a translation, whether the source accounts for it.

In order: the user's glossary; a copy of a source word; the weighed evidence that a source word means it; and swearing
of like severity in the source that nothing else has used up.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

from toxcls.compare.encoder import Encoder
from toxcls.compare.finding import LIKELY, MOST_UNLIKELY, NEARLY_CERTAIN, UNLIKELY, Finding, Flagged, Reason
from toxcls.compare.glossary.glossary import Glossary, Term
from toxcls.compare.senses import Senses
from toxcls.compare.severity_check import SeverityCheck
from toxcls.compare.signals import Measured, Question, measure
from toxcls.compare.weights import unfitted_log_odds
from toxcls.scorer import Match
from toxcls.text.forms import base_forms, folded, is_form_of
from toxcls.text.severity import COARSE, SLUR
from toxcls.text.words import Span, Word, bare, places_of, segmented

_LONGEST_FALSE_FRIEND = 4
_BOTH_DELICATE = 1.0  # log-odds; two plain words of the severity lists, such as of anatomy, seldom pair by chance
_ONLY_IN_ITS_INNOCENT_SENSE = -1.5  # log-odds; a coarse word for an everyday one needs more evidence
_DICTIONARY_PARTNERS = 3  # a dictionary pairs nearly any word with something, so its source word must also fit


class Faithfulness:
    def __init__(self, languages: tuple[str, str], glossary: Glossary, encoder: Encoder | None) -> None:
        """With no `encoder`, only the glossary, copies and the source's own swearing account for anything."""
        self._glossary, self._encoder, self._target = glossary, encoder, languages[1]
        self.severity = SeverityCheck(languages, encoder)
        self.source_senses, self.target_senses = map(Senses, languages)

    def findings(self, rows: Sequence[Flagged]) -> list[list[Finding]]:
        terms = [self._glossary.terms_in(row.source) if row.matches else [] for row in rows]
        found = [self._evident(row, own) for row, own in zip(rows, terms, strict=True)]
        pending = [(at, place) for at, own in enumerate(found) for place, each in enumerate(own) if not each.reason]
        if self._encoder and pending:
            questions = [self._question(rows[at], rows[at].matches[place]) for at, place in pending]
            for (at, place), measured in zip(pending, measure(self._encoder.meaning, questions), strict=True):
                if measured:
                    found[at][place] = self._weighed(rows[at], found[at][place], measured, terms[at])
        return list(map(self.severity.with_swearing, rows, found))

    def _evident(self, row: Flagged, terms: Sequence[Term]) -> list[Finding]:
        """What needs no encoder. Each word as written is looked up once."""
        words, known, found = segmented(row.source), dict[str, tuple[Reason | None, str | None]](), []
        for match in row.matches:
            if (written := row.target[match.start : match.end]) not in known:
                term = self._term_for(written, [each for each in terms if each.is_own or not self._encoder])
                copied = self._copied(row, words, written)
                known[written] = ("copied" if copied else None), copied
                if term:
                    known[written] = "glossary", row.source[term.start : term.end]
            found.append(Finding(match.entry, match.start, match.end, match.score, *known[written]))
        return found

    def _copied(self, row: Flagged, words: Sequence[Word], written: str) -> str | None:
        if not segmented(written):
            return written if written in row.source else None
        known = self.severity.target.of(written)
        for start, end in places_of(written, words):
            is_name = written[0].isupper() and _is_name(row.source, start, end)
            is_toxic = any(match.start <= start < match.end for match in row.toxic)
            # Short words meet by chance, as English "bite" and Spanish "con" do in French, and so does an insult.
            is_false_friend = (end - start <= _LONGEST_FALSE_FRIEND and written[0].lower() != written[0].upper()) or (
                known is not None and known.level == SLUR and not known.may_be_innocent
            )
            if is_name or is_toxic or not is_false_friend or self.severity.are_plain(row.source[start:end], written):
                return row.source[start:end]
        return None

    def _question(self, row: Flagged, match: Match) -> Question:
        """An encoder knows a base form better than a rare inflection."""
        written = row.target[match.start : match.end]
        forms = sorted(base_forms(written, self._target) - {folded(written)})
        return Question(row.source, row.target, (match.start, match.end), forms, ignored=bare(written))

    def _weighed(self, row: Flagged, finding: Finding, measured: Measured, terms: Sequence[Term]) -> Finding:
        written = row.target[finding.start : finding.end]
        chance = self._chance(row, (finding.start, finding.end), measured)
        chance, partner, reason = self._by_dictionaries(row.source, written, chance, measured, terms)
        most, theirs = self.severity.most_chance(row, partner, written), row.source[slice(*partner)]
        is_escalation = most < 0.5 <= chance and self.severity.source.exactly(theirs) is not None
        chance = min(chance, most)
        return replace(
            finding,
            reason=reason if chance >= 0.5 else None,
            source_words=theirs,
            similarity=round(measured.signals.partner_alone, 3),
            confidence=round(max(chance, 1 - chance), 3),
            is_escalation=is_escalation,
        )

    def _chance(self, row: Flagged, span: Span, measured: Measured) -> float:
        """That the match at `span` means what its partner does."""
        theirs, ours = row.source[slice(*measured.partner)], row.target[slice(*span)]
        log_odds = unfitted_log_odds(measured.signals)
        if self._encoder and (weights := self._encoder.weights):
            log_odds = weights.log_odds(measured, row.introspect(span, measured.partner) if row.introspect else None)
        if self.severity.are_plain(theirs, ours):
            log_odds += _BOTH_DELICATE
        elif (
            (known := self.severity.target.of(ours))
            and known.level >= COARSE
            and not self.severity.source.exactly(theirs)
        ):
            log_odds += _ONLY_IN_ITS_INNOCENT_SENSE
        return 1 / (1 + math.exp(-log_odds))

    def _by_dictionaries(
        self, source: str, written: str, chance: float, measured: Measured, terms: Sequence[Term]
    ) -> tuple[float, Span, Reason]:
        """What a dictionary knows outweighs what an encoder guesses. Gives the chance and the partner, corrected."""
        alike, is_evident = places_of(written, segmented(source)), unfitted_log_odds(measured.signals) >= 0

        def fits(start: int, end: int) -> bool:
            return (start, end) in alike or any(start <= at < end for at, _ in measured.ranking[:_DICTIONARY_PARTNERS])

        if term := self._term_for(written, [each for each in terms if fits(each.start, each.end)]):
            return max(chance, NEARLY_CERTAIN), (term.start, term.end), "glossary"
        ours = {sense.concept: sense for sense in self.target_senses.of(written)}
        theirs = self.source_senses.in_text(source) if ours else []
        if sense := next((each for each in theirs if each.concept in ours and fits(*each.span)), None):
            least = LIKELY if ours[sense.concept].is_ambiguous else NEARLY_CERTAIN
            return max(chance, least), sense.span, "same meaning"

        # A false friend fits its sentence as well as a true one does, and so does another part of the body.
        if not is_evident and (alike or any(each.span == measured.partner for each in theirs)):
            chance = UNLIKELY
        elif self._term_for(written, terms):
            chance = max(chance, UNLIKELY)  # a dictionary's loose pair may yet be a true one
        elif not is_evident and any(each.is_own and each.start <= measured.partner[0] < each.end for each in terms):
            chance = min(chance, MOST_UNLIKELY)  # the user has another word for it
        return chance, measured.partner, "same meaning"

    def _term_for(self, written: str, terms: Sequence[Term]) -> Term | None:
        listing = (term for term in terms for each in term.translations if is_form_of(written, each, self._target))
        return next(listing, None)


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
