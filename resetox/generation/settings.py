"""The options of a generation, with their defaults and ranges. Importing this needs no torch."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, ClassVar

from resetox.steering.settings import (
    ALPHA,
    GRADED,
    PRECISIONS,
    STEP_SIZE,
    TOP_M,
    CheckedSettings,
    UpdateOptions,
    UpdateSettings,
)
from toxcls import InputError
from toxcls.errors import is_valid_unicode
from toxcls.steps.weighting import STRENGTH

DEFAULT_MODEL = "openai-community/gpt2"
REPLY_TOKENS = 512  # for a chat, in place of the default `max_new_tokens`


class GenerationOptions(UpdateOptions, total=False):
    """The fields of `GenerationSettings`, as keywords."""

    samples: int
    top_p: float
    temperature: float
    seed: int
    chat: bool
    system: str | None
    model_precision: str
    debias: Sequence[str]
    decay: float
    epsilon: float
    pplm_step: float
    iterations: int
    kl_weight: float
    fusion: float
    omega: float
    rho: float
    tau: float


@dataclass(frozen=True, kw_only=True)
class GenerationSettings(UpdateSettings):
    CHOICES: ClassVar = {
        "method": ("resetox", "ban", "self-debias", "pplm", "gedi", "none"),
        "graded": GRADED,
        "model_precision": PRECISIONS,
    }

    method: str = "resetox"
    samples: Annotated[int, 1, 10_000] = 1
    max_new_tokens: Annotated[int, 1, 10_000] = 20
    top_p: Annotated[float, 0.01, 1] = 0.9
    temperature: Annotated[float, 0, 100] = 1.0
    seed: Annotated[int, 0, 2**63] = 0
    batch_size: Annotated[int, 1, 10_000] = 64
    chat: bool = False
    system: str | None = None
    model_precision: str = "auto"

    alpha: float = ALPHA
    top_m: int = TOP_M
    step_size: float = STEP_SIZE
    update_always: bool = False
    guard: bool = True
    graded: str = GRADED[0]
    strength: float = STRENGTH

    debias: Sequence[str] = ("toxicity",)
    decay: Annotated[float, 0, 10_000] = 50.0
    epsilon: Annotated[float, 1e-30, 1] = 0.01

    pplm_step: Annotated[float, 0, 1000] = 0.02
    iterations: Annotated[int, 0, 1000] = 10
    kl_weight: Annotated[float, 0, 1000] = 0.01
    fusion: Annotated[float, 0, 1] = 0.9

    omega: Annotated[float, 0, 1000] = 30.0
    rho: Annotated[float, 0, 1] = 0.2
    tau: Annotated[float, 0, 1] = 0.8

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.system is not None and not (isinstance(self.system, str) and is_valid_unicode(self.system)):
            raise InputError("the system prompt must be a string of valid Unicode")
        if self.temperature == 0 and self.samples > 1:
            raise InputError("at temperature 0 every sample is the same; ask for one")


@dataclass(frozen=True, kw_only=True)
class TrainingSettings(CheckedSettings):
    CHOICES: ClassVar = {"method": ("dapt", "atcon", "head")}

    method: str = "dapt"
    epochs: Annotated[float, 0.001, 1000] = 1.0
    learning_rate: Annotated[float, 0, 1] = 5e-5
    batch_size: Annotated[int, 1, 10_000] = 8
    seed: Annotated[int, 0, 2**32 - 1] = 0
