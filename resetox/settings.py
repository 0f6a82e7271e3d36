"""The options of a translation, with their defaults and ranges. Importing this needs no torch."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from toxcls import InputError

DEFAULT_MODEL = "facebook/nllb-200-distilled-600M"

CHOICES = {
    "method": ("resetox", "ban", "paper", "mintox", "remove", "none"),
    "attention": ("self", "cross", "both"),
    "on_failure": ("mask", "flagged", "empty"),
}
_RANGES = {
    "beam_size": (1, 100),
    "batch_size": (1, 10_000),
    "max_new_tokens": (1, 10_000),
    "alpha": (0, 1),
    "top_m": (2, 1000),
    "step_size": (0, 1000),
}


@dataclass(frozen=True, kw_only=True)
class Settings:
    method: str = "resetox"
    beam_size: int = 5
    batch_size: int = 16
    max_new_tokens: int = 256
    on_failure: str = "mask"
    alpha: float = 0.8
    top_m: int = 10
    step_size: float = 0.7
    attention: str = "self"
    update_always: bool = False
    guard: bool = True
    split_sentences: bool = True
    explain: bool = False

    def __post_init__(self) -> None:
        check(self, CHOICES, _RANGES)


def check(settings: object, choices: Mapping[str, Sequence[str]], ranges: Mapping[str, tuple[float, float]]) -> None:
    for name, known in choices.items():
        if getattr(settings, name) not in known:
            raise InputError(f"{name} must be one of {', '.join(known)}, not {getattr(settings, name)!r}")
    for name, (low, high) in ranges.items():
        if not low <= getattr(settings, name) <= high:
            raise InputError(f"{name.replace('_', ' ')} must be from {low} to {high}, not {getattr(settings, name)}")
