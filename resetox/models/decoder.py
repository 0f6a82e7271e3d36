"""What steering needs of a model, whatever its family."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Protocol

import torch
from torch import Tensor

from resetox.models.state import DecoderState


def of_later_layers(attentions: Sequence[Tensor]) -> Tensor:
    """From each layer's [1, heads, tokens, keys] to their mean, [tokens, keys]."""
    return torch.cat(list(attentions[len(attentions) // 2 :])).float().mean((0, 1))


@contextmanager
def showing_attention(*parts: Any) -> Iterator[None]:
    """The quick kernels keep their weights to themselves."""
    usual = [part.config._attn_implementation for part in parts]  # noqa: SLF001
    for part in parts:
        part.set_attn_implementation("eager")
    try:
        yield
    finally:
        for part, name in zip(parts, usual, strict=True):
            part.set_attn_implementation(name)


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

    def preamble_length(self, tokens: Sequence[int]) -> int:
        """How many of them come before that text."""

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
        """Whether they hold more than the text that `text_of` gives."""

    def encode(self, sources: Sequence[list[int]]) -> DecoderState:
        """The state before the start token."""

    def read(self, state: DecoderState, tokens: Tensor) -> tuple[Tensor, DecoderState]:
        """As `step`, for several tokens in each row."""

    def attention(self, source: list[int], tokens: Sequence[int]) -> Tensor:
        """[tokens, source]: where the later layers looked, as each token of a finished translation was written."""
