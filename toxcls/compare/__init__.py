"""Whether a source accounts for a match in its translation. The names here are those that resetox uses."""

from toxcls.compare.comparer import MARGIN, comparison_row, judge_of
from toxcls.compare.comparers import Comparers
from toxcls.compare.finding import DOUBT_FIELDS, SURE, confidence_of, explained, invented
from toxcls.compare.glossary.glossary import Term
from toxcls.compare.judge import Judge
from toxcls.compare.review.output import ReviewPage
from toxcls.compare.unread import UNREAD_SOURCE, UNREAD_TARGET
from toxcls.compare.weights import TranslatorSignals

__all__ = [
    "DOUBT_FIELDS",
    "MARGIN",
    "SURE",
    "UNREAD_SOURCE",
    "UNREAD_TARGET",
    "Comparers",
    "Judge",
    "ReviewPage",
    "Term",
    "TranslatorSignals",
    "comparison_row",
    "confidence_of",
    "explained",
    "invented",
    "judge_of",
]
