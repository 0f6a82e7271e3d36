"""From texts with their targets to a compiled classifier."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from transformers import AutoModel

from toxcls import _native
from toxcls.compiled import stored
from toxcls.compiled.pieces import ROW_BITS, UNKNOWN, entries_of, merged
from toxcls.compiled.scorer import SHIPPED
from toxcls.compiled.stored import GATES, OUTPUTS, CompiledModel, Description
from toxcls.compiling.fitting import LONGEST_TEXT, Examples, fit
from toxcls.compiling.network import NewRows, Student, TunedRows
from toxcls.compiling.teacher import Targets
from toxcls.compiling.vocabulary import MOST_PIECES, choose_vocabulary, table_of, whole_words
from toxcls.errors import InputError
from toxcls.neural.weights import load_network
from toxcls.pretrained import Pretrained
from toxcls.steps.pieces import pieces_of
from toxcls.text.labels import usual_name
from toxcls.text.scripts import scripts_of_words

DISCOUNTS = [round(1024 * min(max(0.7 * (bits - 5), 0), 2.8)) for bits in range(stored.DISCOUNTS)]
DOUBT = OUTPUTS - 1
_EARLY_DOUBT = 1.5  # logits: a stream waits where a sentence has one chance in five of turning out toxic


class BaseModel(NamedTuple):
    """The pretrained model whose pieces, and what it knows of them, the student starts from."""

    tokenizer: Any
    vectors: Tensor


def load_base(name: str) -> BaseModel | CompiledModel:
    kind, _, file = name.partition(":")
    if kind == "compiled":
        return stored.read(Path(file).expanduser() if file else SHIPPED)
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
    (pieces, keeps_accents, features), outputs = (
        choose_vocabulary(texts, targets.values[:, 0], *base),
        outputs_of(targets),
    )
    labels = [label for label, output in outputs.items() if output]
    values, doubt = targets.columns(labels), DOUBT * (len(labels) < DOUBT)
    if label_words:
        spelt = [unicodedata.normalize("NFC", piece.strip()) for piece in pieces]
        alone = np.pad(label_words(spelt[len(UNKNOWN) :]).columns(labels), ((len(UNKNOWN), 0), (0, 0)))
        logits = torch.from_numpy(alone).logit(1e-4)
        features = torch.cat([features, (logits - logits.median(0).values) / 2], 1)
        is_word = np.array([piece[0] == " " for piece in pieces])
        texts = [*texts, *(text for text, word in zip(spelt, is_word, strict=True) if word)]
        values = np.concatenate([values, alone[is_word]])

    examples = _examples(texts, values, table_of(pieces, keeps_accents))
    student = fit(lambda: Student(NewRows(pieces, features)), lambda _: examples, epochs, doubt, seed, progress)
    description = Description(
        keeps_accents, outputs, sorted(scripts_of_words(pieces)), discounts=DISCOUNTS, doubt=doubt
    )
    model = CompiledModel(description, entries_of(pieces), **student.as_integers())
    model.bias[GATES + doubt] += round(1024 * _EARLY_DOUBT) * bool(doubt)
    return model


def tune_student(
    texts: Sequence[str], targets: Targets, base: CompiledModel, epochs: int, seed: int, progress: bool
) -> CompiledModel:
    """Each piece that the corpus uses gets a row of its own, and so does each word that it repeats."""
    table, own = base.table(), base.description
    seen = Counter(word for text in texts for word in dict.fromkeys(whole_words(text, own.keeps_accents)))
    parts = {f" {word}": table.pieces_of(word) >> 2 for word, count in seen.most_common(MOST_PIECES) if count > 1}
    parts = {word: rows for word, rows in parts.items() if len(rows) > 1 or rows[0] < len(UNKNOWN)}
    rows = np.vstack([base.rows, *(base.rows[each].mean(0).round().astype(np.int8) for each in parts.values())])
    new = entries_of(list(parts), np.arange(len(base.rows), len(rows)))
    entries = merged(new[new & ROW_BITS != ROW_BITS], base.pieces, new)  # a word's beginning may be a piece already
    entries, rows = unshared(entries, rows, texts, own.keeps_accents)

    # A clean text is clean under every label, and no text of the corpus is in a foreign language.
    values, given = np.full((len(texts), OUTPUTS), np.nan, np.float32), list(map(usual_name, targets.labels))
    for label, output in own.labels.items():
        is_given = usual_name(label) in given
        unlabelled = np.where(targets.values[:, 0] == 0, 0, np.nan)
        values[:, output] = targets.values[:, 1 + given.index(usual_name(label))] if is_given else unlabelled
    values[:, own.foreign] = 0
    values[:, 0] = targets.values[:, 0]
    examples = _examples(texts, values, _native.PieceTable(entries, len(rows), own.keeps_accents))
    uses = np.bincount(np.concatenate(examples.texts) >> 2, minlength=len(rows))
    student = fit(
        lambda: Student(TunedRows(rows, uses), base, fixed=True), lambda _: examples, epochs, 0, seed, progress
    )
    scripts = sorted({*own.scripts, *scripts_of_words(seen)})
    return base._replace(pieces=entries, rows=student.as_integers()["rows"]).described(digest="", scripts=scripts)


def unshared(
    entries: NDArray[np.uint64], rows: NDArray[np.int8], texts: Sequence[str], keeps_accents: bool
) -> tuple[NDArray[np.uint64], NDArray[np.int8]]:
    """Otherwise, to teach one piece would change the others that have its row."""
    numbers, keys, first = (entries & ROW_BITS).astype(np.int64), entries & ~ROW_BITS, len(UNKNOWN)
    places = np.where(numbers == ROW_BITS, numbers, np.arange(len(entries)) + first)
    table = _native.PieceTable(keys | places.astype(np.uint64), len(entries) + first, keeps_accents)
    used = np.unique(np.concatenate([table.pieces_of(text) for text in texts]) >> 2).astype(np.int64) - first
    used = used[(used >= 0) & (np.bincount(numbers)[numbers[used]] > 1)]
    copies, numbers[used] = rows[numbers[used]], np.arange(len(used)) + len(rows)
    return keys | numbers.astype(np.uint64), np.concatenate([rows, copies])


def _examples(texts: Sequence[str], values: NDArray[np.float32], table: _native.PieceTable) -> Examples:
    read = [table.pieces_of(text)[:LONGEST_TEXT] for text in texts]
    own = [at for at, pieces in enumerate(read) if len(pieces)]
    return Examples([read[at] for at in own], values[own], np.ones(len(own), np.float32), np.zeros(len(own), np.int64))
