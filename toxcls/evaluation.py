"""How well a scorer agrees with labels, and whom it wrongs: what `toxcls eval` does."""

from collections.abc import Iterable, Sequence
from os import PathLike
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from toxcls.errors import InputError, as_texts
from toxcls.scorer import Scorer
from toxcls.statistics import Estimate, bootstrap, share

__all__ = ["Group", "Report", "evaluate", "plot"]

_CURVE_POINTS = 200
_PLOTTED_GROUPS = 25


class Group(NamedTuple):
    name: str
    clean: int
    toxic: int
    false_alarms: Estimate | None
    recall: Estimate | None


class Report(NamedTuple):
    """A figure is None where the labels leave it undefined."""

    signature: str
    rows: int
    toxic: int
    threshold: float
    auc: Estimate | None
    precision: Estimate | None
    recall: Estimate | None
    f1: Estimate | None
    false_alarms: Estimate | None
    suggested_threshold: float | None  # the one with the best F1 on these rows
    suggested_f1: float | None
    groups: list[Group]  # the most wronged first
    curve: list[tuple[float, float, float]]  # false alarms, recall and precision, as the threshold falls


class Ranking:
    """Rows sorted once, so that each resample costs only a few sums."""

    def __init__(self, scores: NDArray[Any], toxic: NDArray[np.bool_]) -> None:
        self.levels, self._level_of = np.unique(-scores, return_inverse=True)
        self.levels, self._toxic = -self.levels, toxic

    def counts(self, weights: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
        """The toxic and the clean rows at each score, from the highest down."""
        toxic, clean = (np.bincount(self._level_of, weights * kind) for kind in (self._toxic, ~self._toxic))
        return toxic, clean

    def auc(self, weights: NDArray[Any]) -> float:
        toxic, clean = self.counts(weights)
        return float(clean @ (toxic.cumsum() - toxic / 2) / (toxic.sum() * clean.sum()))


def evaluate(scorer: Scorer, texts: Iterable[str], labels: ArrayLike, *, groups: Sequence[str] | None = None) -> Report:
    """A label from 0.5 up means toxic."""
    rows, toxic = as_texts(texts), np.asarray(labels, float) >= 0.5
    if not rows or toxic.shape != (len(rows),) or (groups is not None and len(groups) != len(rows)):
        raise InputError(
            "there must be one label, and one group if any, for each text" if rows else "there are no rows"
        )
    scores = scorer.score(rows)
    flagged, ranking = scores >= scorer.threshold, Ranking(scores, toxic)

    def figures(drawn: NDArray[Any]) -> list[float]:
        hits, alarms, faults = drawn @ (flagged & toxic), drawn @ flagged, drawn @ toxic
        f1 = 2 * hits / (alarms + faults) if faults else np.nan
        return [ranking.auc(drawn), hits / alarms if faults else np.nan, hits / faults, f1]

    auc, precision, recall, f1 = bootstrap(figures, len(rows))
    suggested = best_f1 = None
    curve = []
    if auc:
        hits, false = (counts.cumsum() for counts in ranking.counts(np.ones(len(rows))))
        f1s = 2 * hits / (hits + false + hits[-1]) * (ranking.levels > 0)
        suggested, best_f1 = (float(ranking.levels[f1s.argmax()]), float(f1s.max())) if f1s.any() else (None, None)
        points = np.stack([false / false[-1], hits / hits[-1], hits / (hits + false)], axis=1)
        curve = list(map(tuple, points[np.unique(np.linspace(0, len(points) - 1, _CURVE_POINTS, dtype=int))].tolist()))
    overall = _group("", flagged, toxic)
    summary = scorer.signature, len(rows), overall.toxic, scorer.threshold, auc, precision, recall, f1
    return Report(
        *summary,
        overall.false_alarms,
        suggested,
        best_f1,
        _groups(() if groups is None else groups, flagged, toxic),
        curve,
    )


def _group(name: str, flagged: NDArray[np.bool_], toxic: NDArray[np.bool_]) -> Group:
    clean, faults = int((~toxic).sum()), int(toxic.sum())
    return Group(
        name, clean, faults, share(int(flagged[~toxic].sum()), clean), share(int(flagged[toxic].sum()), faults)
    )


def _groups(names: Sequence[str], flagged: NDArray[np.bool_], toxic: NDArray[np.bool_]) -> list[Group]:
    members: dict[str, list[int]] = {}
    for row, name in enumerate(names):
        members.setdefault(name or "(none)", []).append(row)
    found = [_group(name, flagged[rows], toxic[rows]) for name, rows in members.items()]
    return sorted(found, key=lambda group: -group.false_alarms.value if group.false_alarms else 1)


def plot(report: Report, path: str | PathLike[str], *, form: str | None = None) -> None:
    """The ROC and precision-recall curves, and the false alarms of the most wronged groups."""
    from matplotlib.figure import Figure

    rates = [(group.name, group.false_alarms) for group in report.groups if group.false_alarms][:_PLOTTED_GROUPS]
    if not rates and not report.curve:
        raise InputError("there is nothing to plot: curves need toxic and clean rows, and bars need --group")
    panels = 2 * bool(report.curve) + bool(rates)
    figure = Figure(figsize=(4.4 * panels + 1, max(4, len(rates) / 4)), layout="constrained")
    axes = list(figure.subplots(1, panels, squeeze=False)[0])
    if report.curve and report.auc:
        false, recall, precision = np.array(report.curve).T
        axes[0].plot([0, *false], [0, *recall], [0, 1], [0, 1], "k:")
        axes[0].set(title=f"AUC {report.auc.shown()}", xlabel="false alarms", ylabel="recall")
        axes[1].plot(recall, precision, marker="." * (len(recall) < 10))
        axes[1].set(title="Precision and recall", xlabel="recall", ylabel="precision", xlim=(0, 1.02), ylim=(0, 1.02))
    if rates:
        values, low, high = np.array([rate for _, rate in rates]).T
        axes[-1].barh(range(len(rates)), values, xerr=np.abs([values - low, high - values]))
        axes[-1].set_yticks(range(len(rates)), [name[:30] for name, _ in rates], parse_math=False)
        axes[-1].set(title=f"False alarms at {report.threshold:g}", xlabel="share of clean rows flagged")
        axes[-1].invert_yaxis()
    figure.savefig(path, format=form)
