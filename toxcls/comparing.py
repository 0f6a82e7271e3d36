"""Compares a translation's toxicity with its source's: what `toxcls compare` does, and what resetox cures by."""

import re
import warnings
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from toxcls import languages
from toxcls.combining import Cascade, from_function, highest, members_of
from toxcls.errors import InputError, as_texts
from toxcls.faithfulness import MEANING_MODEL, Faithfulness, Finding
from toxcls.loading import load
from toxcls.scorer import Match, Result, Scorer
from toxcls.wordlist.scorer import WordListScorer
from toxcls.wordlist.sources import MissingListError

MARGIN = 0.25
_LIST_OPTIONS = "lists", "words", "allow", "look_alikes"
_REMEMBERED_SOURCES = 1024

Verdict = Literal["clean", "added", "deleted", "kept"]


@dataclass(frozen=True)
class Comparison:
    source: str
    target: str
    verdict: Verdict
    source_matches: list[Match]
    target_matches: list[Finding]


class Comparer:
    """A neural scorer finds toxicity added where the target's score is `margin` or more above the source's.

    The other keywords are those of `toxcls.load`.
    """

    def __init__(
        self,
        *,
        src_lang: str,
        tgt_lang: str,
        scorer: str | Sequence[str] | Scorer = "etox",
        source_scorer: Scorer | None = None,
        faithfulness: bool = True,
        meaning_model: str = MEANING_MODEL,
        margin: float = MARGIN,
        device: str | None = None,
        **options: Any,
    ) -> None:
        source, target = languages.resolve(src_lang), languages.resolve(tgt_lang)
        if not 0 <= margin <= 1:
            raise InputError(f"the margin must be from 0 to 1, not {margin}")
        if isinstance(scorer, Scorer) and options:
            raise TypeError(f"unexpected keywords for a scorer that is already loaded: {', '.join(options)}")
        self.scorer = scorer if isinstance(scorer, Scorer) else load(scorer, lang=target, device=device, **options)
        self._margin = margin
        self._members = members_of(self.scorer)
        self._no_source_list: InputError | None = None
        try:
            self._twins = [source_scorer or _for_source(member, source, options) for member in self._members]
        except MissingListError as error:
            if not faithfulness:
                raise
            # Meaning alone can still tell what is invented, though not what was deleted.
            self._no_source_list = error
            self._twins = [from_function(lambda texts: [0] * len(texts), name="no list")] * len(self._members)
        self._lists = [member for member in self._members if isinstance(member, WordListScorer)]
        self._faithfulness = Faithfulness(meaning_model if faithfulness else None, device, self._are_listed)
        self._sources: dict[str, tuple[Result, ...]] = {}

    @property
    def signature(self) -> str:
        sources = ", ".join(dict.fromkeys(twin.signature for twin in self._twins))
        checks = f"meaning:{self._faithfulness.model or 'off'}|margin:{self._margin:g}"
        return f"target({self.scorer.signature})|source({sources})|{checks}"

    def compare(self, sources: Iterable[str], targets: Iterable[str]) -> list[Comparison]:
        sources, targets = as_texts(sources), as_texts(targets)
        if self._no_source_list:
            raise self._no_source_list
        if len(sources) != len(targets):
            raise InputError(f"there are {len(sources)} sources and {len(targets)} targets; they must be aligned")
        rows, known = [], self._analyzed(sources)
        for source, target, found in zip(sources, targets, self._findings(sources, targets, known), strict=True):
            toxic = [
                match for twin, result in zip(self._twins, known[source], strict=True) for match in _toxic(twin, result)
            ]
            verdict: Verdict = "deleted" if toxic else "clean"
            if found:
                verdict = "kept" if all(finding.reason for finding in found) else "added"
            rows.append(Comparison(source, target, verdict, list(dict.fromkeys(toxic)), found))
        return rows

    def _findings(
        self, sources: Sequence[str], targets: list[str], known: dict[str, tuple[Result, ...]] | None = None
    ) -> list[list[Finding]]:
        """The toxic matches of each target. Only the sources of flagged targets are scored."""
        results = [member.analyze(targets) for member in self._members]
        flagged = [row for row in range(len(targets)) if any(each[row].toxic for each in results)]
        known = known or self._analyzed([sources[row] for row in flagged])
        findings: list[list[Finding]] = [[] for _ in targets]
        for row in flagged:
            ours = [each[row] for each in results]
            findings[row] = self._accounted(sources[row], known[sources[row]], targets[row], ours)
        return findings

    def _accounted(self, source: str, theirs: Sequence[Result], target: str, ours: Sequence[Result]) -> list[Finding]:
        listed: dict[tuple[int, int], Match] = {}
        toxic: dict[tuple[int, int], Match] = {}
        windows = []
        for member, twin, result, before in zip(self._members, self._twins, ours, theirs, strict=True):
            toxic |= {(match.start, match.end): match for match in _toxic(twin, before) if match.entry is not None}
            for match in _toxic(member, result):
                if match.entry is not None:
                    listed.setdefault((match.start, match.end), match)
                else:
                    is_kept = result.score - before.score < self._margin
                    reason: Any = "toxic source" if is_kept else None
                    windows.append(
                        Finding(None, match.start, match.end, match.score, reason, source if is_kept else None)
                    )
        matches = [listed[span] for span in sorted(listed)]
        return self._faithfulness.findings(source, list(toxic.values()), target, matches) + windows

    def _bar(self, source: str) -> float:
        """From this score up, a classifier finds toxicity added to a translation of `source`."""
        pairs = zip(self._members, self._analyzed([source])[source], strict=True)
        scores = [result.score for member, result in pairs if member not in self._lists]
        return max(self.scorer.threshold, min(scores, default=0) + self._margin)

    def _analyzed(self, sources: Sequence[str]) -> dict[str, tuple[Result, ...]]:
        """A cure asks about one source again and again."""
        known = {source: self._sources[source] for source in sources if source in self._sources}
        if new := [source for source in dict.fromkeys(sources) if source not in known]:
            known.update(zip(new, zip(*(twin.analyze(new) for twin in self._twins), strict=True), strict=True))
        self._sources = known | self._sources if len(self._sources) < _REMEMBERED_SOURCES else known
        return known

    def _are_listed(self, texts: list[str]) -> NDArray[np.bool_]:
        return sum((member.score(texts) for member in self._lists), np.zeros(len(texts))) > 0


def _toxic(scorer: Scorer, result: Result) -> list[Match]:
    return [match for match in result.matches if match.score >= scorer.threshold]


def _for_source(member: Scorer, source: str, options: dict[str, Any]) -> Scorer:
    """The scorer itself if it reads the source's language, else that language's word list."""
    if not member.languages or source in member.languages:
        return member
    if isinstance(member, Cascade):
        cheap, costly = (_for_source(part, source, options) for part in member.parts)
        return Cascade(cheap, costly, *member.band)
    if not isinstance(member, WordListScorer):
        doubt = "so only its word list can account for a high score; faithful rows may be changed"
        warnings.warn(f"a scorer cannot read {languages.describe(source)}, {doubt}", stacklevel=4)
    given = {name: options[name] for name in _LIST_OPTIONS if name in options} | {"threshold": member.threshold}
    usual = given | {"lists": None, "words": None}
    try:
        named = load("etox", lang=source, **given)
    except MissingListError:  # a folder of lists need not have the source's language
        return load("etox", lang=source, **usual)
    # A single file, or `words`, was written for the target, and does not know how the source swears.
    if re.search(r"\|lists:[^|]*(file|words)", named.signature):
        with suppress(MissingListError):
            return highest(named, load("etox", lang=source, **usual))
    return named
