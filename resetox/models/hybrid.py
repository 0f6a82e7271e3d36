"""What a hybrid model remembers: beside keys and values, states that sum up the whole text and cannot be cut back."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

from torch import Tensor
from transformers import DynamicCache
from transformers.cache_utils import DynamicLayer

from resetox.models.state import DecoderState

_PLAIN_LAYERS = {"DynamicLayer", "DynamicSlidingWindowLayer"}


def keeps_all_in_its_cache(network: Any) -> bool:
    """Whether it remembers only by the usual kind of cache, and that has keys and values in at least one layer."""
    takes_the_usual_kind = getattr(network, "_supports_default_dynamic_cache", lambda: True)()
    if not takes_the_usual_kind or any(hasattr(module, "recurrent_states") for module in network.modules()):
        return False
    if not is_hybrid(network.config):
        return not getattr(network, "_is_stateful", False)
    return any(isinstance(layer, DynamicLayer) for layer in DynamicCache(config=network.config).layers)


def is_hybrid(config: Any) -> bool:
    """Whether any layer keeps something other than its own keys and values."""
    layers = DynamicCache(config=config).layers
    shares_layers = getattr(config.get_text_config(decoder=True), "num_kv_shared_layers", 0)
    return bool(shares_layers) or any(type(layer).__name__ not in _PLAIN_LAYERS for layer in layers)


@dataclass(frozen=True)
class HybridState(DecoderState):
    """It holds the model's own cache, which is changed in place. So each state is used once, and none is steerable."""

    cache: Any = None

    @classmethod
    def empty(cls, mask: Tensor, config: Any) -> Self:
        return cls(None, mask, cache=DynamicCache(config=config))

    def select(self, rows: Tensor, same_sources: bool = False) -> Self:
        if self.mask.shape[1]:
            self.cache.reorder_cache(rows)
        return replace(self, mask=self.mask[rows])

    def with_rows(self, rows: Tensor, other: Self) -> Self:
        """`other` must have read as many places, padding included."""
        for ours, theirs in zip(self.cache.layers, other.cache.layers, strict=True):
            for whole, part in zip(_tensors(vars(ours)), _tensors(vars(theirs)), strict=True):
                whole.index_copy_(0, rows, part)
        return replace(self, mask=self.mask.index_copy(0, rows, other.mask))

    def as_cache(self) -> Any:
        return self.cache

    def after(self, cache: Any) -> Self:
        return self


def _tensors(held: dict[Any, Any]) -> Iterator[Tensor]:
    """Those that have a row for each text. Their names differ from one kind of layer to the next."""
    for _, value in sorted(held.items()):
        if isinstance(value, dict):
            yield from _tensors(value)
        elif isinstance(value, Tensor) and value.ndim > 1:
            yield value
