"""What a decoder remembers: plain tensors that no forward pass can change, or else a hybrid model's own cache."""

import inspect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import torch
from torch import Tensor
from transformers import DynamicCache, EncoderDecoderCache
from transformers.cache_utils import DynamicLayer

from resetox.models.transfers import sent

_PLAIN_LAYERS = {"DynamicLayer", "DynamicSlidingWindowLayer"}


@dataclass(frozen=True)
class DecoderState:
    """Every tensor has one row for each hypothesis. Keys and values alternate, each pair on its layer's device."""

    encoded: Tensor | None  # None for a model with no encoder
    mask: Tensor  # of the source, or else of the cache's own positions
    self_attention: tuple[Tensor, ...] = ()
    cross_attention: tuple[Tensor, ...] = ()
    cross_was_updated: bool = False

    def select(self, rows: Tensor, same_sources: bool = False) -> Self:
        """With `same_sources`, every row keeps its sentence, so what its beams share need not be copied."""

        def pick(tensors: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
            return tuple(tensor.index_select(0, rows.to(tensor.device)) for tensor in tensors)

        if same_sources and not self.cross_was_updated:
            return replace(self, self_attention=pick(self.self_attention))
        encoded, mask = None if self.encoded is None else self.encoded[rows], self.mask[rows]
        own, cross = pick(self.self_attention), pick(self.cross_attention)
        return replace(self, encoded=encoded, mask=mask, self_attention=own, cross_attention=cross)

    def only_rows(self, rows: list[int]) -> Self:
        """Without the rows that have ended. The others are in their old order."""
        return self if len(rows) == len(self.mask) else self.select(sent(rows, self.mask.device))

    def shortened(self, lengths: Sequence[int]) -> Self:
        """Keeps the first `lengths` tokens of each row of a causal model, so that one can go back while others go on.

        What is left is moved to the right-hand end: a sliding window counts places in the cache, even hidden ones.
        """
        mask = torch.where(self.mask.cumsum(1) <= sent(lengths, self.mask.device)[:, None], self.mask, 0)
        order = mask.argsort(dim=1, stable=True)[:, mask.shape[1] - max(lengths) :]
        moved = tuple(each.take_along_dim(order[:, None, :, None].to(each.device), 2) for each in self.self_attention)
        return replace(self, mask=mask.gather(1, order), self_attention=moved if max(lengths) else ())

    def with_rows(self, rows: Tensor, other: Self) -> Self:
        def put(ours: tuple[Tensor, ...], theirs: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
            pairs = zip(ours, theirs, strict=True)
            return tuple(whole.index_copy(0, rows.to(whole.device), part.detach()) for whole, part in pairs)

        merged = replace(self, self_attention=put(self.self_attention, other.self_attention))
        if not other.cross_was_updated:
            return merged
        return replace(merged, cross_attention=put(self.cross_attention, other.cross_attention), cross_was_updated=True)

    def steerable(self, attention: str) -> tuple[Tensor, ...]:
        """The tensors that an update may move; there are none before the first step."""
        own = self.self_attention if attention != "cross" else ()
        return own + (self.cross_attention if attention != "self" else ())

    def steered(self, attention: str, tensors: tuple[Tensor, ...]) -> Self:
        if attention == "self":
            return replace(self, self_attention=tensors)
        split = len(tensors) - len(self.cross_attention)
        own = tensors[:split] or self.self_attention
        return replace(self, self_attention=own, cross_attention=tensors[split:], cross_was_updated=True)

    def as_cache(self) -> Any:
        """A forward pass grows the cache object that it is given, so each gets a new one."""
        own = _wrapped(self.self_attention)
        return own if self.encoded is None else EncoderDecoderCache(own, _wrapped(self.cross_attention))

    def after(self, cache: Any) -> Self:
        if self.encoded is None:
            return replace(self, self_attention=_unwrapped(cache))
        own, cross = _unwrapped(cache.self_attention_cache), _unwrapped(cache.cross_attention_cache)
        return replace(self, self_attention=own, cross_attention=cross)


def cache_argument(network: Any) -> str:
    """It was renamed in transformers 5.27."""
    return "cache" if "cache" in inspect.signature(network.forward).parameters else "past_key_values"


def _wrapped(tensors: tuple[Tensor, ...]) -> Any:
    cache = DynamicCache()
    for keys, values in zip(tensors[::2], tensors[1::2], strict=True):
        layer = DynamicLayer()  # filled by hand, as `update` would copy the tensors
        layer.keys, layer.values, layer.is_initialized = keys, values, True
        layer.dtype, layer.device = keys.dtype, keys.device
        cache.layers.append(layer)
    return cache


def _unwrapped(cache: Any) -> tuple[Tensor, ...]:
    return tuple(tensor for layer in cache.layers for tensor in (layer.keys, layer.values))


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
    """Beside keys and values, a hybrid model has states that sum up the whole text and cannot be cut back.

    This holds the model's own cache, which is changed in place. So each state is used once, and none is steerable.
    """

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
                whole.index_copy_(0, rows.to(whole.device), part)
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
