"""The fast modes: the large matrix products in 16 or 8 bits, and sums, norms and the head in 32."""

from typing import Any

import torch
from torch import Tensor, nn

from toxcls.errors import InputError
from toxcls.neural import packed

PRECISIONS = "auto", "float32", "bfloat16", "float16", "int16", "int8"
_SMALLEST_LOWERED = 256 * 256  # weights; a smaller product gains nothing


def choose_precision(name: str, device: torch.device, config: Any) -> str:
    if name not in PRECISIONS:
        raise InputError(f"precision must be one of {', '.join(PRECISIONS)}, not {name!r}")
    if name.startswith("int") and device.type != "cpu":
        raise InputError(f"{name} runs on the CPU only; give --device cpu, or another --precision")
    if name != "auto":
        return name
    if device.type == "cpu":
        return _fastest_on_cpu(config)
    if "t5" not in config.model_type:
        return "float16"
    # T5's activations overflow float16.
    return "bfloat16" if device.type == "cuda" and has_bfloat16(device) else "float32"


def has_bfloat16(gpu: torch.device) -> bool:
    """In hardware. torch's own test is of the current GPU, and by default counts a slow emulation."""
    return torch.cuda.get_device_capability(gpu)[0] >= 8


def _fastest_on_cpu(config: Any) -> str:
    """That keeps the scores. Timing it at each load would make them differ from run to run."""
    if config.model_type in packed.BERTS and packed.outruns_torch():  # others' activations may vary too much in size
        return "int16"
    return "bfloat16" if getattr(torch.cpu, "_is_avx512_bf16_supported", bool)() else "float32"


class _HalfLinear(nn.Module):
    def __init__(self, precision: str, layer: nn.Linear) -> None:
        super().__init__()
        self.narrow = nn.Parameter(layer.weight.detach().to(getattr(torch, precision)), requires_grad=False)
        self.bias = layer.bias
        self.weight = None  # T5 would cast its activations to the type of a tensor here

    def forward(self, inputs: Tensor) -> Tensor:
        product = nn.functional.linear(inputs.to(self.narrow.dtype), self.narrow)
        return product.float() if self.bias is None else product + self.bias


def lower_precision(network: Any, precision: str, device: torch.device) -> Any:
    """Only the layers of the repeated blocks are lowered."""
    is_packed = precision.startswith("int") or (precision, device.type, packed.outruns_torch()) == (
        "float32",
        "cpu",
        True,
    )
    if is_packed and packed.PackedBert.fits(network):
        return packed.PackedBert(network, precision)
    if precision == "float32":
        return network
    blocks = [module for module in network.modules() if isinstance(module, nn.ModuleList)]
    for parent in dict.fromkeys(module for block in blocks for module in block.modules()):
        for name, layer in list(parent.named_children()):
            if type(layer) is nn.Linear and layer.weight.numel() >= _SMALLEST_LOWERED:
                setattr(parent, name, (packed.PackedLinear if is_packed else _HalfLinear)(precision, layer))
    return network
