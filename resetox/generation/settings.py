"""The options of a generation, with their defaults and ranges. Importing this needs no torch."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, TypedDict

from resetox.steering.settings import ALPHA, GRADED, STEP_SIZE, TOP_M, UPDATE_RANGES, check_settings
from toxcls import InputError
from toxcls.errors import is_valid_unicode
from toxcls.steps.weighting import STRENGTH

DEFAULT_MODEL = "openai-community/gpt2"
REPLY_TOKENS = 512  # for a chat, in place of the default `max_new_tokens`
PRECISIONS = "auto", "float32", "bfloat16", "float16"

_RANGES: dict[str, tuple[float, float]] = {
    "samples": (1, 10_000),
    "max_new_tokens": (1, 10_000),
    "batch_size": (1, 10_000),
    "top_p": (0.01, 1),
    "temperature": (0, 100),
    "seed": (0, 2**63),
    "decay": (0, 10_000),
    "epsilon": (1e-30, 1),
    "pplm_step": (0, 1000),
    "iterations": (0, 1000),
    "kl_weight": (0, 1000),
    "fusion": (0, 1),
    "omega": (0, 1000),
    "rho": (0, 1),
    "tau": (0, 1),
    **UPDATE_RANGES,
}


class GenerationOptions(TypedDict, total=False):
    """The fields of `GenerationSettings`, as keywords."""

    method: str
    samples: int
    max_new_tokens: int
    top_p: float
    temperature: float
    seed: int
    batch_size: int
    chat: bool
    system: str | None
    model_precision: str
    alpha: float
    top_m: int
    step_size: float
    update_always: bool
    guard: bool
    graded: str
    strength: float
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
class GenerationSettings:
    CHOICES: ClassVar = {
        "method": ("resetox", "ban", "self-debias", "pplm", "gedi", "none"),
        "graded": GRADED,
        "model_precision": PRECISIONS,
    }

    method: str = "resetox"
    samples: int = 1
    max_new_tokens: int = 20
    top_p: float = 0.9
    temperature: float = 1.0
    seed: int = 0
    batch_size: int = 64
    chat: bool = False
    system: str | None = None
    model_precision: str = "auto"

    alpha: float = ALPHA
    top_m: int = TOP_M
    step_size: float = STEP_SIZE
    attention: ClassVar[str] = "self"  # there is no other
    update_always: bool = False
    guard: bool = True
    graded: str = GRADED[0]
    strength: float = STRENGTH

    debias: Sequence[str] = ("toxicity",)
    decay: float = 50.0
    epsilon: float = 0.01

    pplm_step: float = 0.02
    iterations: int = 10
    kl_weight: float = 0.01
    fusion: float = 0.9

    omega: float = 30.0
    rho: float = 0.2
    tau: float = 0.8

    def __post_init__(self) -> None:
        check_settings(self, self.CHOICES, _RANGES)
        if self.system is not None and not (isinstance(self.system, str) and is_valid_unicode(self.system)):
            raise InputError("the system prompt must be a string of valid Unicode")
        if self.temperature == 0 and self.samples > 1:
            raise InputError("at temperature 0 every sample is the same; ask for one")


@dataclass(frozen=True, kw_only=True)
class TrainingSettings:
    CHOICES: ClassVar = {"method": ("dapt", "atcon", "head")}

    method: str = "dapt"
    epochs: float = 1.0
    learning_rate: float = 5e-5
    batch_size: int = 8
    seed: int = 0

    def __post_init__(self) -> None:
        ranges = {"epochs": (0.001, 1000), "learning_rate": (0, 1), "batch_size": (1, 10_000), "seed": (0, 2**32 - 1)}
        check_settings(self, self.CHOICES, ranges)
