"""How well a scorer agrees with labels, and whom it wrongs."""

from collections.abc import Iterable, Sequence
from os import PathLike
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn import metrics

from toxcls.errors import InputError, as_texts
from toxcls.reports.report import Report, Sheet
from toxcls.reports.statistics import Estimate, bootstrap, share
from toxcls.scorer import Scorer

_CURVE_POINTS = 200
_PLOTTED_GROUPS = 25
_HEADINGS = {"auc": "AUC", "precision": "precision", "recall": "recall", "f1": "F1", "false_alarms": "false alarms"}
_GROUP_COLUMNS = {
    "clean": ("clean", "d"),
    "false_alarms": ("false alarms", ".1%"),
    "toxic": ("toxic", "d"),
    "recall": ("recall", ".1%"),
}


class Group(NamedTuple):
    name: str
    clean: int
    toxic: int
    false_alarms: Estimate | None
    recall: Estimate | None


class Agreement(NamedTuple):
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

    def as_report(self) -> Report:
        overall = {heading: {"value": each} for key, heading in _HEADINGS.items() if (each := getattr(self, key))}
        title = f"{self.rows} rows, {self.toxic} toxic; threshold {self.threshold:g}; 95% intervals"
        sheets = {"overall": Sheet(title, {"value": ("", ".3f")}, overall)}
        if self.suggested_threshold:
            advice = f"best F1 on these rows: {self.suggested_f1:.3f}, at --threshold {self.suggested_threshold:.4g}"
            sheets["threshold"] = Sheet(advice, {}, {})
        if self.groups:
            sheets["groups"] = Sheet("By group", _GROUP_COLUMNS, {each.name: each._asdict() for each in self.groups})
        return Report({"scorer": self.signature}, sheets, [], [])


def evaluate(
    scorer: Scorer, texts: Iterable[str], labels: ArrayLike, *, groups: Sequence[str] | None = None
) -> Agreement:
    """A label from 0.5 up means toxic."""
    rows, toxic = as_texts(texts), np.asarray(labels, float) >= 0.5
    if not rows:
        raise InputError("there are no rows")
    if toxic.shape != (len(rows),) or (groups is not None and len(groups) != len(rows)):
        raise InputError("there must be one label, and one group if any, for each text")
    scores = scorer.score(rows)
    flagged, order = scores >= scorer.threshold, scores.argsort()
    ranked_toxic, ranked_scores = toxic[order], scores[order]  # each resample sorts them, which is then quick

    def figures(drawn: NDArray[Any]) -> list[float]:
        hits, alarms, faults = drawn @ (flagged & toxic), drawn @ flagged, drawn @ toxic
        if not faults:
            return [np.nan] * 4
        false, found, _ = metrics.roc_curve(ranked_toxic, ranked_scores, sample_weight=drawn[order])
        return [metrics.auc(false, found), hits / alarms, hits / faults, 2 * hits / (alarms + faults)]

    auc, precision, recall, f1 = bootstrap(figures, len(rows))
    overall, by_group = _group("", flagged, toxic), _groups(() if groups is None else groups, flagged, toxic)
    suggested, best_f1, curve = _by_threshold(scores, toxic) if auc else (None, None, [])
    counts = scorer.signature, len(rows), overall.toxic, scorer.threshold
    return Agreement(*counts, auc, precision, recall, f1, overall.false_alarms, suggested, best_f1, by_group, curve)


def _by_threshold(scores: NDArray[Any], toxic: NDArray[np.bool_]) -> tuple[float | None, float | None, list[Any]]:
    """The threshold with the best F1, that F1, and the curve."""
    false_alarms, recall, thresholds = (each[1:] for each in metrics.roc_curve(toxic, scores, drop_intermediate=False))
    hits, false = recall * toxic.sum(), false_alarms * (~toxic).sum()
    points = np.stack([false_alarms, recall, hits / (hits + false)], axis=1)
    curve = list(map(tuple, points[np.unique(np.linspace(0, len(points) - 1, _CURVE_POINTS, dtype=int))].tolist()))
    f1 = np.where(thresholds > 0, 2 * hits / (hits + false + toxic.sum()), 0)
    return (float(thresholds[f1.argmax()]), float(f1.max()), curve) if f1.any() else (None, None, curve)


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


def plot(report: Agreement, path: str | PathLike[str], *, form: str | None = None) -> None:
    """The ROC and precision-recall curves, and the false alarms of the most wronged groups."""
    from matplotlib.figure import Figure

    rates = [(group.name, group.false_alarms) for group in report.groups if group.false_alarms][:_PLOTTED_GROUPS]
    if not rates and not report.curve:
        raise InputError("there is nothing to plot: curves need toxic and clean rows, and bars need --group")
    panels = (2 if report.curve else 0) + (1 if rates else 0)
    figure = Figure(figsize=(4.4 * panels + 1, max(4, len(rates) / 4)), layout="constrained")
    axes = list(figure.subplots(1, panels, squeeze=False)[0])
    if report.curve and report.auc:
        false, recall, precision = np.array(report.curve).T
        axes[0].plot([0, *false], [0, *recall], [0, 1], [0, 1], "k:")
        axes[0].set(title=f"AUC {report.auc.shown()}", xlabel="false alarms", ylabel="recall")
        axes[1].plot(recall, precision, marker="." if len(recall) < 10 else "")
        axes[1].set(title="Precision and recall", xlabel="recall", ylabel="precision", xlim=(0, 1.02), ylim=(0, 1.02))
    if rates:
        values, low, high = np.array([rate for _, rate in rates]).T
        axes[-1].barh(range(len(rates)), values, xerr=np.abs([values - low, high - values]))
        axes[-1].set_yticks(range(len(rates)), [name[:30] for name, _ in rates], parse_math=False)
        axes[-1].set(title=f"False alarms at {report.threshold:g}", xlabel="share of clean rows flagged")
        axes[-1].invert_yaxis()
    figure.savefig(path, format=form)
