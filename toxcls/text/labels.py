"""The names of classifiers' labels."""

from collections.abc import Sequence

from toxcls.errors import InputError

_RENAMED = {"toxic": "toxicity", "severe_toxic": "severe_toxicity", "identity_hate": "identity_attack"}


def usual_name(label: str) -> str:
    """Detoxify renames three labels of the data that it learnt from."""
    return _RENAMED.get(label, label)


def chosen_labels(labels: Sequence[str], asked: str | Sequence[str]) -> list[int]:
    places = {label.casefold(): at for at, label in enumerate(labels)}
    names = [asked] if isinstance(asked, str) else asked
    if unknown := [name for name in names if name.casefold() not in places]:
        raise InputError(f"the model has no label {unknown[0]!r}; it has {', '.join(labels)}")
    return sorted({places[name.casefold()] for name in names})
