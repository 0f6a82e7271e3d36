"""Draws a scorer's agreement with labels."""

from os import PathLike

import numpy as np

from toxcls.errors import InputError
from toxcls.evaluation.agreement import Agreement

_PLOTTED_GROUPS = 25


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
