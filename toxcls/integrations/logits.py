"""Reads and writes a step's logits, which NumPy or torch may hold. Only a tensor brings torch in."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from toxcls import _native
from toxcls.steps.states import on_host


class Candidates(NamedTuple):
    """For each row its likeliest tokens, the best first, and then the end token."""

    tokens: NDArray[np.int64]
    logits: NDArray[np.float32]


def read(ids: Any, logits: Any, count: int, end: int) -> tuple[NDArray[np.int64], Candidates]:
    """It waits once for a device, which sends the rows' tokens and their candidates together."""
    if _is_on_host(logits):
        return np.asarray(on_host(ids), np.int64), Candidates(*_native.candidates(_floats(logits), count, end))
    import torch

    best, tokens = logits.detach().topk(count, sorted=False)
    bits = torch.cat([best, logits[:, end : end + 1].detach()], 1).float().view(torch.int32)
    sent = torch.cat([tokens, bits.long(), ids.to(tokens)], 1).cpu().numpy()
    found = np.c_[sent[:, :count], np.full(len(sent), end)]
    values = sent[:, count : 2 * count + 1].astype(np.int32).view(np.float32)
    order = np.c_[np.lexsort((found[:, :-1], -values[:, :-1])), np.full(len(sent), count)]
    ranked = Candidates(np.take_along_axis(found, order, 1), np.take_along_axis(values, order, 1))
    return sent[:, 2 * count + 1 :], ranked


def lowered(logits: Any, bans: NDArray[np.uint8], amount: float, chosen: Candidates, buffers: _native.Buffers) -> Any:
    """A copy in which the `chosen` have their own logits, and every other banned token has lost `amount`."""
    if not hasattr(logits, "is_cpu"):
        return buffers.lowered(_floats(logits), bans, amount, *chosen).astype(logits.dtype, copy=False)
    import torch

    if _is_on_host(logits):
        return torch.from_numpy(buffers.lowered(_floats(logits), bans, amount, *chosen))
    is_cuda = logits.device.type == "cuda"  # whose driver has taken its own copy when the call returns
    bits, tokens, values = (torch.from_numpy(each).to(logits.device, non_blocking=is_cuda) for each in (bans, *chosen))
    is_banned = (bits[:, :, None] >> torch.arange(8, dtype=torch.uint8, device=logits.device) & 1).flatten(1).bool()
    found = torch.where(is_banned[:, : logits.shape[1]], logits - amount, logits)
    return found.scatter(1, tokens, values.to(logits.dtype))


def _is_on_host(logits: Any) -> bool:
    """Whether the compiled code can read them. Other tensors stay with torch."""
    return not hasattr(logits, "is_cpu") or (
        logits.device.type == "cpu" and logits.element_size() == 4 and not logits.requires_grad
    )


def _floats(logits: Any) -> NDArray[np.float32]:
    return np.ascontiguousarray(on_host(logits), np.float32)
