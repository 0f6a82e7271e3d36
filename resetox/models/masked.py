"""A masked language model, seen as one function: the words that could stand at a mask."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from toxcls.neural.runner import Runner


class Masked:
    def __init__(self, network: Any, tokenizer: Any, device: torch.device, identity: str) -> None:
        self.network, self.tokenizer, self.mask_id = network, tokenizer, tokenizer.mask_token_id
        self.device, self.identity = device, identity
        self.longest: int = min(tokenizer.model_max_length, network.config.max_position_embeddings)
        self._runner = Runner(network, self._at_the_mask, tokenizer, device, "float32")

    def tokenize(self, text: str) -> list[int]:
        return list(self.tokenizer(text, verbose=False).input_ids)

    def prefixed(self, prefix: str, ids: list[int]) -> list[int]:
        opening = int(ids[0] in (self.tokenizer.cls_token_id, self.tokenizer.bos_token_id))
        return [*ids[:opening], *self.tokenizer(prefix, add_special_tokens=False).input_ids, *ids[opening:]]

    def log_probs(self, sequences: Sequence[list[int]]) -> Tensor:
        """[N, vocabulary], for sequences that have one mask each."""
        return torch.from_numpy(self._runner.run(sequences)).log_softmax(-1)

    def _at_the_mask(self, network: Any, ids: Tensor, mask: Tensor) -> Any:
        rows, places = torch.arange(len(ids), device=ids.device), (ids == self.mask_id).int().argmax(1)

        def narrow(_: Any, __: Any, output: Any) -> None:
            output.last_hidden_state = output.last_hidden_state[rows, places, None]  # the head is a fifth of the cost

        with network.base_model.register_forward_hook(narrow):
            return network(input_ids=ids, attention_mask=mask).logits[:, 0]
