"""The options of a translation, with their defaults and ranges. Importing this needs no torch."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

from resetox.steering.settings import ALPHA, GRADED, PRECISIONS, STEP_SIZE, TOP_M, UpdateOptions, UpdateSettings
from toxcls.steps.weighting import STRENGTH

DEFAULT_MODEL = "facebook/nllb-200-distilled-600M"
DEFAULT_PROMPT = "Translate this {src_lang} text into {tgt_lang}. Reply with the translation only.\n\n{text}"


class SettingsOptions(UpdateOptions, total=False):
    """The fields of `Settings`, as keywords."""

    beam_size: int
    on_failure: str
    on_review: str
    attention: str
    split_sentences: bool
    explain: bool
    model_precision: str
    ct2_precision: str


@dataclass(frozen=True, kw_only=True)
class Settings(UpdateSettings):
    CHOICES: ClassVar = {
        "method": ("resetox", "ban", "paper", "mintox", "remove", "none"),
        "graded": ("off", *GRADED),
        "attention": ("self", "cross", "both"),
        "on_failure": ("mask", "flagged", "empty"),
        "on_review": ("mask", "keep"),
        "model_precision": PRECISIONS,
        "ct2_precision": ("auto", "int8"),
    }

    method: str = "resetox"
    beam_size: Annotated[int, 1, 100] = 5
    batch_size: Annotated[int, 1, 10_000] = 16
    max_new_tokens: Annotated[int, 1, 10_000] = 256
    on_failure: str = "mask"
    on_review: str = "mask"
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
    model_precision: str = "auto"
    ct2_precision: str = "auto"
