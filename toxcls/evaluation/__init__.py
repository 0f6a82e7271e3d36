"""Measures a scorer against labels: what `toxcls eval` does."""

from toxcls.evaluation.agreement import Agreement, Group, evaluate
from toxcls.evaluation.plots import plot

Report = Agreement  # a released name

__all__ = ["Group", "Report", "evaluate", "plot"]
