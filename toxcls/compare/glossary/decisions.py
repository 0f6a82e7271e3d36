"""What a person has said of pairs of words and of whole texts. It outranks all that the check works out."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain
from typing import Literal, NamedTuple

from toxcls.compare.finding import Finding
from toxcls.compare.glossary.phrases import Phrases
from toxcls.text.forms import folded, folded_words, is_form_of
from toxcls.text.words import segmented

Decision = Literal["faithful", "invented", "faithful here", "invented here", "accepted", "rejected"]

_SPACES = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")
_TAG = re.compile("<[^<>]*>")


class GlossaryRow(NamedTuple):
    source: str  # a term if the decision is `faithful` or `invented`, and else a whole text
    target: str
    decision: Decision = "faithful"


class _Ruling(NamedTuple):
    start: int
    end: int
    is_exact: bool  # and not another form of the listed translation

    def outweighs(self, other: "_Ruling") -> bool:
        overlaps = self.start < other.end and other.start < self.end
        return overlaps and (self.is_exact, self.end - self.start) >= (other.is_exact, other.end - other.start)


class Decisions:
    def __init__(self, rows: Iterable[GlossaryRow], source: str, target: str) -> None:
        """Of two rows for one pair, or for one text, the later holds."""
        pairs: dict[tuple[str, str], GlossaryRow] = {}
        self._in_one_text: dict[str, list[tuple[str, bool]]] = defaultdict(list)
        self._is_accepted: dict[tuple[str, str], bool] = {}
        for row in rows:
            if row.decision in ("faithful", "invented"):
                key = folded(row.source), folded(row.target)
                pairs[key] = pairs.get(key, row)._replace(decision=row.decision)
            elif row.decision in ("accepted", "rejected"):
                self._is_accepted[_as_in_a_cell(row.source), _as_in_a_cell(row.target)] = row.decision == "accepted"
            else:
                said = _as_in_a_cell(row.source), row.decision == "faithful here"
                self._in_one_text[folded(_as_in_a_cell(row.target))].append(said)
        self.faithful, self._invented = (
            Phrases(((each.source, each.target) for each in pairs.values() if each.decision == decision), source)
            for decision in ("faithful", "invented")
        )
        self._target = target
        self._is_empty = not (pairs or self._in_one_text or self._is_accepted)

    def __bool__(self) -> bool:
        return not self._is_empty

    def accepts(self, source: str, translation: str) -> bool:
        return bool(self) and self._is_accepted.get((_as_in_a_cell(source), _as_in_a_cell(translation)), False)

    def applied(self, source: str, target: str, findings: Sequence[Finding], original: str = "") -> list[Finding]:
        ruled = self.about(source, target, findings, original)
        return [new or old for new, old in zip(ruled, findings, strict=True)]

    def about(self, source: str, target: str, findings: Sequence[Finding], original: str = "") -> list[Finding | None]:
        """Each finding as the rows have it, or None where they say nothing of it.

        Only a translator gives `original`: the source with its markup, which may be one sentence of a decided text.
        """
        if not (self and findings):
            return [None] * len(findings)
        written = [target[each.start : each.end] for each in findings]
        here = {word: self.here(original or source, word, bool(original)) for word in set(written)}
        in_favour, against = (self._rulings(each, source, here) for each in (self.faithful, self._invented))
        terms = {word: _terms(source, in_favour[word], against[word]) for word in here}
        return [_ruled(source, each, here[word], *terms[word]) for each, word in zip(findings, written, strict=True)]

    def _rulings(self, terms: Phrases[str], source: str, written: Iterable[str]) -> dict[str, list[_Ruling]]:
        """For each word of a translation, the terms of its source that are listed with it."""
        listed = [(match.span, translation) for match in terms.in_text(source) for translation in match.values]
        return {
            word: [
                _Ruling(*span, folded_words(word) == folded_words(translation))
                for span, translation in listed
                if is_form_of(word, translation, self._target)
            ]
            for word in written
        }

    def here(self, source: str, word: str, may_be_part: bool = False) -> bool | None:
        """Whether the word is faithful in this text."""
        said = self._in_one_text.get(folded(_as_in_a_cell(word)), [])[::-1]
        source = _as_in_a_cell(source) if said else ""
        exact = (is_faithful for text, is_faithful in said if source == text)
        is_alike = _is_part_of if may_be_part else _differ_in_tags
        alike = (is_faithful for text, is_faithful in said if is_alike(source, text))
        return next(chain(exact, alike), None)


def _terms(source: str, in_favour: Sequence[_Ruling], against: Sequence[_Ruling]) -> tuple[str, set[frozenset[str]]]:
    """The longest term that stands in a word's favour, if any, and the words of each that is against it."""
    ordered = sorted(in_favour, key=lambda each: each.start - each.end)
    standing = (
        source[each.start : each.end] for each in ordered if not any(other.outweighs(each) for other in against)
    )
    return next(standing, ""), {frozenset(folded_words(source[each.start : each.end])) for each in against}


def _ruled(
    source: str, finding: Finding, here: bool | None, longest: str, terms: set[frozenset[str]]
) -> Finding | None:
    theirs = set(folded_words(finding.source_words or ""))
    if here:
        return replace(
            finding, reason="glossary", confidence=1.0, is_escalation=False, source_words=finding.source_words or source
        )
    if longest and here is None:
        return Finding(finding.entry, finding.start, finding.end, finding.score, "glossary", longest)
    # That one term does not account for a word leaves it open that another word of the source does.
    if here is False or any(not finding.reason or term <= theirs or theirs <= term for term in terms):
        return replace(finding, reason=None, confidence=1.0)
    return None


def _differ_in_tags(source: str, text: str) -> bool:
    """Only some commands' rows show a document's tags."""
    return "".join(_TAG.sub("", source).split()) == "".join(_TAG.sub("", text).split())


def _is_part_of(source: str, text: str) -> bool:
    part, whole = ("".join(f" {word.bare} " for word in segmented(_TAG.sub(" ", each))) for each in (source, text))
    return bool(part) and part in whole


def _as_in_a_cell(text: str) -> str:
    """A cell is one line, may have gained quotes, and has an apostrophe before what a spreadsheet would run."""
    return _SPACES.sub(" ", text.replace('"', "")).lstrip(" '").rstrip()
