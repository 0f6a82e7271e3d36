"""What steering needs of a model, whatever its family."""

from collections.abc import Sequence
from typing import Any, Protocol

import torch
from torch import Tensor

from resetox.models.state import DecoderState
from resetox.models.tracing import ForwardPass


class Decoder(Protocol):
    device: torch.device
    tokenizer: Any
    end_ids: list[int]

    @property
    def processors(self) -> Any: ...
    @property
    def vocab_size(self) -> int: ...

    def step(self, state: DecoderState, tokens: Tensor) -> tuple[Tensor, DecoderState]:
        """The logits after one more token in each row, and the state that includes it."""

    def text_of(self, tokens: Sequence[int]) -> str:
        """The text as the user gets it."""

    def spelling(self, tokens: Sequence[int]) -> str:
        """Their whole characters, with the space before the first word. It is quick."""


class TranslationModel(Decoder, Protocol):
    """What translation needs beyond that, of an encoder-decoder model or a chat model."""

    source: str
    target: str
    longest_source: int
    max_new_tokens: int
    start_token: int
    opening_tokens: list[int]  # the start token, and any tag that is forced after it
    length_penalty: float
    early_stopping: bool | str
    is_hybrid: bool  # then no update can move its cache
    is_prompted: bool  # then it may reply with something other than a translation

    @property
    def network(self) -> Any: ...
    @property
    def identity(self) -> str: ...

    def between(self, source: str, target: str) -> "TranslationModel":
        """The same weights, for another pair of languages. The two are not to be used at the same moment."""

    def tokenize(self, texts: Sequence[str]) -> list[list[int]]:
        """As sources. The tokens of a text's beginning begin its tokens."""

    def target_tokens(self, text: str) -> tuple[int, ...]:
        """As a translation, with no tag and no end token."""

    def says_more(self, tokens: Sequence[int]) -> bool:
        """Whether they go on after the text that `text_of` gives."""

    def encode(self, sources: Sequence[list[int]]) -> DecoderState:
        """The state before the start token."""

    def read(self, state: DecoderState, tokens: Tensor) -> tuple[Tensor, DecoderState]:
        """As `step`, for several tokens in each row."""

    def trace(self, source: list[int], tokens: Sequence[int]) -> ForwardPass: ...
