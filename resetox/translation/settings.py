"""The options of a translation, with their defaults and ranges. Importing this needs no torch."""

from dataclasses import dataclass
from typing import ClassVar, TypedDict

from resetox.steering.settings import ALPHA, GRADED, STEP_SIZE, TOP_M, UPDATE_RANGES, check_settings
from toxcls.steps.weighting import STRENGTH

DEFAULT_MODEL = "facebook/nllb-200-distilled-600M"
DEFAULT_PROMPT = "Translate this {src_lang} text into {tgt_lang}. Reply with the translation only.\n\n{text}"

_RANGES = {
    "beam_size": (1, 100),
    "batch_size": (1, 10_000),
    "max_new_tokens": (1, 10_000),
    **UPDATE_RANGES,
}


class SettingsOptions(TypedDict, total=False):
    """The fields of `Settings`, as keywords."""

    method: str
    beam_size: int
    batch_size: int
    max_new_tokens: int
    on_failure: str
    alpha: float
    top_m: int
    step_size: float
    attention: str
    update_always: bool
    guard: bool
    graded: str
    strength: float
    split_sentences: bool
    explain: bool
    ct2_precision: str


@dataclass(frozen=True, kw_only=True)
class Settings:
    CHOICES: ClassVar = {
        "method": ("resetox", "ban", "paper", "mintox", "remove", "none"),
        "graded": ("off", *GRADED),
        "attention": ("self", "cross", "both"),
        "on_failure": ("mask", "flagged", "empty"),
        "ct2_precision": ("auto", "int8"),
    }

    method: str = "resetox"
    beam_size: int = 5
    batch_size: int = 16
    max_new_tokens: int = 256
    on_failure: str = "mask"
    alpha: float = ALPHA
    top_m: int = TOP_M
    step_size: float = STEP_SIZE
    attention: str = "self"
    update_always: bool = False
    guard: bool = True
    graded: str = "off"  # either way of steering moves a cure further from its source
    strength: float = STRENGTH
    split_sentences: bool = True
    explain: bool = False
    ct2_precision: str = "auto"

    def __post_init__(self) -> None:
        check_settings(self, self.CHOICES, _RANGES)
