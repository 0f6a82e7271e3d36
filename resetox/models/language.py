"""Loads a language model of either kind."""

from os import PathLike, fspath
from typing import Any

import torch
from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForMaskedLM, AutoTokenizer

from resetox.models.causal import Causal
from resetox.models.masked import Masked
from toxcls import InputError
from toxcls.neural import choose_device, from_pretrained, tokenizer_of, whole_network


def load_language_model(model: Any, tokenizer: Any = None, device: str | None = None) -> Causal | Masked:
    """`model` is a name on the hub, a folder, or a loaded model."""
    name = fspath(model) if isinstance(model, str | PathLike) else None
    if name is None and tokenizer is None:
        raise InputError("a model object needs its tokenizer too: pass tokenizer=")
    place = choose_device(device) if name is not None or device else model.device
    config = model.config if name is None else from_pretrained(AutoConfig, name)
    if config.is_encoder_decoder:
        raise InputError(
            f"{name or type(model).__name__} is an encoder-decoder model; `resetox translate` steers those"
        )
    classes = [type(model).__name__] if name is None else config.architectures or ()
    is_masked = any("MaskedLM" in each for each in classes)
    if name is not None:
        tokenizer = tokenizer_of(AutoTokenizer, name) if tokenizer is None else tokenizer
        loader = AutoModelForMaskedLM if is_masked else AutoModelForCausalLM
        model = whole_network(loader, name, dtype=torch.float32 if place.type == "cpu" else "auto")
    return (Masked if is_masked else Causal)(model, tokenizer, place)


def load_causal(model: Any, tokenizer: Any = None, device: str | None = None) -> Causal:
    loaded = load_language_model(model, tokenizer, device)
    if isinstance(loaded, Masked):
        raise InputError(f"{loaded.network.name_or_path} is a masked model, and this needs a causal one, such as GPT-2")
    return loaded
