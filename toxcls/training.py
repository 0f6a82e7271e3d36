"""Fits a linear head on a frozen sentence encoder: what `toxcls train` does. Importing this imports torch."""

import copy
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn
from tqdm import tqdm
from transformers import AutoModelForSequenceClassification

from toxcls.neural.classifier import TRAINED_FORMAT
from toxcls.neural.examples import count_toxic, labelled
from toxcls.neural.probe import fit_probe
from toxcls.neural.runner import Runner, choose_device
from toxcls.neural.weights import load_network
from toxcls.pretrained import MULTILINGUAL_ENCODER, Pretrained
from toxcls.scorer import TOXICITY, Scorer
from toxcls.storage import new_folder

__all__ = ["Trained", "train"]

_LEAST_OF_A_CLASS = 5
_LONGEST = 256
_LINEAR_RANGE = 0.125  # tanh is nearly the identity for activations scaled by this


class Trained(NamedTuple):
    path: Path
    rows: int
    toxic: int
    held_out_auc: float


def train(
    texts: Iterable[str],
    labels: ArrayLike | Scorer,
    output: str | PathLike[str],
    *,
    base: str = MULTILINGUAL_ENCODER,
    device: str | None = None,
    progress: bool = False,
) -> Trained:
    """`labels` are numbers from 0 to 1, or a scorer to learn from. `hf:OUTPUT` opens the result."""
    with new_folder(Path(output)) as draft:
        rows, targets = labelled(texts, labels)
        toxic = count_toxic(targets >= 0.5, _LEAST_OF_A_CLASS)
        start = Pretrained(base)
        tokenizer, network = start.tokenizer(), _with_bare_head(start)
        features = _features(copy.deepcopy(network), tokenizer, rows, choose_device(device), progress)
        head, auc = fit_probe(features, torch.from_numpy(targets))
        _head_of(network).load_state_dict(head.state_dict())
        source = labels.signature if isinstance(labels, Scorer) else "labels"
        network.config.toxcls = {"format": TRAINED_FORMAT, "base": base, "rows": len(rows), "learnt_from": source}
        network.save_pretrained(draft)
        start.tokenizer().save_pretrained(draft)  # one that has not been set to truncate
    return Trained(Path(output), len(rows), toxic, auc)


def _head_of(network: Any) -> nn.Linear:
    return [layer for layer in network.modules() if isinstance(layer, nn.Linear)][-1]


def _with_bare_head(base: Pretrained) -> Any:
    """An ordinary classifier, which any program can load, whose head sees the first token's vector unchanged."""
    labels = {"id2label": {0: TOXICITY}, "label2id": {TOXICITY: 0}, "problem_type": "multi_label_classification"}
    network = load_network(AutoModelForSequenceClassification, base, without_head=True, **labels)
    for name, layer in network.named_modules():
        if name.endswith(("pooler.dense", "pooler", "classifier.dense", "pre_classifier")) and type(layer) is nn.Linear:
            layer.weight.data = torch.eye(*layer.weight.shape) * _LINEAR_RANGE
            nn.init.zeros_(layer.bias)
    return network


def _features(network: Any, tokenizer: Any, texts: list[str], device: torch.device, progress: bool) -> Tensor:
    _head_of(network).forward = lambda inputs: inputs  # type: ignore[method-assign,assignment]

    def forward(network: Any, ids: Tensor, mask: Tensor) -> Any:
        return network(input_ids=ids, attention_mask=mask).logits

    runner = Runner(network, forward, tokenizer, device)
    readable = [text.encode(errors="replace").decode() for text in texts]
    sequences = tokenizer(readable, truncation=True, max_length=_LONGEST).input_ids
    with tqdm(total=len(texts), unit=" texts", leave=False, disable=not progress) as meter:
        return torch.tensor(runner.run(sequences, meter.update))
