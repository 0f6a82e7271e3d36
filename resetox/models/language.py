"""Loads a language model of either kind."""

from typing import Any

from transformers import (
    MODEL_FOR_CAUSAL_LM_MAPPING,
    MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING,
    AutoModelForCausalLM,
    AutoModelForImageTextToText,
    AutoModelForMaskedLM,
)

from resetox.models.causal import Causal
from resetox.models.masked import Masked
from resetox.models.placement import device_for, identity_for, network_on
from toxcls import InputError
from toxcls.pretrained import source_of


def load_language_model(
    model: Any, tokenizer: Any = None, device: str | None = None, precision: str = "auto"
) -> Causal | Masked:
    """`model` is a name on the hub, a folder, or a loaded model, which is changed to `device` and `precision`."""
    source = source_of(model)
    if source is None and tokenizer is None:
        raise InputError("a model object needs its tokenizer too: pass tokenizer=")
    place = device_for(source or model, device)
    config = source.config() if source else model.config
    if config.is_encoder_decoder:
        name = source.given if source else type(model).__name__
        raise InputError(f"{name} is an encoder-decoder model; `resetox translate` steers those")
    classes = config.architectures or () if source else [type(model).__name__]
    is_masked = any("MaskedLM" in each for each in classes)
    if is_masked and precision not in ("auto", "float32"):
        raise InputError(f"a masked model runs in float32, not {precision}")
    tokenizer = source.tokenizer() if source and tokenizer is None else tokenizer
    loader = AutoModelForMaskedLM if is_masked else _causal_loader(config)
    network = network_on(place, source or model, loader, precision)
    return (Masked if is_masked else Causal)(network, tokenizer, place, identity_for(source or model))


def _causal_loader(config: Any) -> Any:
    """Some models that also read images are known to transformers only as such."""
    kind = type(config)
    only_with_images = kind not in MODEL_FOR_CAUSAL_LM_MAPPING and kind in MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING
    return AutoModelForImageTextToText if only_with_images else AutoModelForCausalLM


def load_causal(model: Any, tokenizer: Any = None, device: str | None = None, precision: str = "auto") -> Causal:
    loaded = load_language_model(model, tokenizer, device, precision)
    if isinstance(loaded, Masked):
        raise InputError(f"{loaded.network.name_or_path} is a masked model, and this needs a causal one, such as GPT-2")
    return loaded
