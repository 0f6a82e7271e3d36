"""Scoring a decoder's next tokens. The names here are those that resetox uses."""

from toxcls.steps.interface import makes_final
from toxcls.steps.pieces import pieces_of

__all__ = ["makes_final", "pieces_of"]
