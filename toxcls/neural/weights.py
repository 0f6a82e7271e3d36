"""Loads a network's weights whole, and tells one network's from another's."""

import hashlib
import json
import os
import pickle
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import torch

from toxcls.errors import InputError, first_line
from toxcls.pretrained import Pretrained

_NO_CONVERSION = "DISABLE_SAFETENSORS_CONVERSION"


def load_network(loader: Any, source: Pretrained, *, without_head: bool = False, **options: Any) -> Any:
    """The one way to load weights. `without_head` is for a caller that trains the pooler and head, or uses neither."""
    options = {"dtype": torch.float32, "output_loading_info": True, "ignore_mismatched_sizes": True} | options
    try:
        with _one_download():
            network, report = source.load(loader, **options)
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
