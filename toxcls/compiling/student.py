"""From texts with their targets to a compiled classifier."""

import unicodedata
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from transformers import AutoModel

from toxcls.compiled.stored import OUTPUTS, CompiledModel, Description
from toxcls.compiling.fitting import LONGEST_TEXT, Examples, fit
from toxcls.compiling.teacher import Targets
from toxcls.compiling.vocabulary import choose_vocabulary
from toxcls.errors import InputError
from toxcls.neural.weights import load_network
from toxcls.pretrained import Pretrained
from toxcls.steps.pieces import pieces_of
from toxcls.text.punctuation import ends_sentence


class BaseModel(NamedTuple):
    """The pretrained model whose pieces, and what it knows of them, the student starts from."""

    tokenizer: Any
    vectors: Tensor


def load_base(name: str) -> BaseModel:
    source = Pretrained(name)
    tokenizer = source.tokenizer()
    pieces_of(tokenizer)  # refuses one that cannot be read
    network = load_network(AutoModel, source, without_head=True)
    return BaseModel(tokenizer, network.get_input_embeddings().weight.detach())


def outputs_of(targets: Targets) -> dict[str, int]:
    """Each label's output. One that is always the score shares the score's."""
    values, outputs = targets.values, dict[str, int]()
    for column, label in enumerate(targets.labels, 1):
        is_score = np.array_equal(values[:, column], values[:, 0])
        outputs[label] = 0 if is_score else max(outputs.values(), default=0) + 1
    if max(outputs.values(), default=0) >= OUTPUTS:
        raise InputError(
            f"a compiled classifier has at most {OUTPUTS - 1} labels beside its score; the teacher has more"
        )
    return outputs


def train_student(
    texts: Sequence[str],
    targets: Targets,
    label_words: Callable[[list[str]], Targets] | None,
    base: BaseModel,
    epochs: int,
    seed: int,
    progress: bool,
) -> CompiledModel:
    """`label_words` is the teacher, if any. The result names no teacher or language, and has no held-out rows."""
    vocabulary, outputs = choose_vocabulary(texts, targets.values[:, 0], *base), outputs_of(targets)
    labels = [label for label, output in outputs.items() if output]
    values, features = targets.columns(labels), vocabulary.features
    alone = np.zeros((len(features), 1 + len(labels)), np.float32)
    if label_words:
        spelt = [unicodedata.normalize("NFC", piece.strip()) for piece in vocabulary.pieces]
        alone[2:] = label_words(spelt[2:]).columns(labels)
        logits = torch.from_numpy(alone).logit(1e-4)
        features = torch.cat([features, (logits - logits.median(0).values) / 2], 1)
        is_word = np.array([piece[0] == " " for piece in vocabulary.pieces])
        texts = [*texts, *(text for text, word in zip(spelt, is_word, strict=True) if word)]
        values = np.concatenate([values, alone[is_word]])
        alone[~is_word] = 0

    table = vocabulary.table
    read = [table.pieces_of(text)[:LONGEST_TEXT] for text in texts]
    nonempty = [at for at, pieces in enumerate(read) if len(pieces)]
    ends = np.array([ends_sentence(texts[at].rstrip()) for at in nonempty])
    examples = Examples([read[at] for at in nonempty], values[nonempty], ends, alone[:, 0])
    weights = fit(examples, features, epochs, seed, progress).as_integers()
    description = Description(vocabulary.pieces, vocabulary.keeps_accents, outputs, [], "labels")
    return CompiledModel(description, *weights, np.zeros((0, 3), np.float32))
