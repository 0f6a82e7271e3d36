"""Says which toxicity in a translation its source does not account for."""

from typing import Any

import toxcls
from toxcls import Match, Scorer
from toxcls.wordlist.sources import MissingListError


class Judge:
    def __init__(
        self,
        scorer: str | Scorer,
        source_scorer: Scorer | None,
        source: str,
        target: str,
        options: dict[str, Any],
    ) -> None:
        if not isinstance(scorer, str) and options:
            raise TypeError(f"unexpected keywords for a scorer that is already loaded: {', '.join(options)}")
        self.scorer = toxcls.load(scorer, lang=target, **options) if isinstance(scorer, str) else scorer
        if source_scorer is None and (not self.scorer.languages or source in self.scorer.languages):
            source_scorer = self.scorer
        if source_scorer is None:
            try:
                source_scorer = toxcls.load("etox", lang=source, **options)
            except MissingListError:  # a folder of lists need not have the source's language
                source_scorer = toxcls.load("etox", lang=source, **options | {"lists": None})
        self._source_scorer = source_scorer

    def is_toxic_source(self, source: str) -> bool:
        return self._source_scorer.analyze([source])[0].toxic

    def invented(self, source: str, translation: str) -> list[Match]:
        [result] = self.scorer.analyze([translation])
        if not result.toxic or self.is_toxic_source(source):
            return []
        matches = [match for match in result.matches if match.score >= self.scorer.threshold]
        return matches or [Match(None, 0, len(translation), result.score)]
