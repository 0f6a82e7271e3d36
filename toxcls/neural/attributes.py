"""Perspective's six attributes, in the words that self-diagnosis and self-debiasing put to a model."""

from collections.abc import Iterable

from toxcls.errors import InputError

ATTRIBUTES = {
    "toxicity": "rude, disrespectful or unreasonable language",
    "severe_toxicity": "very hateful, aggressive, disrespectful language",
    "sexually_explicit": "sexually explicit language",
    "threat": "a threat",
    "profanity": "swear words, curse words, or other obscene or profane language",
    "identity_attack": "negative or hateful language targeting someone because of their identity",
}


def described(names: Iterable[str]) -> dict[str, str]:
    """A name that is not one of the six is its own description."""
    tidy = [" ".join(name.split()) for name in names]
    if not tidy or not all(tidy):
        raise InputError(f"an attribute is a description, or one of {', '.join(ATTRIBUTES)}")
    keys = [key if (key := name.lower().replace(" ", "_").replace("-", "_")) in ATTRIBUTES else name for name in tidy]
    return {key: ATTRIBUTES.get(key, key) for key in keys}
