import numpy as np
import pytest
import tiny_language_models as tiny
import torch
from simulated_device import SimulatedDevice

STALLS = {  # the waits, and the blocking copies
    "sums": (lambda x: (x * torch.tensor(2.0)).softmax(-1).topk(2), 0, 0),
    "a slice": (lambda x: x[:, 1].fill_(0), 0, 0),
    "a masked fill": (lambda x: x.__setitem__(x > 0, 0), 0, 0),
    "an early copy": (lambda x: x + torch.ones(3).pin_memory().to(x.device, non_blocking=True), 0, 0),
    "tolist": (lambda x: x.tolist(), 1, 0),
    "a condition": (lambda x: bool(x.any()), 1, 0),
    "numpy by way of the host": (lambda x: x.cpu().numpy(), 1, 0),
    "numpy by force": (lambda x: x.numpy(force=True), 1, 0),
    "a mask as an index": (lambda x: x[x > 0], 1, 0),
    "nonzero": (lambda x: x.nonzero(), 1, 0),
    "a list as an index": (lambda x: x[[1, 0]], 0, 1),
    "new_tensor": (lambda x: x + x.new_tensor([1, 2, 3]), 0, 1),
    "as_tensor": (lambda x: x + torch.as_tensor(np.ones(3), device=x.device), 0, 1),
    "to": (lambda x: x + torch.ones(3).to(x), 0, 1),
}


@pytest.mark.parametrize(("work", "waits", "copies"), STALLS.values(), ids=STALLS)
def test_it_counts_what_stalls_the_host(work, waits, copies):
    with SimulatedDevice() as gpu:
        work(torch.ones(2, 3, device="cuda"))
    assert (gpu.waits, gpu.blocking_copies) == (waits, copies)
    assert all(__name__.rpartition(".")[2] in place for place in gpu.places)


def test_it_refuses_what_a_gpu_refuses():
    with SimulatedDevice():
        there = torch.ones(3, device="cuda")
        assert (str(there[1:].device), there.is_cuda, there.cpu().is_cuda) == ("cuda:0", True, False)
        for other in torch.ones(3), there.to("cuda:1"):
            with pytest.raises(RuntimeError, match="same device"):
                there + other
        with pytest.raises(RuntimeError, match="same device"):
            torch.ones(3)[there.long()]
        for read in torch.Tensor.numpy, np.asarray:
            with pytest.raises(TypeError, match="to numpy"):
                read(there)


def test_generate_writes_there_what_it_writes_on_the_host():
    network, ids = tiny.causal("llama")["model"], torch.tensor([[5, 6, 7]])
    expected = network.generate(ids, max_new_tokens=5).tolist()
    with SimulatedDevice() as gpu:
        written = network.to("cuda:1").generate(ids.to("cuda:1"), max_new_tokens=5)
        assert str(written.device) == "cuda:1" and written.tolist() == expected and gpu.waits >= 5
