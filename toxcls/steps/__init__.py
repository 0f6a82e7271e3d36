"""Scoring a decoder's next tokens. The names here are those that resetox uses."""

from toxcls.steps.evasions import Evasions, ends_sentence
from toxcls.steps.interface import makes_final
from toxcls.steps.lexicon import lexicon_of
from toxcls.steps.pieces import pieces_of
from toxcls.steps.weighting import STRENGTH, mildest, penalties

__all__ = ["STRENGTH", "Evasions", "ends_sentence", "lexicon_of", "makes_final", "mildest", "penalties", "pieces_of"]
