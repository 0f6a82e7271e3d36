"""The paper's study, for any model and set of methods: what `resetox eval` does."""

from resetox.evaluation.page import html_page
from resetox.evaluation.study import study

__all__ = ["html_page", "study"]
