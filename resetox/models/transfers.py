"""Copies between the host and a device, with as few waits for the device as can be."""

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor


def sent(values: ArrayLike, device: torch.device) -> Tensor:
    """A plain copy, or a list as an index, would make the host wait until a GPU is idle."""
    return torch.as_tensor(np.asarray(values)).to(device, non_blocking=device.type == "cuda")


def fetched(scores: Tensor, tokens: Tensor) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
    """Both are of one shape, and come in one wait. A float32 holds any token of a vocabulary under 16 million."""
    both = torch.stack([scores.float(), tokens.float()]).numpy(force=True)
    return both[0], both[1].astype(np.int64)
