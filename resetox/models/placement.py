"""Where a model runs, and in what precision. One that a `device_map` has spread out stays as it lies."""

from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import torch
from torch import Tensor

from toxcls.neural.precision import has_bfloat16
from toxcls.neural.runner import choose_device, is_spread, moved
from toxcls.neural.weights import identity_of, load_network
from toxcls.pretrained import Pretrained


def device_for(model: Any, name: str | None) -> torch.device:
    """Where the inputs of a `Pretrained` or a loaded network go."""
    if isinstance(model, Pretrained) or (name and not is_spread(model)):
        return choose_device(name)
    # Offloaded weights are on no device, but accelerate's hooks know where they will run.
    places = (getattr(getattr(each, "_hf_hook", None), "execution_device", None) for each in model.modules())
    return torch.device(next((each for each in places if each is not None), model.device))


def network_on(device: torch.device, model: Any, loader: Any, precision: str) -> Any:
    """Loads a `Pretrained`, and changes a loaded network in place."""
    dtype = None if precision == "auto" else getattr(torch, precision)
    with torch.inference_mode(False):  # the update takes gradients through these weights
        if isinstance(model, Pretrained):
            usual = torch.float32 if device.type == "cpu" else "auto"
            # With its kernels, transformers fetches code from the hub once a model on a GPU is set to train.
            model = load_network(loader, model, dtype=dtype or usual, use_kernels=False)
            if not dtype and model.dtype == torch.bfloat16 and device.type == "cuda" and not has_bfloat16(device):
                model.float()  # what was trained in bfloat16 may overflow float16
        elif dtype not in (None, model.dtype):
            for weights in model.parameters():  # `to` would round the rotary frequencies too
                weights.data = weights.data.to(dtype) if weights.is_floating_point() else weights.data
        return moved(model, device).eval()


def identity_for(model: Any) -> str:
    """Offloaded weights are read one layer at a time."""
    if not is_spread(model):
        return identity_of(model)
    from accelerate.utils import align_module_device

    def parameters() -> Iterator[Tensor]:
        for module in model.modules():
            if next(module.parameters(recurse=False), None) is not None:
                with align_module_device(module):
                    yield from module.parameters(recurse=False)

    return identity_of(SimpleNamespace(parameters=parameters, name_or_path=model.name_or_path))
