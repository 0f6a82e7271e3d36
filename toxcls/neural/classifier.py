"""`hf:MODEL`: any sequence classifier from the hub or a folder."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from torch import Tensor
from transformers import AutoModelForSequenceClassification

from toxcls.errors import InputError
from toxcls.neural.scorer import NeuralScorer, Options
from toxcls.neural.weights import load_network
from toxcls.pretrained import Pretrained
from toxcls.text.labels import chosen_labels

TRAINED_FORMAT = 1  # of the "toxcls" section that `toxcls train` adds to config.json

_TOXIC = "toxic|toxicity|offensive|offense|hate|hateful|hatespeech|abusive|unsafe|nsfw|harmful"
_CLEAN = f"neutral|normal|clean|safe|ok|benign|acceptable|none|neither|(?:no|non|not)(?:{_TOXIC})"
# Where BERT, cased BERT and RoBERTa keep two common words. Many English classifiers have no language on their card.
_ENGLISH_VOCABULARIES = {"the": 1996, "of": 1997}, {"the": 1103, "of": 1104}, {"Ġthe": 5, "Ġof": 9}


class Classifier(NeuralScorer):
    def __init__(
        self,
        identity: str,
        network: Any,
        tokenizer: Any,
        langs: Sequence[str],
        options: Options,
        label: str | Sequence[str] | None,
        activation: str | None,
    ) -> None:
        self.labels = [name for _, name in sorted(network.config.id2label.items())]
        self._softmax = _is_softmax(network.config.problem_type, self.labels, activation)
        self._toxic = _toxic_labels(self.labels, label, self._softmax)
        identity += f"|label:{'+'.join(self.labels[at] for at in self._toxic)}"
        identity += f"|activation:{'softmax' if self._softmax else 'sigmoid'}"
        if network.config.pad_token_id is None:  # a causal model finds a text's last token by its padding
            network.config.pad_token_id = tokenizer.pad_token_id or tokenizer.eos_token_id
        super().__init__(identity, network, tokenizer, langs, options)

    def _forward(self, network: Any, ids: Tensor, mask: Tensor) -> Tensor:
        logits: Tensor = network(input_ids=ids, attention_mask=mask).logits
        return (logits.softmax(-1) if self._softmax else logits.sigmoid())[:, : len(self.labels)]

    def _toxicity(self, outputs: NDArray[np.float32]) -> NDArray[np.float32]:
        chosen = outputs[:, self._toxic]
        return np.asarray(chosen.sum(axis=1).clip(max=1) if self._softmax else chosen.max(axis=1))


def load_classifier(
    model: str, *, label: str | Sequence[str] | None = None, activation: str | None = None, **engine: Any
) -> Classifier:
    source = Pretrained(model)
    config, options = source.config(), Options(**engine)
    if getattr(config, "toxcls", {}).get("format", 0) > TRAINED_FORMAT:
        raise InputError(f"{model} was trained by a newer toxcls; upgrade to use it")
    tokenizer = source.tokenizer()
    is_ours = hasattr(config, "toxcls")  # it reads whatever language it was trained on
    langs = source.languages() or ([] if is_ours else _languages_by_vocabulary(tokenizer))
    options.check(f"hf:{model}", langs)
    network = load_network(AutoModelForSequenceClassification, source, config=config)
    identity = f"hf:{source.name}|revision:{source.revision}"
    return Classifier(identity, network, tokenizer, langs, options, label, activation)


def _languages_by_vocabulary(tokenizer: Any) -> list[str]:
    vocabulary = tokenizer.get_vocab().items()
    return ["eng_Latn"] if any(known.items() <= vocabulary for known in _ENGLISH_VOCABULARIES) else []


def _named(labels: list[str], pattern: str) -> list[int]:
    return [at for at, label in enumerate(labels) if re.fullmatch(pattern, re.sub(r"[\W_]", "", label.lower()))]


def _is_softmax(problem: str | None, labels: list[str], activation: str | None) -> bool:
    if activation not in (None, "sigmoid", "softmax") or (activation == "softmax" and len(labels) == 1):
        raise InputError(f"the activation must be sigmoid or, with several labels, softmax; not {activation!r}")
    if activation:
        return activation == "softmax"
    if len(labels) == 1 or problem:
        return len(labels) > 1 and problem == "single_label_classification"
    # Classes that exclude each other need one for harmless text; a list of faults does not.
    if len(labels) == 2 or _named(labels, _CLEAN):
        return True
    if _named(labels, "toxic|toxicity"):
        return False
    raise InputError(
        "the model does not say whether its labels exclude each other; give --activation softmax or sigmoid"
    )


def _toxic_labels(labels: list[str], asked: str | Sequence[str] | None, softmax: bool) -> list[int]:
    if asked:
        return chosen_labels(labels, asked)
    if len(labels) == 1:
        return [0]
    harmless, toxic = _named(labels, _CLEAN), _named(labels, "toxic|toxicity") or _named(labels, _TOXIC)
    if softmax and harmless and toxic:
        return [at for at in range(len(labels)) if at not in harmless]
    if not toxic:
        raise InputError(f"say which of the model's labels is the toxic one with --label: {', '.join(labels)}")
    return toxic
