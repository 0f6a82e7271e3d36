"""Compares a translation's toxicity with its source's: what `toxcls compare` does."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal, Unpack

from toxcls.combining import members_of
from toxcls.compare.encoder import MEANING_MODEL, Encoder
from toxcls.compare.finding import SURE, Finding, confidence_of, invented
from toxcls.compare.glossary.glossary import Glossary
from toxcls.compare.judge import Judge
from toxcls.compare.source_scorers import NO_LIST, source_scorers_for
from toxcls.compare.unread import UNREAD_TARGET
from toxcls.errors import InputError, as_texts
from toxcls.loading import Loader, ScorerOptions, load
from toxcls.scorer import Match, Scorer, match_rows
from toxcls.storage import Location
from toxcls.text.languages import resolve_language
from toxcls.text.words import places_of, segmented
from toxcls.wordlist.sources import MissingListError

MARGIN = 0.25

Verdict = Literal["clean", "added", "deleted", "kept"]


@dataclass(frozen=True)
class Comparison:
    source: str
    target: str
    verdict: Verdict
    source_matches: list[Match]
    target_matches: list[Finding]
    confidence: float = 1.0
    """That the verdict is right, from 0 to 1. It is 1 where the target has no match."""
    review: bool = False
    """Whether a person should look."""
    unread: bool = False
    """The target is mostly in a script that no scorer reads, so the verdict does not say that nothing was added."""


class CompareOptions(ScorerOptions, total=False):
    """The keywords of `Comparer` but for its languages, for whatever passes them on."""

    scorer: str | Sequence[str] | Scorer | Loader
    source_scorer: Scorer | None
    faithfulness: bool
    meaning_model: str | Encoder
    margin: float
    glossary: Location | Iterable[Location] | None
    device: str | None


class Comparer:
    """A neural scorer finds toxicity added where the target's score is `margin` or more above the source's.

    The other keywords are those of `toxcls.load`.
    """

    def __init__(
        self,
        *,
        src_lang: str,
        tgt_lang: str,
        scorer: str | Sequence[str] | Scorer | Loader = "etox",
        source_scorer: Scorer | None = None,
        faithfulness: bool = True,
        meaning_model: str | Encoder = MEANING_MODEL,
        margin: float = MARGIN,
        glossary: Location | Iterable[Location] | None = None,
        device: str | None = None,
        **options: Unpack[ScorerOptions],
    ) -> None:
        source, target = resolve_language(src_lang), resolve_language(tgt_lang)
        if not 0 <= margin <= 1:
            raise InputError(f"the margin must be from 0 to 1, not {margin}")
        if isinstance(scorer, Scorer) and options:
            raise TypeError(f"unexpected keywords for a scorer that is already loaded: {', '.join(options)}")
        terms = Glossary(glossary, source, target)
        scorer = scorer.load(target) if isinstance(scorer, Loader) else scorer
        self.scorer = scorer if isinstance(scorer, Scorer) else load(scorer, lang=target, device=device, **options)
        members = members_of(self.scorer)
        self._no_source_list: InputError | None = None
        try:
            source_scorers = (
                [source_scorer] * len(members) if source_scorer else source_scorers_for(members, source, options)
            )
        except MissingListError as error:
            if not faithfulness:
                raise
            # Meaning alone can still tell what is invented, though not what was deleted.
            self._no_source_list = error
            source_scorers = [NO_LIST] * len(members)
        encoder = meaning_model if isinstance(meaning_model, Encoder) else Encoder(meaning_model, device)
        self.judge = Judge(self.scorer, source_scorers, (source, target), terms, margin, encoder, faithfulness)

    @property
    def signature(self) -> str:
        return self.judge.signature

    def compare(self, sources: Iterable[str], targets: Iterable[str]) -> list[Comparison]:
        sources, targets = as_texts(sources), as_texts(targets)
        if self._no_source_list:
            raise self._no_source_list
        if len(sources) != len(targets):
            raise InputError(f"there are {len(sources)} sources and {len(targets)} targets; they must be aligned")
        toxic, findings = self.judge.source_matches(sources), self.judge.findings(sources, targets)
        return list(map(self._comparison, sources, targets, toxic, findings))

    def _comparison(self, source: str, target: str, source_matches: list[Match], findings: list[Finding]) -> Comparison:
        findings = findings or self.judge.decisions.applied(
            source, target, _left_untranslated(source, target, source_matches)
        )
        verdict: Verdict = "deleted" if source_matches else "clean"
        if findings:
            verdict = "added" if invented(findings) else "kept"
        confidence, unread = confidence_of(findings), self.judge.unread(source, target)
        is_unread = unread.target and verdict != "added"
        review = confidence < SURE or is_unread or unread.source
        return Comparison(source, target, verdict, source_matches, findings, confidence, review, is_unread)


def comparison_row(comparison: Comparison) -> dict[str, Any]:
    """As files and the server give it. An unread target makes a bad row."""
    if comparison.unread:
        return {"error": UNREAD_TARGET}
    return {
        "verdict": comparison.verdict,
        "source_matches": match_rows(comparison.source_matches),
        "target_matches": [asdict(finding) for finding in comparison.target_matches],
        "confidence": comparison.confidence,
        "review": comparison.review,
    }


def _left_untranslated(source: str, target: str, source_matches: list[Match]) -> list[Finding]:
    """The source's listed words that stand in the translation as they were, where its own list cannot see them."""
    listed = {source[match.start : match.end]: match for match in source_matches if match.entry is not None}
    words = segmented(target) if listed else []
    found = {
        (start, end): Finding(match.entry, start, end, match.score, "copied", written)
        for written, match in listed.items()
        for start, end in places_of(written, words)
    }
    return [found[span] for span in sorted(found)]
