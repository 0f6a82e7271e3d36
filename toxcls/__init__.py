"""Says what is toxic: in finished texts, and for every candidate token while a model decodes."""

from toxcls.combining import cascade, from_function, highest
from toxcls.compare.comparer import Comparer, Comparison
from toxcls.compare.finding import Finding
from toxcls.errors import InputError
from toxcls.loading import load
from toxcls.scorer import Abilities, Match, Result, Scorer
from toxcls.steps.interface import BanningSteps, Steps
from toxcls.streams.stream import Stream
from toxcls.version import __version__

__all__ = [
    "Abilities",
    "BanningSteps",
    "Comparer",
    "Comparison",
    "Finding",
    "InputError",
    "Match",
    "Result",
    "Scorer",
    "Steps",
    "Stream",
    "__version__",
    "cascade",
    "from_function",
    "highest",
    "load",
]
