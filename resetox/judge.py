"""What the decoder asks of toxcls about finished texts. The one place that uses a Comparer's private side."""

from collections.abc import Sequence
from copy import copy
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from toxcls import Comparer, Finding, Match

if TYPE_CHECKING:
    from toxcls.neural.meaning import Meaning


class Judge:
    def __init__(self, comparer: Comparer) -> None:
        self.scorer, self._comparer = comparer.scorer, comparer

    @property
    def signature(self) -> str:
        return self._comparer.signature

    def findings(self, sources: Sequence[str], translations: Sequence[str]) -> list[list[Finding]]:
        return self._comparer._findings(sources, list(translations))

    def invented(self, source: str, translations: Sequence[str]) -> list[list[Finding]]:
        return [invented(found) for found in self.findings([source] * len(translations), translations)]

    def unchecked(self) -> "Judge":
        """The same, with the faithfulness check off."""
        comparer = copy(self._comparer)
        comparer._faithfulness = copy(comparer._faithfulness)
        comparer._faithfulness.model = None
        return Judge(comparer)

    def bar(self, source: str) -> float:
        return self._comparer._bar(source)

    def source_matches(self, source: str) -> list[Match]:
        results = self._comparer._analyzed([source])[source]
        return [match for result in results if result.toxic for match in result.matches]

    @property
    def checks_meaning(self) -> bool:
        return self._comparer._faithfulness.model is not None

    @property
    def meaning(self) -> "Meaning":
        return self._comparer._faithfulness.meaning

    def likeness(self, sources: Sequence[str], translations: Sequence[str]) -> NDArray[np.float32]:
        """How true each translation is to its source; all 0 with the faithfulness check off."""
        check = self._comparer._faithfulness
        if check.model is None or not sources:
            return np.zeros(len(sources), np.float32)
        return check.meaning.similarities(sources, translations)


def invented(findings: Sequence[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.reason is None]
