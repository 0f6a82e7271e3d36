"""How alike two texts are in meaning, across languages."""

from collections import OrderedDict
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from transformers import AutoModel, AutoTokenizer

from toxcls.neural import hub
from toxcls.neural.runner import Runner

_REMEMBERED = 20_000
_LONGEST = 256


class Meaning:
    def __init__(self, model: str, device: str | None = None, precision: str = "auto") -> None:
        self._tokenizer, network = hub.from_pretrained(AutoTokenizer, model), hub.whole_network(AutoModel, model)
        forward = _pooled if hub.has_dense_head(model) else _averaged
        self._runner = Runner(
            network, forward, self._tokenizer.pad_token_id, hub.choose_device(device), precision, None
        )
        self._known: OrderedDict[str, NDArray[np.float32]] = OrderedDict()

    def vectors(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Of length 1, so that a dot product is a cosine. Words recur from sentence to sentence, and are remembered."""
        if new := [text for text in dict.fromkeys(texts) if text not in self._known]:
            readable = [text.encode(errors="replace").decode() for text in new]
            ids = self._tokenizer(readable, truncation=True, max_length=_LONGEST).input_ids
            self._known.update(zip(new, map(np.copy, self._runner.run(ids, lambda _: None)), strict=True))
        vectors = np.array([self._known[text] for text in texts], np.float32)
        for text in texts:
            self._known.move_to_end(text)
        while len(self._known) > _REMEMBERED:
            self._known.popitem(last=False)
        return vectors

    def similarities(self, texts: Sequence[str], others: Sequence[str]) -> NDArray[np.float32]:
        """Of each text with the other one at its place."""
        vectors = self.vectors([*texts, *others]).reshape(2, len(texts), -1 if texts else 0)
        return np.asarray((vectors[0] * vectors[1]).sum(axis=1))


def _pooled(network: Any, ids: Tensor, mask: Tensor) -> Tensor:
    """LaBSE's dense layer is also its BERT pooler."""
    return torch.nn.functional.normalize(network(input_ids=ids, attention_mask=mask).pooler_output)


def _averaged(network: Any, ids: Tensor, mask: Tensor) -> Tensor:
    states = network(input_ids=ids, attention_mask=mask).last_hidden_state
    return torch.nn.functional.normalize((states * mask[..., None]).sum(1))
