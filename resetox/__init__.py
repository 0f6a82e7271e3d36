"""Steers a model away from toxicity that its input does not have, without retraining it."""

from typing import TYPE_CHECKING, Any

from resetox.translation import Translation
from toxcls import InputError, __version__

if TYPE_CHECKING:
    from resetox.translator import Translator

__all__ = ["InputError", "Translation", "Translator", "__version__"]


def __getattr__(name: str) -> Any:
    if name == "Translator":  # imported late, as it brings in torch
        from resetox.translator import Translator

        return Translator
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
