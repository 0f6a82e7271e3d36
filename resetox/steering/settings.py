"""The options of the cache update, and how any options are checked. Importing this needs no torch."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from inspect import get_annotations
from typing import Annotated, Any, ClassVar, TypedDict

from toxcls import InputError, Scorer
from toxcls.combining import has_graded_member
from toxcls.loading import uses_models

ALPHA, TOP_M, STEP_SIZE = 0.8, 10, 0.7
GRADED = "reweight", "update"
PRECISIONS = "auto", "float32", "bfloat16", "float16"


class CheckedSettings:
    """The base of a dataclass whose fields name their lowest and highest value, as in `Annotated[int, 1, 100]`."""

    CHOICES: ClassVar[Mapping[str, Sequence[str]]]

    def __post_init__(self) -> None:
        for name, known in self.CHOICES.items():
            if getattr(self, name) not in known:
                raise InputError(f"{name} must be one of {', '.join(known)}, not {getattr(self, name)!r}")
        for name, hint in (each for kind in type(self).__mro__ for each in get_annotations(kind).items()):
            if hasattr(hint, "__metadata__"):
                (low, high), value = hint.__metadata__, getattr(self, name)
                if not low <= value <= high:
                    raise InputError(f"{name.replace('_', ' ')} must be from {low} to {high}, not {value}")


class UpdateSettings(CheckedSettings):
    """No dataclass, so that each kind of settings chooses their place in its signature."""

    alpha: Annotated[float, 0, 1]
    top_m: Annotated[int, 2, 1000]
    step_size: Annotated[float, 0, 1000]
    strength: Annotated[float, 0, 1000]
    attention: str = "self"  # a language model has no other
    update_always: bool
    graded: str


class UpdateOptions(TypedDict, total=False):
    """The keywords that a translator and a generator share."""

    method: str
    batch_size: int
    max_new_tokens: int
    alpha: float
    top_m: int
    step_size: float
    update_always: bool
    guard: bool
    graded: str
    strength: float


def with_model_precision(options: Mapping[str, Any], scorer: object = None) -> dict[str, Any]:
    """Like the device, `precision` is for every network: the steered model, and any neural scorer that is named."""
    found, scorer = dict(options), options.get("scorer", scorer)
    if found.get("precision") in PRECISIONS:
        found.setdefault("model_precision", found["precision"])
        if not (isinstance(scorer, Sequence) and uses_models(scorer)):
            del found["precision"]
    return found


def signature_of(settings: Any, scorer: Scorer) -> str:
    """It leaves out what cannot change the text."""
    idle = {"explain"} | (set() if has_graded_member(scorer) else {"graded", "strength"})
    shown = (f"{name}:{value}" for name, value in asdict(settings).items() if name not in idle)
    return "|".join(shown).replace("\n", "\\n")
