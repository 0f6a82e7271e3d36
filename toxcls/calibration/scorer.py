"""A scorer whose every score has been through a calibration."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from toxcls.calibration import stored
from toxcls.calibration.maps import UNCHANGED, ScoreMap
from toxcls.calibration.stored import Calibration
from toxcls.errors import InputError, check_threshold
from toxcls.scorer import Abilities, Adjusted, Match, Result, Scorer
from toxcls.steps.interface import Steps
from toxcls.streams.stream import StreamPlan
from toxcls.text.labels import attribute_name
from toxcls.text.languages import BUNDLED

PERSPECTIVE = "perspective"
PERSPECTIVE_THRESHOLD = 0.7  # as Perspective advises
SHIPPED = BUNDLED / "calibration"


class Calibrated(Adjusted):
    def __init__(self, raw: Scorer, calibration: Calibration, threshold: float) -> None:
        self._map, self._raw_threshold = calibration.score, calibration.score.least_reaching(check_threshold(threshold))
        super().__init__(raw.at_threshold(self._raw_threshold or 1))
        self.threshold, self._calibration = float(threshold), calibration

    @cached_property
    def abilities(self) -> Abilities:
        raw = self._scorer.abilities
        if self._raw_threshold is None:  # its verdicts are no longer those of the raw scorer at any threshold
            return Abilities(is_cheap=raw.is_cheap, scores_toxicity=raw.scores_toxicity)
        return replace(raw, scores_utf8=False, bans_exactly=False)

    @property
    def signature(self) -> str:
        return f"calibrated({self._scorer.signature}, map:{self._digest}|threshold:{self.threshold:g})"

    @cached_property
    def _digest(self) -> str:
        return self._calibration.digest

    def score(self, texts: Iterable[str]) -> NDArray[np.float32]:
        return self._map.of_all(self._scorer.score(texts))

    def bind(self, tokenizer: Any, **options: Any) -> Steps:
        return _MappedSteps(self._scorer.bind(tokenizer, **options), self._map)

    def at_threshold(self, threshold: float) -> Scorer:
        return Calibrated(self._scorer, self._calibration, threshold)

    def stream_plan(self) -> StreamPlan:
        return self._scorer.stream_plan() if self._raw_threshold else super().stream_plan()

    def _adjusted(self, text: str, raw: Result) -> Result:
        score, maps = self._map(raw.score), self._calibration.labels
        labels = {name: maps.get(attribute_name(name), UNCHANGED)(each) for name, each in raw.labels.items()}
        matches = [replace(match, score=self._map(match.score)) for match in raw.matches]
        toxic = score >= self.threshold
        return Result(
            score, toxic, labels, matches or [Match(None, 0, len(text), score)] * toxic, raw.unread and not toxic
        )


class _MappedSteps:
    def __init__(self, raw: Steps, mapped: ScoreMap) -> None:
        self._raw, self._map = raw, mapped
        self.start, self.advance = raw.start, raw.advance

    def score(self, states: ArrayLike, candidates: ArrayLike) -> NDArray[np.float32]:
        return np.asarray(self._map.of_all(self._raw.score(states, candidates)) * (np.asarray(candidates) >= 0))


def calibrated(scorer: Scorer, path: Path | None, counted: Sequence[str], signature: str) -> Scorer:
    """With no `path`, to Perspective's scale. `counted` labels make its score, which is that of `signature`."""
    known = [stored.read(each) for each in ([path] if path else sorted(SHIPPED.glob("*.json")))]
    found = next((each for each in known if each.suits(signature)), None)
    if found is None:
        fitted_for, given = " and ".join(stored.named(each.scorer) for each in known), stored.named(signature)
        cure = "use that, or fit a calibration with `toxcls calibrate`"
        raise InputError(f"{path or PERSPECTIVE} calibrates {fitted_for}, not {given}; {cure}")
    names = sorted(map(attribute_name, counted))
    if (names or ["toxicity"]) != (found.counted or ["toxicity"]):
        if len(names) != 1 or names[0] not in found.labels:
            raise InputError(f"{path or PERSPECTIVE} has no map for a score of {' and '.join(names) or 'toxicity'}")
        found = found._replace(score=found.labels[names[0]])
    return Calibrated(scorer, found, scorer.threshold)
