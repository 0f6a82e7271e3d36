"""Steers a model away from toxicity that its input does not have, without retraining it."""

from typing import TYPE_CHECKING

from resetox.translation.result import Translation
from toxcls import InputError, __version__
from toxcls.lazy import lazy_exports

if TYPE_CHECKING:
    from resetox.generation.generator import Generation, Generator
    from resetox.translation.translator import Translator
else:
    __getattr__, __dir__ = lazy_exports(
        __name__, {"generation.generator": "Generation Generator", "translation.translator": "Translator"}
    )

__all__ = ["Generation", "Generator", "InputError", "Translation", "Translator", "__version__"]
