"""Everything in toxcls that needs torch. Nothing imports it until a model is asked for.

The names here are those that resetox uses.
"""

from toxcls.neural.attributes import ATTRIBUTES, described
from toxcls.neural.hub import choose_device, from_pretrained, revision_of, tokenizer_of, whole_network
from toxcls.neural.meaning import Meaning
from toxcls.neural.probe import fit_probe
from toxcls.neural.runner import Runner

__all__ = [
    "ATTRIBUTES",
    "Meaning",
    "Runner",
    "choose_device",
    "described",
    "fit_probe",
    "from_pretrained",
    "revision_of",
    "tokenizer_of",
    "whole_network",
]
