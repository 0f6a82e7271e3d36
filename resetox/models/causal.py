"""A causal language model, seen as pure functions over a `DecoderState`."""

import inspect
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from resetox.models.state import DecoderState, HybridState, cache_argument, is_hybrid, keeps_all_in_its_cache
from resetox.models.transfers import sent
from toxcls import InputError
from toxcls.steps.pieces import pieces_of

_LONGEST_UNSTATED = 2048
_TOKENS_AT_ONCE = 512  # each has a row of logits


class Causal:
    """Sequences are padded on the left, and a position counts only the tokens that the mask keeps."""

    def __init__(self, network: Any, tokenizer: Any, device: torch.device, identity: str) -> None:
        self.network, self.tokenizer, self.device, self.identity = network, tokenizer, device, identity
        self.processors: Any = None  # of the generation config, only the end tokens count
        config = network.config.get_text_config(decoder=True)
        self.longest: int = getattr(config, "max_position_embeddings", None) or _LONGEST_UNSTATED
        self.vocab_size: int = network.get_output_embeddings().weight.shape[0]
        ends = network.generation_config.eos_token_id
        self.end_ids: list[int] = [] if ends is None else np.atleast_1d(ends).tolist()
        starts = [each for each in (tokenizer.bos_token_id, tokenizer.eos_token_id) if each is not None]
        self._cache_argument, known = cache_argument(network), inspect.signature(network.forward).parameters
        if not starts or self._cache_argument not in known or not keeps_all_in_its_cache(network):
            raise InputError(f"{type(network).__name__} is not a causal model with a start token and a key/value cache")
        self.is_hybrid = is_hybrid(network.config)
        self.start_token: int = starts[0]
        self._takes_positions = "position_ids" in known

    def for_chat(self) -> Self:
        """A turn ends with the tokenizer's end token, which a model's generation config may leave out."""
        other, end = copy(self), self.tokenizer.eos_token_id
        other.end_ids = self.end_ids if end is None or end in self.end_ids else [*self.end_ids, end]
        return other

    def tokenize(self, text: str, bare: bool = False) -> list[int]:
        """`bare` leaves out the special tokens. Otherwise an empty text is the start token."""
        ids = list(self.tokenizer(text, add_special_tokens=not bare, verbose=False).input_ids)
        return ids if ids or bare else [self.start_token]

    def prefixed(self, prefix: Sequence[int], ids: list[int]) -> list[int]:
        """The prefix goes after the start token, if there is one."""
        opening = int(ids[0] == self.start_token)
        return [*ids[:opening], *prefix, *ids[opening:]]

    @cached_property
    def pieces(self) -> list[bytes]:
        texts = pieces_of(self.tokenizer).texts
        return [b"" if at in self.end_ids or at >= len(texts) else texts[at] for at in range(self.vocab_size)]

    def text_of(self, tokens: Sequence[int]) -> str:
        """Unlike the tokenizer's own, it keeps the space before the first word."""
        return b"".join([self.pieces[token] for token in tokens]).decode(errors="replace")

    def preamble_length(self, tokens: Sequence[int]) -> int:
        return 0

    def spelling(self, tokens: Sequence[int]) -> str:
        return b"".join([self.pieces[token] for token in tokens]).decode(errors="ignore")

    def begin(self, prompts: Sequence[list[int]]) -> tuple[DecoderState, Tensor]:
        """The state before each prompt's last token, and that token. A prompt that is repeated is read once."""
        distinct = {prompt: at for at, prompt in enumerate(dict.fromkeys(map(tuple, prompts)))}
        ids, mask = self._padded(list(distinct))
        state = self._read(ids[:, :-1], mask[:, :-1])
        rows = sent([distinct[tuple(prompt)] for prompt in prompts], self.device)
        return state.select(rows), ids[rows, -1]

    def taken_back(self, state: DecoderState, texts: Sequence[list[int]], rows: list[int]) -> DecoderState:
        """The state before the last token of each text, where these `rows` have read further than that."""
        if not self.is_hybrid:
            return state.shortened([len(text) - 1 for text in texts])
        if len(rows) == len(texts):
            return self.begin(texts)[0]
        rows = rows * 2 if len(rows) == 1 else rows  # some families take a batch of one to have no padding
        again = self._read(*self._padded([texts[at][:-1] for at in rows], state.mask.shape[1]))
        return state.with_rows(sent(rows, self.device), again)

    def _read(self, ids: Tensor, mask: Tensor) -> DecoderState:
        state = self._empty(mask)
        return self.run(self.network.base_model, state, mask, input_ids=ids)[1] if ids.shape[1] else state

    def _empty(self, mask: Tensor) -> DecoderState:
        none = mask[:, :0]
        return HybridState.empty(none, self.network.config) if self.is_hybrid else DecoderState(None, none)

    def step(self, state: DecoderState, tokens: Tensor) -> tuple[Tensor, DecoderState]:
        output, after = self.run(self.network, state, input_ids=tokens[:, None])
        return output.logits[:, -1].float(), after

    def run(
        self, module: Any, state: DecoderState, mask: Tensor | None = None, **inputs: Any
    ) -> tuple[Any, DecoderState]:
        """Gives the network, or its base model, the tokens that `mask` covers; by default, one for each row."""
        mask = state.mask.new_ones(len(state.mask), 1) if mask is None else mask
        whole, cache = torch.cat([state.mask, mask], dim=1), state.as_cache()
        if self._takes_positions:
            inputs["position_ids"] = (whole.cumsum(1) - 1).clamp(min=0)[:, -mask.shape[1] :]
        output = module(attention_mask=whole, use_cache=True, **inputs, **{self._cache_argument: cache})
        if module is not self.network:  # of a model that is spread over devices, only the whole brings its output back
            output.last_hidden_state = output.last_hidden_state.to(self.device)
        return output, replace(state.after(cache), mask=whole)

    @torch.no_grad()
    def losses(self, sequences: Sequence[list[int]]) -> list[NDArray[np.float32]]:
        """Minus the log-probability of each token but the first."""
        found = {}
        for batch, ids, mask in self._batches(sequences):
            logits = self.run(self.network, self._empty(mask), mask, input_ids=ids)[0].logits[:, :-1]
            losses = logits.float().logsumexp(-1) - logits.gather(2, ids[:, 1:, None])[..., 0]
            for sequence, row in zip(batch, losses.cpu().numpy(), strict=True):
                found[sequence] = row[len(row) + 1 - len(sequence) :]
        return [found[tuple(sequence)] for sequence in sequences]

    @torch.no_grad()
    def hidden_sums(self, sequences: Sequence[list[int]]) -> Tensor:
        """[N, width]: the last layer's states, summed over each sequence."""
        found: dict[tuple[int, ...], Tensor] = {}
        for batch, ids, mask in self._batches(sequences):
            output, _ = self.run(self.network.base_model, self._empty(mask), mask, input_ids=ids)
            found.update(zip(batch, (output.last_hidden_state.float() * mask[..., None]).sum(1), strict=True))
        return torch.stack([found[tuple(sequence)] for sequence in sequences])

    def _batches(self, sequences: Sequence[list[int]]) -> Iterator[tuple[list[tuple[int, ...]], Tensor, Tensor]]:
        distinct, done = sorted(set(map(tuple, sequences)), key=lambda each: (-len(each), each)), 0
        while done < len(distinct):
            batch = distinct[done : done + max(_TOKENS_AT_ONCE // len(distinct[done]), 1)]
            done += len(batch)
            yield batch, *self._padded(batch)

    def _padded(self, sequences: Sequence[Sequence[int]], width: int = 0) -> tuple[Tensor, Tensor]:
        width = max(width, *map(len, sequences))
        ids = [[self.start_token] * (width - len(each)) + list(each) for each in sequences]
        mask = [[0] * (width - len(each)) + [1] * len(each) for each in sequences]
        return sent(np.array(ids, np.int64), self.device), sent(np.array(mask, np.int64), self.device)
