"""`detoxify:NAME` and `detoxify:CHECKPOINT`."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import transformers

from toxcls.errors import InputError
from toxcls.neural.checkpoints import Checkpoint, cached_checkpoint, download_checkpoint, read_checkpoint
from toxcls.neural.classifier import Classifier, toxic_labels
from toxcls.neural.scorer import Options
from toxcls.neural.weights import load_network, require_all_weights
from toxcls.pretrained import Pretrained, digest_of
from toxcls.text.labels import usual_name

_ENGLISH = ("eng_Latn",)
_MULTILINGUAL = (*_ENGLISH, "fra_Latn", "spa_Latn", "ita_Latn", "por_Latn", "tur_Latn", "rus_Cyrl")
_ENGLISH_BASES = re.compile(r"(?:[\w-]+/)?(?:(?:distil)?bert-\w+-(?:un)?cased|(?:distil)?roberta-\w+|albert-\w+-v\d)")
_ORIGINAL = "unitary/toxic-bert"


def load_detoxify(name: str = "multilingual", *, label: str | Sequence[str] | None = None, **engine: Any) -> Classifier:
    from detoxify.detoxify import MODEL_URLS

    options, path = Options(**engine), Path(name).expanduser()
    if name not in MODEL_URLS:
        if not path.is_file():
            raise InputError(f"detoxify:{name} is neither a checkpoint file nor one of {', '.join(MODEL_URLS)}")
        return _from_checkpoint(name, read_checkpoint(path), (), label, options)
    known = _MULTILINGUAL if name == "multilingual" else _ENGLISH
    options.check(f"detoxify:{name}", known)
    if name == "original":
        return _original(label, options)
    checkpoint = cached_checkpoint(MODEL_URLS[name]) or download_checkpoint(MODEL_URLS[name], options.progress)
    return _from_checkpoint(name, checkpoint, known, label, options)


def _original(label: str | Sequence[str] | None, options: Options) -> Classifier:
    source = Pretrained(_ORIGINAL)
    network = load_network(transformers.AutoModelForSequenceClassification, source)
    labels = [usual_name(network.config.id2label[at]) for at in range(network.config.num_labels)]
    identity = f"detoxify:original|hub:{source.name}|revision:{source.revision}"
    tokenizer, toxic = source.tokenizer(), toxic_labels(labels, label, False)
    return Classifier(identity, network, tokenizer, labels, toxic, False, _ENGLISH, options)


def _from_checkpoint(
    name: str, checkpoint: Checkpoint, known: Sequence[str], label: str | Sequence[str] | None, options: Options
) -> Classifier:
    path, weights, architecture, labels = checkpoint
    base = Pretrained(architecture["model_type"])
    known = known or (_ENGLISH if _ENGLISH_BASES.fullmatch(base.name) else ())
    options.check(f"detoxify:{name}", known)
    model_class = _transformers_class(architecture["model_name"], "ForSequenceClassification", path)
    config = base.load(model_class.config_class, num_labels=architecture["num_classes"])
    network, report = model_class.from_pretrained(
        None, config=config, state_dict=weights, output_loading_info=True, ignore_mismatched_sizes=True
    )
    require_all_weights(report, str(path))
    tokenizer = base.tokenizer(_transformers_class(architecture["tokenizer_name"], "Tokenizer(Fast)?", path))
    labels = labels[: config.num_labels]
    identity, toxic = f"detoxify:{name}|revision:{digest_of([path])}", toxic_labels(labels, label, False)
    return Classifier(identity, network, tokenizer, labels, toxic, False, known, options)


def _transformers_class(name: str, ending: str, path: Path) -> Any:
    if not re.fullmatch(rf"[A-Z]\w*{ending}", name) or not hasattr(transformers, name):
        raise InputError(f"{path} asks for {name!r}, which is not a class of transformers that fits there")
    return getattr(transformers, name)
