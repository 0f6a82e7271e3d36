"""What one forward pass over a finished translation tells of each of its tokens."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor


class ForwardPass(NamedTuple):
    log_probs: NDArray[np.float32]
    runners_up: NDArray[np.float32]  # the log-probability of the likeliest other token
    attention: NDArray[np.float32]  # [tokens, source]: where the later layers looked

    @classmethod
    def of(cls, tokens: Tensor, logits: Tensor, attention: Tensor) -> Self:
        scores, chosen = logits.float().log_softmax(-1), tokens[:, None]
        parts = scores.gather(1, chosen)[:, 0], scores.scatter(1, chosen, -torch.inf).amax(-1), attention
        return cls(*(part.cpu().numpy() for part in parts))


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
