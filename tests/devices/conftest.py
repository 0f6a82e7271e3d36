import warnings
from itertools import pairwise

import pytest
import torch
from simulated_device import SimulatedDevice


class Gpu:
    """`stalls` tells how often the host has had to wait for it so far, to read or to send."""

    def __init__(self, stalls, is_real):
        self.stalls, self.is_real = stalls, is_real

    def stalls_by_step(self, network, work):
        """From each of the network's steps to its next, but for the first, which makes the cache."""
        counts = []
        with network.lm_head.register_forward_hook(lambda *_: counts.append(self.stalls())):
            work()
        return [after - before for before, after in pairwise(counts[1:])]

    def agrees(self, ours, hosts):
        """A real one rounds in its own way, which may turn a near tie."""
        same = [one == other for one, other in zip(ours, hosts, strict=True)]
        return sum(same) >= len(same) * (0.75 if self.is_real else 1) > 0


@pytest.fixture(params=["simulated", "cuda"])
def gpu(request):
    if request.param == "simulated":
        with SimulatedDevice() as device:
            yield Gpu(lambda: device.waits + device.blocking_copies, False)
        return
    if not torch.cuda.is_available():
        pytest.skip("needs CUDA")
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        torch.cuda.set_sync_debug_mode("warn")
        yield Gpu(lambda: sum("called a synchronizing" in str(each.message) for each in caught), True)
        torch.cuda.set_sync_debug_mode("default")


@pytest.fixture
def two_gpus(gpu):
    if torch.cuda.device_count() < 2:
        pytest.skip("needs two CUDA devices")
    return gpu
