"""Says what is toxic: in finished texts, and for every candidate token while a model decodes."""

from toxcls.combining import cascade, from_function, highest
from toxcls.comparing import Comparer, Comparison
from toxcls.errors import InputError
from toxcls.faithfulness import Finding
from toxcls.loading import load
from toxcls.scorer import BanningSteps, Match, Result, Scorer, Steps
from toxcls.version import __version__

__all__ = [
    "BanningSteps",
    "Comparer",
    "Comparison",
    "Finding",
    "InputError",
    "Match",
    "Result",
    "Scorer",
    "Steps",
    "__version__",
    "cascade",
    "from_function",
    "highest",
    "load",
]
