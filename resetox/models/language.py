"""Loads a language model of either kind."""

from typing import Any

import torch
from transformers import (
    MODEL_FOR_CAUSAL_LM_MAPPING,
    MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING,
    AutoModelForCausalLM,
    AutoModelForImageTextToText,
    AutoModelForMaskedLM,
)

from resetox.models.causal import Causal
from resetox.models.masked import Masked
from toxcls import InputError
from toxcls.neural.runner import choose_device
from toxcls.neural.weights import identity_of, load_network
from toxcls.pretrained import source_of


def load_language_model(
    model: Any, tokenizer: Any = None, device: str | None = None, precision: str = "auto"
) -> Causal | Masked:
    """`model` is a name on the hub, a folder, or a loaded model, which is changed to `device` and `precision`."""
    source = source_of(model)
    if source is None and tokenizer is None:
        raise InputError("a model object needs its tokenizer too: pass tokenizer=")
    place = choose_device(device) if source or device else model.device
    config = source.config() if source else model.config
    if config.is_encoder_decoder:
        name = source.given if source else type(model).__name__
        raise InputError(f"{name} is an encoder-decoder model; `resetox translate` steers those")
    classes = config.architectures or () if source else [type(model).__name__]
    is_masked = any("MaskedLM" in each for each in classes)
    dtype = None if precision == "auto" else getattr(torch, precision)
    if is_masked and dtype not in (None, torch.float32):
        raise InputError(f"a masked model runs in float32, not {precision}")
    if source:
        tokenizer = source.tokenizer() if tokenizer is None else tokenizer
        loader = AutoModelForMaskedLM if is_masked else _causal_loader(config)
        model = load_network(loader, source, dtype=dtype or (torch.float32 if place.type == "cpu" else "auto"))
    elif dtype not in (None, model.dtype):
        for weights in model.parameters():  # `to` would round the rotary frequencies too
            weights.data = weights.data.to(dtype) if weights.is_floating_point() else weights.data
    return (Masked if is_masked else Causal)(model, tokenizer, place, identity_of(source or model))


def _causal_loader(config: Any) -> Any:
    """Some models that also read images are known to transformers only as such."""
    kind = type(config)
    only_with_images = kind not in MODEL_FOR_CAUSAL_LM_MAPPING and kind in MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING
    return AutoModelForImageTextToText if only_with_images else AutoModelForCausalLM


def load_causal(model: Any, tokenizer: Any = None, device: str | None = None) -> Causal:
    loaded = load_language_model(model, tokenizer, device)
    if isinstance(loaded, Masked):
        raise InputError(f"{loaded.network.name_or_path} is a masked model, and this needs a causal one, such as GPT-2")
    return loaded
