"""Measures a scorer against labels: what `toxcls eval` does."""

from toxcls.evaluation.agreement import Agreement, Group, evaluate, plot

__all__ = ["Agreement", "Group", "evaluate", "plot"]
