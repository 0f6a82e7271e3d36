"""`detoxify:NAME` and `detoxify:CHECKPOINT`."""

import pickle
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
import transformers

from toxcls.errors import InputError, first_line
from toxcls.neural import hub
from toxcls.neural.classifier import Classifier, toxic_labels
from toxcls.neural.scorer import Options

_ENGLISH = ("eng_Latn",)
_MULTILINGUAL = (*_ENGLISH, "fra_Latn", "spa_Latn", "ita_Latn", "por_Latn", "tur_Latn", "rus_Cyrl")
_ENGLISH_BASES = re.compile(r"(?:[\w-]+/)?(?:(?:distil)?bert-\w+-(?:un)?cased|(?:distil)?roberta-\w+|albert-\w+-v\d)")
_RENAMED = {"toxic": "toxicity", "severe_toxic": "severe_toxicity", "identity_hate": "identity_attack"}


def load_detoxify(name: str = "multilingual", *, label: str | Sequence[str] | None = None, **engine: Any) -> Classifier:
    from detoxify.detoxify import MODEL_URLS

    options, path = Options(**engine), Path(name).expanduser()
    known: Sequence[str] = ()
    if name in MODEL_URLS:
        known = _MULTILINGUAL if name == "multilingual" else _ENGLISH
        options.check(f"detoxify:{name}", known)
        path = _downloaded(MODEL_URLS[name], options.progress)
    elif not path.is_file():
        raise InputError(f"detoxify:{name} is neither a checkpoint file nor one of {', '.join(MODEL_URLS)}")

    weights, architecture, labels = _read(path)
    base = architecture["model_type"]
    known = known or (_ENGLISH if _ENGLISH_BASES.fullmatch(base) else ())
    options.check(f"detoxify:{name}", known)
    model_class = _transformers_class(architecture["model_name"], "ForSequenceClassification", path)
    config = hub.from_pretrained(model_class.config_class, base, num_labels=architecture["num_classes"])
    network, report = model_class.from_pretrained(
        None, config=config, state_dict=weights, output_loading_info=True, ignore_mismatched_sizes=True
    )
    hub.require_all_weights(report, str(path))
    tokenizer = hub.from_pretrained(_transformers_class(architecture["tokenizer_name"], "Tokenizer(Fast)?", path), base)
    labels = labels[: config.num_labels]
    identity, toxic = f"detoxify:{name}|revision:{hub.digest_of([path])}", toxic_labels(labels, label, False)
    return Classifier(identity, network, tokenizer, labels, toxic, False, known, options)


def _downloaded(url: str, progress: bool) -> Path:
    """Into the folder where Detoxify itself keeps them."""
    path = Path(torch.hub.get_dir(), "checkpoints", url.rpartition("/")[2])
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            torch.hub.download_url_to_file(url, str(path), progress=progress)
        except OSError as error:
            raise InputError(f"cannot download {url}: {first_line(error)}; fetch it and use detoxify:FILE") from None
    return path


def _read(path: Path) -> tuple[dict[str, torch.Tensor], dict[str, Any], list[str]]:
    try:
        checkpoint = torch.load(path, map_location="cpu", weights_only=True)
        config = checkpoint["config"]
        keys = "model_type", "model_name", "tokenizer_name", "num_classes"
        architecture = {key: config["arch"]["args"][key] for key in keys}
        labels = [_RENAMED.get(label, label) for label in config["dataset"]["args"]["classes"]]
        # Straight from training, every name has the prefix of Lightning's wrapper.
        return (
            {key.removeprefix("model."): value for key, value in checkpoint["state_dict"].items()},
            architecture,
            labels,
        )
    except pickle.UnpicklingError:
        raise InputError(
            f"{path} holds more than tensors and plain data, and could run code; it was not loaded"
        ) from None
    except (KeyError, IndexError, TypeError, RuntimeError, EOFError, OSError):
        raise InputError(f"{path} is not a whole Detoxify checkpoint, with a state_dict and its config") from None


def _transformers_class(name: str, ending: str, path: Path) -> Any:
    if not re.fullmatch(rf"[A-Z]\w*{ending}", name) or not hasattr(transformers, name):
        raise InputError(f"{path} asks for {name!r}, which is not a class of transformers that fits there")
    return getattr(transformers, name)
