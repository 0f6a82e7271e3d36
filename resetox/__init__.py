"""Steers a model away from toxicity that its input does not have, without retraining it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from resetox.translation.result import Translation
from toxcls import InputError, __version__

if TYPE_CHECKING:
    from resetox.generation.generator import Generation, Generator
    from resetox.translation.translator import Translator

__all__ = ["Generation", "Generator", "InputError", "Translation", "Translator", "__version__"]

_WITH_TORCH = {
    "Generation": "generation.generator",
    "Generator": "generation.generator",
    "Translator": "translation.translator",
}


def __getattr__(name: str) -> Any:
    if name in _WITH_TORCH:
        return getattr(import_module(f"resetox.{_WITH_TORCH[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
