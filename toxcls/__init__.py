"""Says what is toxic: in finished texts, and for every candidate token while a model decodes."""

from typing import TYPE_CHECKING

from toxcls.errors import InputError
from toxcls.lazy import lazy_exports
from toxcls.version import __version__

if TYPE_CHECKING:
    from toxcls.combining import cascade, from_function, highest
    from toxcls.compare.comparer import Comparer, Comparison
    from toxcls.compare.finding import Finding
    from toxcls.loading import load
    from toxcls.scorer import Abilities, Match, Result, Scorer
    from toxcls.steps.interface import BanningSteps, Steps
    from toxcls.streams.stream import Stream
else:
    __getattr__, __dir__ = lazy_exports(
        __name__,
        {
            "combining": "cascade from_function highest",
            "compare.comparer": "Comparer Comparison",
            "compare.finding": "Finding",
            "loading": "load",
            "scorer": "Abilities Match Result Scorer",
            "steps.interface": "BanningSteps Steps",
            "streams.stream": "Stream",
        },
    )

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
