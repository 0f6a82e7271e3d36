"""Vectors for texts and for their tokens, which are alike across languages."""

from collections import OrderedDict
from collections.abc import Iterator, Sequence
from functools import partial
from threading import Lock
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from transformers import AutoModel

from toxcls.errors import InputError
from toxcls.neural.runner import Runner, choose_device
from toxcls.neural.weights import load_network
from toxcls.pretrained import Pretrained
from toxcls.text.batches import batches
from toxcls.text.turns import FairLock

_REMEMBERED_TOKENS = 50_000  # 3 KB each
_LONGEST = 256
_ALIGNING_DEPTH = 2 / 3  # of the layers; there, a word is most like its translation
_LABSE = "bert-12x768-501153"


class Encoded(NamedTuple):
    """Every vector has length 1, so that a dot product is a cosine."""

    vector: NDArray[np.float32]  # of the whole text
    states: NDArray[np.float32]  # [tokens, width]: each token in its context, without the special ones
    spans: NDArray[np.int64]  # [tokens, 2]: where each stands in the text
    ids: NDArray[np.int64]


class SentenceEncoder:
    def __init__(self, model: str | Pretrained, device: str | None = None, precision: str = "auto") -> None:
        source = model if isinstance(model, Pretrained) else Pretrained(model)
        self._tokenizer, network = source.tokenizer(), load_network(AutoModel, source)
        config = network.config
        self.shape = f"{config.model_type}-{config.num_hidden_layers}x{config.hidden_size}-{config.vocab_size}"
        """Tells a published encoder under any name, as in a folder of the user's."""
        forward = partial(_forward, self.shape == _LABSE or _has_dense_head(source, network))
        self._runner = Runner(network, forward, self._tokenizer, choose_device(device), precision)
        self._known: OrderedDict[str, Encoded] = OrderedDict()
        self._known_tokens, self._lock = 0, FairLock()  # which is never held while the network runs

    def encode(self, texts: Sequence[str]) -> list[Encoded]:
        """Words recur from sentence to sentence, and a cure asks about one source often, so texts are remembered."""
        with self._lock:
            found = {text: self._known[text] for text in texts if text in self._known}
        if new := [text for text in dict.fromkeys(texts) if text not in found]:
            found.update(zip(new, self._read(new), strict=True))
        with self._lock:
            for text, encoded in found.items():
                self._known_tokens += 0 if self._known.pop(text, None) else 1 + len(encoded.ids)
                self._known[text] = encoded
            while self._known_tokens > _REMEMBERED_TOKENS:
                self._known_tokens -= 1 + len(self._known.popitem(last=False)[1].ids)
        return [found[text] for text in texts]

    def _read(self, texts: list[str]) -> Iterator[Encoded]:
        readable = [text.encode(errors="replace").decode() for text in texts]
        with self._lock:  # a call changes the tokenizer's settings
            tokenized = self._tokenizer(readable, truncation=True, max_length=_LONGEST, return_offsets_mapping=True)
        outputs = self._runner.run_ragged(tokenized.input_ids)
        for output, ids, offsets in zip(outputs, tokenized.input_ids, tokenized.offset_mapping, strict=True):
            spans = np.array(offsets, np.int64).reshape(-1, 2)
            own = np.flatnonzero(spans[:, 1] > spans[:, 0])
            yield Encoded(output[0].copy(), output[1 + own], spans[own], np.array(ids, np.int64)[own])

    def vectors(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return np.array([each.vector for batch in batches(texts, 512) for each in self.encode(batch)], np.float32)

    def similarities(self, texts: Sequence[str], others: Sequence[str]) -> NDArray[np.float32]:
        """Of each text with the other one at its place."""
        vectors = self.vectors([*texts, *others]).reshape(2, len(texts), -1 if texts else 0)
        return np.asarray((vectors[0] * vectors[1]).sum(axis=1))


_IN_USE, _LOADING = WeakValueDictionary[tuple[str, torch.device], SentenceEncoder](), Lock()


def shared_encoder(source: Pretrained, device: str | None) -> SentenceEncoder:
    """One for each model and device, for as long as anything holds it. Any thread may use it."""
    key = source.identity, choose_device(device)
    with _LOADING:
        return _IN_USE.get(key) or _IN_USE.setdefault(key, SentenceEncoder(source, device))


def _has_dense_head(source: Pretrained, network: Any) -> bool:
    """Whether a sentence-transformers model ends in a dense layer, and not in the mean of its tokens."""
    if any("For" in name for name in network.config.architectures or ()):  # such as BertForMaskedLM, which is none
        return False
    modules = source.file("modules.json")
    if modules is None and source.is_local:  # save_pretrained leaves it out
        cure = "copy the model's own into it, or write [] there for the mean of the tokens"
        raise InputError(f"cannot tell how {source.given} makes a text's vector, as it has no modules.json; {cure}")
    is_dense = modules is not None and b"Dense" in modules.read_bytes()
    if is_dense and getattr(network, "pooler", None) is None:
        raise InputError(f"cannot run {source.given}, whose last layer is not part of its encoder")
    return is_dense


def _forward(has_dense_head: bool, network: Any, ids: Tensor, mask: Tensor) -> Tensor:
    """The text's vector, and then each token's. LaBSE's dense layer is also its BERT pooler."""
    output = network(input_ids=ids, attention_mask=mask, output_hidden_states=True)
    whole = output.pooler_output if has_dense_head else (output.last_hidden_state * mask[..., None]).sum(1)
    tokens = output.hidden_states[round(_ALIGNING_DEPTH * network.config.num_hidden_layers)]
    return torch.nn.functional.normalize(torch.cat([whole[:, None], tokens], dim=1), dim=-1)
