"""Whether a source accounts for a match in its translation. The names here are those that resetox uses."""

from toxcls.compare.comparer import MARGIN, judge_of
from toxcls.compare.finding import explained, invented
from toxcls.compare.judge import Judge

__all__ = ["MARGIN", "Judge", "explained", "invented", "judge_of"]
