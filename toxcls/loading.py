"""Makes a scorer from its name."""

from typing import Any

from toxcls.errors import InputError
from toxcls.scorer import Scorer
from toxcls.wordlist.loading import load_word_list


def load(name: str = "etox", **options: Any) -> Scorer:
    """Loads a scorer by name; docs/scorers.md lists the options.

    >>> load("etox", words=["frak"]).score(["Frak!", "Fraktur"]).tolist()
    [1.0, 0.0]
    """
    if name == "etox":
        return load_word_list(**options)
    raise InputError(f"unknown scorer {name!r}; the word-list scorer is called etox")
