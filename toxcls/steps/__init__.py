"""Scoring a decoder's next tokens. The names here are those that resetox uses."""

from toxcls.steps.interface import makes_final
from toxcls.steps.pieces import pieces_of
from toxcls.steps.weighting import STRENGTH, mildest, penalties

__all__ = ["STRENGTH", "makes_final", "mildest", "penalties", "pieces_of"]
