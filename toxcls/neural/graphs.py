"""CUDA graphs for the small batches of decoding, where launching the kernels costs more than running them."""

from collections import Counter
from collections.abc import Callable

import torch
from torch import Tensor

_MOST_ROWS, _MOST_TOKENS = 128, 128
_CALLS_BEFORE_CAPTURE = 3


def bucket(size: int) -> int:
    return max(16, 1 << (size - 1).bit_length())


class Graphs:
    def __init__(self, call: Callable[[Tensor, Tensor], Tensor], padding: int) -> None:
        self._call, self._padding, self._usable = call, padding, True
        self._calls: Counter[tuple[int, int]] = Counter()
        self._captured: dict[tuple[int, int], tuple[torch.cuda.CUDAGraph, Tensor, Tensor, Tensor]] = {}

    def __reduce__(self) -> tuple[object, ...]:
        return Graphs, (self._call, self._padding)

    def __call__(self, ids: Tensor, mask: Tensor) -> Tensor:
        rows, width = ids.shape
        shape = bucket(rows), bucket(width)
        if self._usable and rows <= _MOST_ROWS and width <= _MOST_TOKENS:
            self._calls[shape] += 1
            if self._calls[shape] == _CALLS_BEFORE_CAPTURE:
                self._capture(shape, ids.device)
        if shape not in self._captured:
            return self._call(ids, mask)
        graph, fixed_ids, fixed_mask, output = self._captured[shape]
        fixed_ids.fill_(self._padding)[:rows, :width] = ids
        fixed_mask[:, 1:] = 0
        fixed_mask[:rows, :width] = mask
        graph.replay()
        return output[:rows].clone()

    def _capture(self, shape: tuple[int, int], device: torch.device) -> None:
        ids = torch.full(shape, self._padding, device=device)
        mask = torch.zeros_like(ids)
        mask[:, 0] = 1
        self._call(ids, mask)  # libraries choose their kernels on a shape's first call, which cannot be captured
        graph, stream = torch.cuda.CUDAGraph(), torch.cuda.current_stream(device)
        try:
            # By default, all captures share one stream, on the GPU of the first.
            with torch.cuda.graph(graph, stream=torch.cuda.Stream(device), capture_error_mode="thread_local"):
                output = self._call(ids, mask)
        except RuntimeError:  # this network reads a tensor's value on the host as it runs
            torch.cuda.set_stream(stream)
            self._usable = False
        else:
            self._captured[shape] = graph, ids, mask, output
