"""Loads a model's parts with transformers, on to the right device, with errors that say what to do."""

import hashlib
import json
import os
import pickle
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from safetensors import SafetensorError

from toxcls.errors import InputError, first_line
from toxcls.pretrained import Pretrained
from toxcls.text.languages import find_language

MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# Where BERT, cased BERT and RoBERTa keep two common words. Many English classifiers have no language on their card.
_ENGLISH_VOCABULARIES = {"the": 1996, "of": 1997}, {"the": 1103, "of": 1104}, {"Ġthe": 5, "Ġof": 9}
_NO_CONVERSION = "DISABLE_SAFETENSORS_CONVERSION"


def choose_device(name: str | None) -> torch.device:
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    kinds = [kind for kind, there in present.items() if there]
    if name in (None, "auto"):
        return torch.device(kinds[0])
    kind, _, index = str(name).partition(":")
    count = torch.cuda.device_count() if kind == "cuda" else 1
    if kind not in kinds or index not in ["", *map(str, range(count))]:
        raise InputError(f"there is no device {name!r} here; this machine has {', '.join(kinds)}")
    return torch.device(str(name))


def source_of(model: Any) -> Pretrained | None:
    """None for a model that is loaded already."""
    if isinstance(model, str | os.PathLike):
        return Pretrained(model)
    return model if isinstance(model, Pretrained) else None


def from_pretrained(loader: Any, source: Pretrained, **options: Any) -> Any:
    options |= source.options
    try:
        return loader.from_pretrained(source.location, trust_remote_code=False, **options)
    except (OSError, ValueError, SafetensorError) as error:
        raise source.failure(error) from error


def tokenizer_of(loader: Any, source: Pretrained) -> Any:
    """Where a tokenizer's files are missing, transformers makes one that reads every word as unknown."""
    tokenizer = from_pretrained(loader, source)
    files = ["tokenizer.json", *tokenizer.vocab_files_names.values()]
    if tokenizer.vocab_files_names and not any((source.folder / file).is_file() for file in files):
        raise InputError(f"{source.given} has no tokenizer; save its own beside it, with tokenizer.save_pretrained")
    tokenizer.name_or_path = source.given  # with its revision, since a student's base is loaded by this
    return tokenizer


def whole_network(loader: Any, source: Pretrained, *, without_head: bool = False, **options: Any) -> Any:
    """The one way to load weights. `without_head` is for a caller that trains the pooler and head, or uses neither."""
    options = {"dtype": torch.float32, "output_loading_info": True, "ignore_mismatched_sizes": True} | options
    try:
        with _one_download():
            network, report = from_pretrained(loader, source, **options)
    except InputError as error:
        if isinstance(error.__cause__, OSError):
            source.file("model.safetensors")  # this says why, where transformers calls a gated file absent
        raise
    except (RuntimeError, EOFError, pickle.UnpicklingError) as error:  # from torch.load
        raise InputError(f"cannot read the weights of {source.given}: {first_line(error)}") from error
    head = _head_of(network) if without_head else set()
    require_all_weights(report, source.given, head)
    _untie(network, source)
    return network


def first_weights(network: Any) -> list[float]:
    """One number from each layer. They tell a network from any other, even from itself after further training."""
    return [value for weights in network.parameters() for value in weights.flatten()[:1].tolist()]


def identity_of(model: Any) -> str:
    """Of a `Pretrained`, or of a loaded network, which may no longer be what its name says."""
    if isinstance(model, Pretrained):
        return model.identity
    digest = hashlib.sha256(repr(first_weights(model)).encode()).hexdigest()[:12]
    return f"{model.name_or_path or type(model).__name__}@weights-{digest}"


def require_all_weights(report: dict[str, Any], name: str, spared: Iterable[str] = ()) -> None:
    """transformers fills a missing layer with random numbers, which would give scores that mean nothing."""
    if lacking := {*report["missing_keys"], *(key for key, *_ in report["mismatched_keys"])}.difference(spared):
        raise _lacks(name, min(lacking))


def _lacks(name: str, key: str) -> InputError:
    return InputError(f"{name} has no trained weights for {key}; it is damaged, or not a model for this job")


def _head_of(network: Any) -> set[str]:
    body = "" if network.base_model is network else f"{network.base_model_prefix}."
    return {key for key in network.state_dict() if not key.startswith(body) or key.startswith(f"{body}pooler.")}


def _untie(network: Any, source: Pretrained) -> None:
    """transformers fills T5's embeddings and output layer from each other, even where its configuration parts them.

    That hides a missing output layer. It also ruins MADLAD, which stores its embeddings under the decoder's name.
    """
    if getattr(network.config, "scale_decoder_outputs", True) or not hasattr(network, "lm_head"):
        return
    if json.loads((source.folder / "config.json").read_bytes()).get("tie_word_embeddings", True):
        return
    output = network.lm_head.weight
    tables = [network.shared, network.encoder.embed_tokens, network.decoder.embed_tokens]
    own = next((table.weight for table in tables if table.weight is not output), None)
    if own is None:
        raise _lacks(source.given, "lm_head.weight or shared.weight")
    for table in tables:
        table.weight = own if table.weight is output else table.weight


@contextmanager
def _one_download() -> Iterator[None]:
    """Where a model has only pytorch_model.bin, as NLLB has, transformers also fetches a copy in a thread.

    That copy is from a pull request, so no later run reads it. Only this variable stops it.
    """
    before = os.environ.get(_NO_CONVERSION)
    os.environ[_NO_CONVERSION] = before or "1"
    try:
        yield
    finally:
        if before is None:
            os.environ.pop(_NO_CONVERSION, None)


def languages_of(source: Pretrained) -> list[str]:
    """What the model's card says that it reads; nothing if it has no card, or claims languages beyond those named."""
    from huggingface_hub import metadata_load

    card = source.file("README.md")
    stated = ((metadata_load(card) if card else None) or {}).get("language") or []
    codes = [find_language(str(each)) for each in ([stated] if isinstance(stated, str) else stated)]
    return [code for code in codes if code] if all(codes) else []


def languages_by_vocabulary(tokenizer: Any) -> list[str]:
    vocabulary = tokenizer.get_vocab().items()
    return ["eng_Latn"] if any(known.items() <= vocabulary for known in _ENGLISH_VOCABULARIES) else []
