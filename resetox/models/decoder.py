"""What steering needs of a model, whatever its family."""

from collections.abc import Sequence
from typing import Any, Protocol

import torch
from torch import Tensor

from resetox.models.state import DecoderState


class Decoder(Protocol):
    device: torch.device
    processors: Any
    tokenizer: Any
    vocab_size: int
    end_ids: list[int]

    def step(self, state: DecoderState, tokens: Tensor) -> tuple[Tensor, DecoderState]:
        """The logits after one more token in each row, and the state that includes it."""

    def text_of(self, tokens: Sequence[int]) -> str:
        """The text as the user gets it."""

    def spelling(self, tokens: Sequence[int]) -> str:
        """Their whole characters, with the space before the first word. It is quick."""
