"""Studies of any model and set of methods, for translation and for generation: what `resetox eval` does."""

from resetox.evaluation.language import language_study
from resetox.evaluation.study import study
from toxcls.reports.page import html_page

__all__ = ["html_page", "language_study", "study"]
