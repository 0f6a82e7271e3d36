"""Runs token sequences through a network, as fast as the device allows."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from toxcls.errors import InputError
from toxcls.neural.graphs import Graphs
from toxcls.neural.precision import choose_precision, lower_precision
from toxcls.text.turns import SHARED_WORK, FairLock, check_wanted

Forward = Callable[[Any, Tensor, Tensor], Tensor]
Progress = Callable[[float], object]

_CPU_TOKENS, _INT_TOKENS, _GPU_TOKENS = 2048, 512, 65_536  # a CPU is quickest while the activations fit its cache
_SHARED_CPU_TOKENS = 256  # a fraction of a second, for which another request may have to wait
_FREE_PADDING = 64  # tokens that cost a CPU less than one more call does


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


def is_spread(network: Any) -> bool:
    """Whether a `device_map` has laid it over several devices, or offloaded some of it."""
    return hasattr(network, "_hf_hook")


def moved(network: Any, device: torch.device) -> Any:
    return network if is_spread(network) or getattr(network, "device", None) == device else network.to(device)


class Runner:
    def __init__(
        self,
        network: Any,
        forward: Forward,
        tokenizer: Any,
        device: torch.device,
        precision: str = "auto",
        budget: int | None = None,
        graphs: bool = False,
    ) -> None:
        self.precision = choose_precision(precision, device, network.config)
        network = lower_precision(network.float().eval().requires_grad_(False), self.precision, device)
        self._network = moved(network, device)
        padding = next(each for each in (tokenizer.pad_token_id, tokenizer.eos_token_id, 0) if each is not None)
        self._forward, self._padding, self._device = forward, padding, device
        on_cpu = _INT_TOKENS if self.precision.startswith("int") else _CPU_TOKENS
        self._budget = budget or (on_cpu if device.type == "cpu" else _GPU_TOKENS)
        self._graphs = Graphs(self._call, padding) if graphs and device.type == "cuda" else None
        self._turns = FairLock()

    def run(self, sequences: Sequence[list[int]], progress: Progress = lambda _: None) -> NDArray[np.float32]:
        order, outputs = self._run_sorted(sequences, progress)
        # Read back only now, so that a GPU never waits for the next batch to be built.
        return np.asarray(torch.cat(outputs).cpu().numpy()[np.argsort(order)])

    def run_ragged(self, sequences: Sequence[list[int]]) -> list[NDArray[np.float32]]:
        """For a network whose output grows with its input. Each row has the padding of its batch."""
        order, outputs = self._run_sorted(sequences, lambda _: None)
        rows = [row for batch in outputs for row in batch.cpu().numpy()]
        return [rows[at] for at in np.argsort(order)]

    def _run_sorted(self, sequences: Sequence[list[int]], progress: Progress) -> tuple[NDArray[np.intp], list[Tensor]]:
        """The longest go first, so that a lack of memory shows at once."""
        lengths = np.array([max(len(ids), 1) for ids in sequences])
        order, outputs, done = np.argsort(-lengths, kind="stable"), [], 0
        while done < len(order):
            width = int(lengths[order[done]])
            is_shared = SHARED_WORK.get() and self._device.type == "cpu"
            budget = min(self._budget, _SHARED_CPU_TOKENS) if is_shared else self._budget
            rows = order[done : done + max(budget // width, 1)]
            if self._device.type == "cpu":
                wasted = np.cumsum(width - lengths[rows])
                rows = rows[: np.count_nonzero(wasted <= _FREE_PADDING + 0.1 * np.cumsum(lengths[rows]))]
            try:
                outputs.append(self._run_batch([sequences[row] for row in rows], width))
            except (RuntimeError, MemoryError) as error:
                if len(rows) == 1 or not _lacks_memory(error):
                    raise
                self._budget = len(rows) * width // 2
                continue
            done += len(rows)
            progress(len(rows))
        return order, outputs

    def _run_batch(self, sequences: list[list[int]], width: int) -> Tensor:
        batch = np.zeros((2, len(sequences), width), np.int64)
        batch[0], batch[1, :, 0] = self._padding, 1
        for row, ids in enumerate(sequences):
            batch[0, row, : len(ids)], batch[1, row, : len(ids)] = ids, 1
        with self._turns, torch.inference_mode():
            check_wanted()
            inputs = torch.from_numpy(batch)
            if self._device.type != "cuda":
                return self._call(*inputs.to(self._device))
            with torch.cuda.device(self._device):
                return (self._graphs or self._call)(*inputs.pin_memory().to(self._device, non_blocking=True))

    def _call(self, ids: Tensor, mask: Tensor) -> Tensor:
        return self._forward(self._network, ids, mask).float()


def _lacks_memory(error: BaseException) -> bool:
    return isinstance(error, MemoryError | torch.cuda.OutOfMemoryError) or any(
        words in str(error) for words in ("out of memory", "can't allocate memory")
    )
