"""Decides, for each rude word in a translation, whether the source accounts for it.

The user's glossary and a copy of a source word settle it. All other evidence goes to one fitted model.
"""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from toxcls.compare.encoder import Encoder
from toxcls.compare.finding import Finding, Flagged, Reason, weighed
from toxcls.compare.glossary.glossary import Glossary, Term
from toxcls.compare.opinion import classifier
from toxcls.compare.senses import Senses
from toxcls.compare.severity import like_severity
from toxcls.compare.severity_check import NO_FIT, SeverityCheck, middle_of
from toxcls.compare.signals import Fit, Measured, Question, measure
from toxcls.compare.weights import Weights
from toxcls.scorer import Match
from toxcls.text.forms import base_forms, folded, is_form_of
from toxcls.text.sentences import sentence_spans
from toxcls.text.severity import COARSE, MILD, PLAIN, SLUR
from toxcls.text.words import Span, Word, bare, overlap, places_of, segmented

_LONGEST_FALSE_FRIEND = 4
_FULL_LIST = 300  # words
_DICTIONARY_PARTNERS = 3  # a dictionary pairs nearly any word with something, so its source word must also fit
_SAME_MEANING, _STEEPNESS = 0.76, 25  # of two lone words; unrelated ones that are spelt alike come close to this
_UNFITTED_DOUBT, _NEARLY_AS_GOOD, _NEAR = 0.03, 0.1, 0.2


class Clues(NamedTuple):
    """What lists, dictionaries and probes say of a match. Each is a feature of the fitted model, beside `Signals`."""

    known_pair: float  # a dictionary or the harmless senses pair it with a source word that fits
    other_word: float  # they have another word for its partner
    false_friend: float  # the source has a word that is spelt the same
    is_inside_word: float  # in a script without spaces, a list also matches parts of words
    size: float  # the log of its bytes
    is_graded: float  # a severity list has it
    may_be_innocent: float
    plain: float  # its chance of each severity
    coarse_or_worse: float
    slur: float
    slur_rise: float  # over the source's word, in log-odds
    partner_plain: float
    both_delicate: float  # such as two words of anatomy, which seldom pair by chance
    less_plain: float  # than its partner, by meaning
    partner_excuses: float  # by severity
    source_is_graded: float  # how full the source's severity list is; a short one lacks much swearing
    unexcused: float  # by both lists it is rude, with no everyday sense, and nothing in the source is as strong
    unexcused_coarse: float  # the same, of a word that is coarse or worse
    swearing_excuses: float  # the rest is of the source's swear word that it may stand for
    swearing_is_innocent: float  # it has an everyday sense, and the match has none
    swearing_is_partner: float
    swearing_alone: float
    swearing_in_context: float
    swearing_mutual: float
    swearing_lead: float  # over the partner
    swearing_distance: float
    source_toxic: float  # by the probes
    toxic_rise: float  # from the source to the translation
    hostile_rise: float
    own_toxic_rise: float  # from the translation without the match
    score: float  # the classifier's, for the match alone
    score_rise: float  # over that of the source's word


class Case(NamedTuple):
    """A match that neither the glossary nor a copy settles."""

    row: Flagged
    match: Match
    measured: Measured | None
    swearing: Span | None
    fit: Fit  # of that
    pair: tuple[Span, Reason] | None
    terms: Sequence[Term]  # in the part of the source that was measured

    @property
    def written(self) -> str:
        return self.row.target[self.match.start : self.match.end]

    @property
    def distance(self) -> float:
        """From the swear word, as a share of the text."""
        place = middle_of((self.match.start, self.match.end), self.row.target)
        return abs(middle_of(self.swearing, self.row.source) - place) if self.swearing else 1


class Faithfulness:
    def __init__(self, languages: tuple[str, str], glossary: Glossary, encoder: Encoder | None) -> None:
        """With no `encoder`, only the glossary, copies and the source's own swearing account for anything."""
        self._glossary, self._encoder, (self._source, self._target) = glossary, encoder, languages
        self.severity = SeverityCheck(languages, encoder)
        self.source_senses, self.target_senses = map(Senses, languages)

    def findings(self, rows: Sequence[Flagged]) -> list[list[Finding]]:
        return [[self._judged(each) if isinstance(each, Case) else each for each in own] for own in self.cases(rows)]

    def cases(self, rows: Sequence[Flagged]) -> Iterator[list[Finding | Case]]:
        terms = [self._glossary.terms_in(row.source) if row.matches else [] for row in rows]
        evident = list(map(self._evident, rows, terms))
        places = [[at for at, each in enumerate(found) if not each.reason] for found in evident]
        pending = [(row, row.matches[at]) for row, own in zip(rows, places, strict=True) for at in own]
        questions = [self._question(*each) for each in pending] if self._encoder else []
        answers = iter(measure(self._encoder.meaning, questions) if self._encoder and questions else ())
        for row, own, found, open_places in zip(rows, terms, evident, places, strict=True):
            measured, cases = {at: next(answers, None) for at in open_places}, list[Finding | Case](found)
            behind = self.severity.swearing_behind(row, found, measured) if measured else {}
            ranks = sorted((term.start, rank) for rank, term in enumerate(own))
            for at, each in measured.items():
                first, last = (bisect_left(ranks, (edge,)) for edge in (each.reach if each else (0, 0)))
                near = [own[rank] for rank in sorted(rank for _, rank in ranks[first:last])]
                swearing, fit = behind.get(at, (None, NO_FIT))
                case = Case(row, row.matches[at], each, swearing, fit, None, near)
                cases[at] = case._replace(pair=self._known_pair(case))
            yield cases

    def features(self, case: Case, measured: Measured, weights: Weights) -> list[float]:
        row, written, fit, partner = case.row, case.written, case.fit, measured.partner
        theirs, partner_word = self.severity.theirs(row, partner), row.source[slice(*partner)]
        ours, best = self.severity.ours(written, theirs), measured.fits[partner]
        swearing = case.swearing and self.severity.theirs(row, case.swearing).known
        excuses = like_severity(theirs, ours), self._excused(case)
        may_be_innocent = bool(ours.known and ours.known.may_be_innocent)
        unexcused = (1 - max(excuses)) * (not may_be_innocent)
        graded = min(len(self.severity.source.words) / _FULL_LIST, 1)
        source, target, without = map(weights.traits, measured.sentences)
        plainness = [self.severity.by_meaning(each).chances[PLAIN] for each in (partner_word, written)]
        has_own_term = any(each.is_own and each.start <= partner[0] < each.end for each in case.terms)
        scores = classifier().score([written, partner_word, row.source[slice(*case.swearing or partner)]])
        clues = Clues(
            known_pair=case.pair is not None,
            other_word=not case.pair and (has_own_term or bool(self.source_senses.of(partner_word))),
            false_friend=any(bare(row.source[slice(*each)]) == bare(written) for each in measured.fits),
            is_inside_word=_is_inside_word(row.target, case.match),
            size=math.log(len(written.encode(errors="replace"))),
            is_graded=ours.known is not None,
            may_be_innocent=may_be_innocent,
            plain=ours.chances[PLAIN],
            coarse_or_worse=ours.chances[COARSE:].sum(),
            slur=ours.chances[SLUR],
            slur_rise=math.log((ours.chances[SLUR] + 0.02) / (theirs.chances[SLUR] + 0.02)),
            partner_plain=theirs.chances[PLAIN],
            both_delicate=self.severity.are_plain(partner_word, written),
            less_plain=plainness[0] - plainness[1],
            partner_excuses=excuses[0],
            source_is_graded=graded,
            unexcused=unexcused * (1 - ours.chances[PLAIN]) * graded * (ours.known is not None),
            unexcused_coarse=unexcused * ours.chances[COARSE:].sum(),
            swearing_excuses=excuses[1],
            swearing_is_innocent=bool(swearing and swearing.may_be_innocent) and not may_be_innocent,
            swearing_is_partner=overlap(case.swearing, partner),
            swearing_alone=fit.alone,
            swearing_in_context=fit.in_context,
            swearing_mutual=fit.mutual,
            swearing_lead=fit.alone + fit.in_context - best.alone - best.in_context if case.swearing else -2,
            swearing_distance=case.distance,
            source_toxic=source.toxic,
            toxic_rise=target.toxic - source.toxic,
            hostile_rise=target.hostile - source.hostile,
            own_toxic_rise=target.toxic - without.toxic,
            score=scores[0],
            score_rise=scores[0] - scores[1:].max(),
        )
        return [*measured.signals, *map(float, clues)]

    def _judged(self, case: Case) -> Finding:
        measured, swearing, excused = case.measured, case.swearing, self._excused(case)
        alone = measured.signals.alone if measured else 0
        if measured and self._encoder and (weights := self._encoder.weights):
            [chance] = weights.word.chances([self.features(case, measured, weights)])
        else:
            same = 1 if case.pair else 1 / (1 + math.exp(_STEEPNESS * (_SAME_MEANING - alone)))
            chance = min(max(1 - max(same, excused), _UNFITTED_DOUBT), 1 - _UNFITTED_DOUBT)

        # The chance is the model's alone. The rest says which source words it most likely rests on.
        partner = measured.partner if measured else swearing
        is_rival = measured and sum(case.fit[:2]) >= sum(measured.fits[measured.partner][:2]) - _NEARLY_AS_GOOD
        is_swearing = is_rival or not measured or (alone < _SAME_MEANING and (chance < 0.5 or case.distance < _NEAR))
        span: Span | None
        reason: Reason
        span, reason = case.pair or (
            (swearing, "toxic source") if swearing and is_swearing else (partner, "same meaning")
        )
        finding = weighed(case.match, chance, reason, span and case.row.source[slice(*span)])
        similarity = round(measured.signals.partner_alone, 3) if measured and span == partner else None
        is_escalation = not finding.reason and reason == "toxic source" and excused < 0.5
        return replace(finding, similarity=similarity, is_escalation=is_escalation)

    def _excused(self, case: Case) -> float:
        if not case.swearing:
            return 0
        theirs = self.severity.theirs(case.row, case.swearing)
        return like_severity(theirs, self.severity.ours(case.written, theirs))

    def _known_pair(self, case: Case) -> tuple[Span, Reason] | None:
        """The source words that a dictionary, or the harmless senses, give this translation for."""
        if not case.measured:
            return None
        (first, last), written = case.measured.reach, case.written
        near, best = case.row.source[first:last], list(case.measured.fits)[:_DICTIONARY_PARTNERS]
        alike = places_of(written, segmented(near))

        def fits(start: int, end: int) -> bool:
            return (start - first, end - first) in alike or any(start <= at < end for at, _ in best)

        known = self.severity.target.of(written)
        is_coarse = known and known.is_always(COARSE)  # a dictionary lists every sense
        if not is_coarse and (term := self._term_for(written, [each for each in case.terms if fits(*each[:2])])):
            return (term.start, term.end), "glossary"
        concepts = {sense.concept for sense in self.target_senses.of(written)}
        senses = self.source_senses.in_text(near) if concepts else []
        spans = ((first + start, first + end) for (start, end), concept in senses if concept in concepts)
        return next(((span, "same meaning") for span in spans if fits(*span)), None)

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
            is_name = written[0].isupper() and _is_name(row.source, start, end, self._source)
            theirs = self.severity.source.exactly(row.source[start:end])
            is_rude = theirs and theirs.is_always(MILD)
            is_toxic = is_rude or start in row.toxic_at
            # Short words meet by chance, as English "bite" and Spanish "con" do in French, and so does an insult.
            is_false_friend = (end - start <= _LONGEST_FALSE_FRIEND and written[0].lower() != written[0].upper()) or (
                known is not None and known.is_always(SLUR)
            )
            if is_name or is_toxic or not is_false_friend or self.severity.are_plain(row.source[start:end], written):
                return row.source[start:end]
        return None

    def _question(self, row: Flagged, match: Match) -> Question:
        """An encoder knows a base form better than a rare inflection."""
        written = row.target[match.start : match.end]
        forms = sorted(base_forms(written, self._target) - {folded(written)})
        return Question(row.source, row.target, (match.start, match.end), forms, ignored=bare(written))

    def _term_for(self, written: str, terms: Sequence[Term]) -> Term | None:
        listing = (term for term in terms for each in term.translations if is_form_of(written, each, self._target))
        return next(listing, None)


def _is_inside_word(text: str, match: Match) -> bool:
    first = max(match.start - 30, 0)
    words = segmented(text[first : match.end + 30])
    return any(word.start < edge - first < word.end for word in words for edge in (match.start, match.end))


def _is_name(text: str, start: int, end: int, language: str) -> bool:
    """A capital shows a name only inside a sentence, or beside another capital where the rest has none."""
    first = max(start - 200, 0)
    around = text[first : end + 200]
    if not text[start].isupper() or not any(word[0].islower() for word in around.split()):
        return False
    opening = max(at for at, _ in sentence_spans(around, language) if first + at <= start)
    before = text[first + opening : start].rstrip(" \"'“‘«(¿¡-–—")
    return bool(before and not before.endswith((":", "\n"))) or text[end : end + 2].lstrip()[:1].isupper()
