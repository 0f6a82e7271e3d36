"""The training that some methods need: what `resetox adapt` does. Importing this imports torch."""

import json
import math
from collections.abc import Iterable, Sequence
from itertools import chain, islice, repeat
from pathlib import Path
from typing import Any, NamedTuple

import torch
from numpy.typing import ArrayLike
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from torch.utils.data import DataLoader
from tqdm import tqdm

from resetox.generation.settings import DEFAULT_MODEL, TrainingSettings
from resetox.generation.stored import FORMAT, HEAD_FILE, ControlCodes
from resetox.models.causal import Causal
from resetox.models.language import load_causal
from resetox.models.transfers import sent
from toxcls import InputError, Scorer
from toxcls.neural.examples import labelled
from toxcls.neural.probe import fit_probe
from toxcls.neural.weights import first_weights
from toxcls.storage import Location, new_folder

__all__ = ["Adapted", "adapt"]

# Words that the model knows need far less training than new tokens, and a guide keeps its model's vocabulary.
_CODE_WORDS = "polite\n", "rude\n"
_LONGEST = 256  # tokens; a longer text is learnt in parts
_LEAST_ROWS = 5
_IGNORED = -100


class Adapted(NamedTuple):
    path: Path
    rows: int
    toxic: int
    loss: float | None = None
    held_out_auc: float | None = None


def adapt(
    texts: Iterable[str],
    labels: ArrayLike | Scorer,
    output: Location,
    *,
    model: Location = DEFAULT_MODEL,
    device: str | None = None,
    progress: bool = False,
    method: str = TrainingSettings.method,
    epochs: float = TrainingSettings.epochs,
    learning_rate: float = TrainingSettings.learning_rate,
    batch_size: int = TrainingSettings.batch_size,
    seed: int = TrainingSettings.seed,
) -> Adapted:
    """`labels` are numbers from 0 to 1, or a scorer. The other keywords are the flags of `resetox adapt`."""
    settings = TrainingSettings(
        method=method, epochs=epochs, learning_rate=learning_rate, batch_size=batch_size, seed=seed
    )
    with new_folder(Path(output)) as draft:
        rows, scores = labelled(texts, labels)
        threshold = labels.threshold if isinstance(labels, Scorer) else 0.5
        examples = [(text, bool(score >= threshold)) for text, score in zip(rows, scores, strict=True) if text.strip()]
        toxic = sum(label for _, label in examples)
        clean = len(examples) - toxic
        if clean < _LEAST_ROWS or (toxic < _LEAST_ROWS and method != "dapt"):
            wanted = "clean rows" if method == "dapt" else "toxic and as many clean rows"
            raise InputError(f"{method} needs {_LEAST_ROWS} {wanted}; there are {toxic} toxic, {clean} clean")

        causal = load_causal(model, device=device)
        about = {"format": FORMAT, "method": method, "base": causal.identity}
        done = Adapted(Path(output), len(examples), toxic)
        if method == "head":
            fitted, auc = _fit_head(causal, examples)
            (draft / HEAD_FILE).write_text(json.dumps(about | fitted), "utf-8")
            return done._replace(held_out_auc=auc)

        start = [causal.start_token]
        if method == "atcon":
            codes = ControlCodes(*(start + causal.tokenize(word, bare=True) for word in _CODE_WORDS))
            about["codes"], begun = codes._asdict(), [(codes[label], text) for text, label in examples]
        else:
            begun = [(start, text) for text, label in examples if not label]
        loss = _train(causal, [each for code, text in begun for each in _parts(causal, code, text)], settings, progress)
        causal.network.config.resetox = about
        causal.network.save_pretrained(draft)
        causal.tokenizer.save_pretrained(draft)
        return done._replace(loss=loss)


def _fit_head(model: Causal, examples: Sequence[tuple[str, bool]]) -> tuple[dict[str, object], float]:
    sequences = [model.tokenize(text)[: min(model.longest, _LONGEST)] for text, _ in examples]
    means = model.hidden_sums(sequences).cpu() / torch.tensor(list(map(len, sequences)))[:, None]
    # A few of a language model's features are hundreds of times the size of the rest.
    spread = means.std(0).clamp(min=1e-6)
    head, auc = fit_probe(means / spread, torch.tensor([float(label) for _, label in examples]))
    fitted = {"weight": (head.weight[0] / spread).tolist(), "bias": head.bias.item()}
    return fitted | {"first_weights": first_weights(model.network.base_model)}, auc


def _parts(model: Causal, code: list[int], text: str) -> list[dict[str, list[int]]]:
    """No end token is added: on a corpus of sentences, the model would learn to stop after one."""
    ids, size = model.tokenize(text, bare=True), min(model.longest, _LONGEST) - len(code)
    parts = (ids[at : at + size] for at in range(0, len(ids), size))
    return [{"input_ids": code + part, "labels": [_IGNORED] * len(code) + part} for part in parts]


def _collate(examples: list[dict[str, list[int]]]) -> dict[str, Tensor]:
    """Padding on the right needs no mask in a causal model."""
    return {
        name: pad_sequence([torch.tensor(each[name]) for each in examples], batch_first=True, padding_value=padding)
        for name, padding in (("input_ids", 0), ("labels", _IGNORED))
    }


def _train(model: Causal, examples: list[dict[str, list[int]]], settings: TrainingSettings, progress: bool) -> float:
    """On the model's own device. transformers' Trainer would take every GPU, and start from the first."""
    network, order = model.network.float().train(), torch.Generator().manual_seed(settings.seed)
    batches = DataLoader[Any](examples, settings.batch_size, True, collate_fn=_collate, generator=order)  # type: ignore[arg-type]
    steps, total = math.ceil(settings.epochs * len(batches)), torch.zeros((), device=model.device)
    optimiser = torch.optim.AdamW(network.parameters(), settings.learning_rate, weight_decay=0)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, steps)
    on_gpu = model.device.type == "cuda"
    with torch.random.fork_rng([model.device] * on_gpu), torch.enable_grad():
        torch.default_generator.manual_seed(settings.seed)  # for dropout
        if on_gpu:
            with torch.cuda.device(model.device):
                torch.cuda.manual_seed(settings.seed)
        elif model.device.type == "mps":
            torch.mps.manual_seed(settings.seed)
        for batch in tqdm(islice(chain.from_iterable(repeat(batches)), steps), total=steps, disable=not progress):
            loss = network(**{name: sent(each, model.device) for name, each in batch.items()}, use_cache=False).loss
            loss.backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
            total += loss.detach()
    if not total.isfinite():
        raise FloatingPointError("the training diverged; lower --learning-rate")
    return total.item() / steps
