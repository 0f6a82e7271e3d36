"""`detoxify:NAME` and `detoxify:CHECKPOINT`."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import transformers

from toxcls.errors import InputError
from toxcls.neural.checkpoints import Checkpoint, fetch_checkpoint, read_checkpoint
from toxcls.neural.classifier import Classifier
from toxcls.neural.scorer import Options
from toxcls.neural.weights import load_network, require_all_weights
from toxcls.pretrained import Pretrained, digest_of
from toxcls.text.labels import usual_name

_ENGLISH = ("eng_Latn",)
_MULTILINGUAL = (*_ENGLISH, "fra_Latn", "spa_Latn", "ita_Latn", "por_Latn", "tur_Latn", "rus_Cyrl")
_ENGLISH_BASES = re.compile(r"(?:[\w-]+/)?(?:(?:distil)?bert-\w+-(?:un)?cased|(?:distil)?roberta-\w+|albert-\w+-v\d)")
_ORIGINAL = "unitary/toxic-bert"
_RELEASES = "https://github.com/unitaryai/detoxify/releases/download"
CHECKPOINT_URLS = {
    "unbiased": f"{_RELEASES}/v0.3-alpha/toxic_debiased-c7548aa0.ckpt",
    "multilingual": f"{_RELEASES}/v0.4-alpha/multilingual_debiased-0b549669.ckpt",
    "original-small": f"{_RELEASES}/v0.1.2/original-albert-0e1d6498.ckpt",
    "unbiased-small": f"{_RELEASES}/v0.1.2/unbiased-albert-c8519128.ckpt",
}


def load_detoxify(name: str = "multilingual", *, label: str | Sequence[str] | None = None, **engine: Any) -> Classifier:
    options, path = Options(**engine), Path(name).expanduser()
    if name == "original" or name in CHECKPOINT_URLS:
        langs: Sequence[str] = _MULTILINGUAL if name == "multilingual" else _ENGLISH
        options.check(f"detoxify:{name}", langs)
        checkpoint = fetch_checkpoint(CHECKPOINT_URLS[name], options.progress) if name in CHECKPOINT_URLS else None
    elif path.is_file():
        checkpoint = read_checkpoint(path)
        langs = _ENGLISH if _ENGLISH_BASES.fullmatch(Pretrained(checkpoint.architecture["model_type"]).name) else ()
        options.check(f"detoxify:{name}", langs)
    else:
        names = ", ".join(["original", *CHECKPOINT_URLS])
        raise InputError(f"detoxify:{name} is neither a checkpoint file nor one of {names}")
    origin, network, tokenizer = _from_checkpoint(checkpoint) if checkpoint else _from_hub()
    network.config.id2label = {at: usual_name(each) for at, each in network.config.id2label.items()}
    return Classifier(f"detoxify:{name}|{origin}", network, tokenizer, langs, options, label, "sigmoid")


def _from_hub() -> tuple[str, Any, Any]:
    source = Pretrained(_ORIGINAL)
    network = load_network(transformers.AutoModelForSequenceClassification, source)
    return f"hub:{source.name}|revision:{source.revision}", network, source.tokenizer()


def _from_checkpoint(checkpoint: Checkpoint) -> tuple[str, Any, Any]:
    path, weights, architecture, labels = checkpoint
    base = Pretrained(architecture["model_type"])
    model_class = _transformers_class(architecture["model_name"], "ForSequenceClassification", path)
    config = base.load(model_class.config_class, num_labels=architecture["num_classes"])
    network, report = model_class.from_pretrained(
        None, config=config, state_dict=weights, output_loading_info=True, ignore_mismatched_sizes=True
    )
    require_all_weights(report, str(path))
    network.config.id2label = dict(enumerate(labels[: config.num_labels]))  # some of its outputs have no name
    tokenizer = base.tokenizer(_transformers_class(architecture["tokenizer_name"], "Tokenizer(Fast)?", path))
    return f"revision:{digest_of([path])}", network, tokenizer


def _transformers_class(name: str, ending: str, path: Path) -> Any:
    if not re.fullmatch(rf"[A-Z]\w*{ending}", name) or not hasattr(transformers, name):
        raise InputError(f"{path} asks for {name!r}, which is not a class of transformers that fits there")
    return getattr(transformers, name)
