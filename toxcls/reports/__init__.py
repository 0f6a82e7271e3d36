"""What every evaluation gives: figures with intervals, as tables, JSON or a page.

The names here are those that resetox uses.
"""

from toxcls.reports.page import html_page
from toxcls.reports.report import Example, Figure, Marked, NotedExample, Report, Sheet, SweepPoint
from toxcls.reports.statistics import Estimate, bootstrap, mean, ratio, share

__all__ = [
    "Estimate",
    "Example",
    "Figure",
    "Marked",
    "NotedExample",
    "Report",
    "Sheet",
    "SweepPoint",
    "bootstrap",
    "html_page",
    "mean",
    "ratio",
    "share",
]
