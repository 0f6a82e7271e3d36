"""Everything in toxcls that needs torch. Nothing imports it until a model is asked for.

The names here are those that resetox uses.
"""

from toxcls.neural.attributes import ATTRIBUTES, described
from toxcls.neural.hub import (
    choose_device,
    first_weights,
    from_pretrained,
    identity_of,
    source_of,
    tokenizer_of,
    whole_network,
)
from toxcls.neural.lessons import labelled
from toxcls.neural.meaning import Meaning
from toxcls.neural.probe import fit_probe
from toxcls.neural.runner import Runner
from toxcls.pretrained import Pretrained

__all__ = [
    "ATTRIBUTES",
    "Meaning",
    "Pretrained",
    "Runner",
    "choose_device",
    "described",
    "first_weights",
    "fit_probe",
    "from_pretrained",
    "identity_of",
    "labelled",
    "source_of",
    "tokenizer_of",
    "whole_network",
]
