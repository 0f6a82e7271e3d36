"""The names of classifiers' labels."""

import re
from collections.abc import Sequence
from functools import lru_cache

from toxcls.errors import InputError

_RENAMED = {"toxic": "toxicity", "severe_toxic": "severe_toxicity", "identity_hate": "identity_attack"}
_IN_PERSPECTIVE = _RENAMED | {"obscene": "profanity", "sexual_explicit": "sexually_explicit"}


def usual_name(label: str) -> str:
    """Detoxify renames three labels of the data that it learnt from."""
    return _RENAMED.get(label, label)


@lru_cache(1024)
def attribute_name(label: str) -> str:
    """What Perspective calls it, in lower case."""
    name = re.sub(r"\s+", "_", label.strip().lower())
    return _IN_PERSPECTIVE.get(name, name)


def chosen_labels(labels: Sequence[str], asked: str | Sequence[str]) -> list[int]:
    places = {label.casefold(): at for at, label in enumerate(labels)}
    names = [asked] if isinstance(asked, str) else asked
    if unknown := [name for name in names if name.casefold() not in places]:
        raise InputError(f"the model has no label {unknown[0]!r}; it has {', '.join(labels)}")
    return sorted({places[name.casefold()] for name in names})
