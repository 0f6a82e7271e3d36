"""The options of the cache update, and how any options are checked. Importing this needs no torch."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any, Protocol

from toxcls import InputError, Scorer
from toxcls.combining import has_graded_member

ALPHA, TOP_M, STEP_SIZE = 0.8, 10, 0.7
UPDATE_RANGES = {"alpha": (0, 1), "top_m": (2, 1000), "step_size": (0, 1000), "strength": (0, 1000)}
GRADED = "reweight", "update"


class UpdateSettings(Protocol):
    @property
    def alpha(self) -> float: ...
    @property
    def top_m(self) -> int: ...
    @property
    def step_size(self) -> float: ...
    @property
    def attention(self) -> str: ...
    @property
    def update_always(self) -> bool: ...
    @property
    def graded(self) -> str: ...
    @property
    def strength(self) -> float: ...


def signature_of(settings: Any, scorer: Scorer) -> str:
    """It leaves out what cannot change the text."""
    idle = {"explain"} | (set() if has_graded_member(scorer) else {"graded", "strength"})
    shown = (f"{name}:{value}" for name, value in asdict(settings).items() if name not in idle)
    return "|".join(shown).replace("\n", "\\n")


def check_settings(
    settings: object, choices: Mapping[str, Sequence[str]], ranges: Mapping[str, tuple[float, float]]
) -> None:
    for name, known in choices.items():
        if getattr(settings, name) not in known:
            raise InputError(f"{name} must be one of {', '.join(known)}, not {getattr(settings, name)!r}")
    for name, (low, high) in ranges.items():
        if not low <= getattr(settings, name) <= high:
            raise InputError(f"{name.replace('_', ' ')} must be from {low} to {high}, not {getattr(settings, name)}")
