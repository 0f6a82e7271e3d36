"""The plots of a translation study, as SVG."""

import io
from typing import Any

from toxcls.reports.report import Report
from toxcls.reports.statistics import Estimate

_DEFAULT_METHOD = "resetox"
_RED, _BLUE, _GREY = "#c8402d", "#2a6fdb", "#5c6675"


def methods_plot(report: Report) -> bytes | None:
    """None if no row was flagged."""
    rows = report.sheets["toxicity"].rows if "toxicity" in report.sheets else {}
    methods = [name for name, row in rows.items() if row.get("removed") is not None]
    if not methods:
        return None
    figure = _figure(10, 3)
    axes = figure.subplots()
    for shift, key, colour in (-0.2, "removed", _GREY), (0.2, "adequate", _BLUE):
        values = {
            at + shift: value
            for at, name in enumerate(methods)
            if (value := _value(report, "toxicity", name, key)) is not None
        }
        if values:
            axes.bar_label(axes.bar(list(values), list(values.values()), 0.4, color=colour, label=key), fmt="{:.0%}")
    axes.set(xticks=range(len(methods)), xticklabels=methods, ylim=(0, 1.12), yticks=[])
    figure.legend(loc="outside right center")
    return _svg(figure)


def sweep_plot(report: Report) -> bytes:
    settings, figure = list(dict.fromkeys(point.setting for point in report.sweep)), _figure(10, 4.6)
    axes = figure.subplots(2, len(settings), sharex="col", sharey="row", squeeze=False)
    removed = _value(report, "toxicity", _DEFAULT_METHOD, "removed")
    likeness = _value(report, "quality", _DEFAULT_METHOD, "labse_flagged")
    for (upper, lower), setting in zip(axes.T, settings, strict=True):
        _, values, toxic, labse = zip(*(point for point in report.sweep if point.setting == setting), strict=True)
        upper.plot(values, toxic, "o-", color=_RED, label="paper")
        lower.plot(values, labse, "o-", color=_BLUE)
        lower.set(xlabel={"alpha": "α"}.get(setting, setting.replace("_", " ")), xticks=values)
        if removed is not None and likeness is not None:
            upper.axhline(1 - removed, color=_GREY, linestyle="--", label=_DEFAULT_METHOD)
            lower.axhline(likeness, color=_GREY, linestyle="--")
    axes[0, 0].set(ylabel="still toxic", ylim=(-0.05, 1.05))
    axes[0, 0].yaxis.set_major_formatter("{x:.0%}")
    axes[0, 0].legend()
    axes[1, 0].set(ylabel="LaBSE to the source")
    return _svg(figure)


def _value(report: Report, sheet: str, method: str, key: str) -> float | None:
    found = report.sheets[sheet].rows.get(method, {}).get(key)
    return found.value if isinstance(found, Estimate) else found


def _figure(width: float, height: float) -> Any:
    from matplotlib.figure import Figure

    return Figure(figsize=(width, height), layout="constrained")


def _svg(figure: Any) -> bytes:
    figure.savefig(image := io.BytesIO(), format="svg", metadata={"Date": None})
    return image.getvalue()
