"""Compares a translation's toxicity with its source's: what `toxcls compare` does."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, Unpack

from toxcls.combining import members_of
from toxcls.compare.encoder import MEANING_MODEL, Encoder
from toxcls.compare.faults import faults_of, losses_of
from toxcls.compare.finding import DELETED, SURE, Finding, invented
from toxcls.compare.glossary.glossary import Glossary
from toxcls.compare.judge import Assessment, Judge
from toxcls.compare.opinion import classifier
from toxcls.compare.source_scorers import NoList, source_scorers_for, target_scorer
from toxcls.compare.unread import UNREAD_SOURCE, UNREAD_TARGET
from toxcls.errors import InputError, as_texts
from toxcls.loading import Loader, ScorerOptions
from toxcls.scorer import Match, Scorer, match_rows
from toxcls.storage import Location
from toxcls.text.languages import resolve_language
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
    """That the verdict is right, from 0.5 to 1."""
    review: bool = False
    """Whether a person should look."""
    unread: bool = False
    """The target is mostly in a script that no scorer reads, so the verdict does not say that nothing was added."""
    warnings: list[str] = field(default_factory=list)
    deleted: bool = False
    """The source's swearing was lost or softened."""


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
        if not isinstance(scorer, Scorer | Loader):
            scorer = Loader(scorer, lang=target, device=device, **options)
        self.scorer = scorer if isinstance(scorer, Scorer) else target_scorer(scorer, target, faithfulness)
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
            is_read = source in classifier().languages
            self._no_source_list = None if is_read else error
            source_scorers = [classifier() if is_read else NoList()] * len(members)
        encoder = meaning_model if isinstance(meaning_model, Encoder) else Encoder(meaning_model, device)
        if faithfulness:
            encoder.check()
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
        return list(map(self._comparison, sources, targets, self.judge.assess(sources, targets)))

    def _comparison(self, source: str, target: str, assessment: Assessment) -> Comparison:
        findings, confidence, toxic, is_softened = assessment
        verdict: Verdict = "deleted" if toxic else "clean"
        if findings:
            verdict = "added" if invented(findings) else "kept"
        unread = self.judge.unread(source, target)
        faults = faults_of(source, target, self.judge.languages) or losses_of(source, target)
        is_unread, is_deleted = unread.target and verdict != "added", is_softened or verdict == "deleted"
        is_accepted = self.judge.decisions.accepts(source, target)
        faults = [] if is_accepted else faults + [UNREAD_SOURCE] * unread.source
        is_doubted = confidence < SURE and (bool(findings) or not is_accepted)
        review, warnings = is_doubted or is_unread or bool(faults), faults + [DELETED] * is_deleted
        return Comparison(source, target, verdict, toxic, findings, confidence, review, is_unread, warnings, is_deleted)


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
        "warnings": comparison.warnings,
        "deleted": comparison.deleted,
    }
