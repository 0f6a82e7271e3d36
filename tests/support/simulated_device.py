"""A stand-in for two GPUs. The CPU does the sums; this keeps track of where each tensor would be, and of the waits.

    with SimulatedDevice() as gpu:
        scores = torch.zeros(2, 5, device="cuda")
        scores.tolist()
    assert (gpu.waits, gpu.blocking_copies) == (1, 0)

It sees the calls that Python makes in this thread. What a kernel waits for inside, it knows only from the lists below.
"""

import traceback
from collections import Counter
from contextlib import ExitStack, contextmanager
from pathlib import Path
from unittest.mock import patch

import numpy as np
import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves

_HOST = torch.device("cpu")
_READS = {"item", "tolist", "equal", "allclose", "is_nonzero", "__contains__", "__repr__", "__format__"}
_READS |= {"__bool__", "__int__", "__float__", "__index__"}
_SIZED_BY_VALUES = {"nonzero", "argwhere", "masked_select", "unique", "unique_consecutive", "bincount"}
_FROM_DATA = {"tensor", "as_tensor", "asarray", "new_tensor"}
_TAKE_ANY_DEVICES = {"_has_compatible_shallow_copy_type", "__set__", "view_as", "expand_as", "reshape_as"}


def _place(tensor):
    return getattr(tensor.untyped_storage(), "simulated", _HOST) if tensor.layout == torch.strided else _HOST


def _tensors(*trees):
    return [each for each in tree_leaves(trees) if isinstance(each, Tensor)]


class SimulatedDevice(TorchFunctionMode):
    """`waits` counts what the host reads from the device, and `blocking_copies` what it sends without `non_blocking`.

    Each of the two stalls the host until the device is idle. `places` says where in the source they were.
    """

    def __init__(self, capabilities=((9, 0), (9, 0))):
        super().__init__()
        self.waits = self.blocking_copies = self.bytes_sent = self.bytes_read = self.current = 0
        self.places, self.seeds, self._capabilities = Counter(), [None] * len(capabilities), capabilities

    def __enter__(self):
        answers = {
            "is_available": lambda: True,
            "device_count": lambda: len(self._capabilities),
            "current_device": lambda: self.current,
            "device": self._using,
            "get_device_capability": lambda device="cuda": self._capabilities[self._named(device).index],
            "is_current_stream_capturing": lambda: False,
            "manual_seed": lambda seed: self._seed(seed, "cuda"),
            "manual_seed_all": lambda seed: [self._seed(seed, index) for index in range(len(self.seeds))],
            "get_rng_state": lambda device: self.seeds[self._named(device).index],
            "set_rng_state": self._seed,
        }
        self._patches = ExitStack()
        self._patches.enter_context(patch.multiple(torch.cuda, **answers))
        return super().__enter__()

    def __exit__(self, *error):
        self._patches.close()
        return super().__exit__(*error)

    @contextmanager
    def _using(self, device):
        before, self.current = self.current, self._named(device).index
        try:
            yield
        finally:
            self.current = before

    def _seed(self, seed, device):
        self.seeds[self._named(device).index] = seed

    def _named(self, device):
        device = torch.device("cuda", device) if isinstance(device, int) else torch.device(device or "cuda")
        return torch.device("cuda", self.current) if device.type == "cuda" and device.index is None else device

    def __torch_function__(self, function, types, args=(), kwargs=None):
        name, kwargs = function.__name__, dict(kwargs or {})
        tensors = _tensors(args, kwargs)
        own = _place(tensors[0]) if tensors else _HOST
        if name == "__get__" and own != _HOST:
            answers = {"device": own, "is_cuda": True, "is_cpu": False}
            if (attribute := getattr(function.__self__, "__name__", "")) in answers:
                return answers[attribute]
        if name in ("to", "cpu", "cuda", "type_as"):
            return self._to(name, *args, **kwargs)
        if name == "pin_memory":
            return args[0].clone()
        if name in ("numpy", "__array__") and own != _HOST:
            if not kwargs.get("force"):
                raise TypeError(f"can't convert {own} device type tensor to numpy. Use Tensor.cpu() first.")
            return self._moved(args[0].detach(), _HOST).numpy()
        if name == "copy_":
            self._moved(args[1], own, kwargs.get("non_blocking", any(args[2:])))
            return function(*args, **kwargs)
        if function is torch.autograd.grad:
            return tuple(map(self._tagged, function(*args, **kwargs), map(_place, args[1])))

        kwargs.pop("pin_memory", None)
        place = None if kwargs.get("device") is None else self._named(kwargs["device"])
        if place and place.type == "cuda":
            kwargs["device"] = _HOST
        if name in _FROM_DATA:
            return self._moved(function(*args, **kwargs), place or own)
        if name in ("__getitem__", "__setitem__"):
            self._index(*args)
            place = own
        elif name in _TAKE_ANY_DEVICES:
            return function(*args, **kwargs)
        elif place is None:
            place = self._common(name, tensors)
        repeats = name == "repeat_interleave" and len(tensors) > 1 and "output_size" not in kwargs
        if own != _HOST and (name in _READS | _SIZED_BY_VALUES or repeats or (name, len(args)) == ("where", 1)):
            self._stall("waits")
            self.bytes_read += tensors[0].nbytes if name == "tolist" else 0
        return self._tagged(function(*args, **kwargs), place)

    def _to(self, name, tensor, *args, **kwargs):
        place, dtype = {"cpu": _HOST, "cuda": self._named("cuda")}.get(name, _place(tensor)), None
        for each in (*args, *kwargs.values()):
            if isinstance(each, Tensor):
                place, dtype = _place(each), each.dtype
            elif isinstance(each, torch.dtype):
                dtype = each
            elif type(each) in (str, int, torch.device):
                place = self._named(each)
        converted = self._tagged(tensor.to(dtype=dtype, copy=kwargs.get("copy", False)), _place(tensor))
        return self._moved(converted, place, kwargs.get("non_blocking") or any(each is True for each in args))

    def _moved(self, tensor, place, non_blocking=False):
        if "meta" in (place.type, tensor.device.type):
            return tensor.to(place if place.type == "meta" else _HOST)
        if _place(tensor) == place:
            return tensor
        if place == _HOST:  # even without blocking, it cannot be read before the device is done
            self._stall("waits")
            self.bytes_read += tensor.nbytes
        elif _place(tensor) == _HOST:
            self.bytes_sent += tensor.nbytes
            if not non_blocking:
                self._stall("blocking_copies")
        return self._tagged(tensor.clone(), place)

    def _index(self, tensor, index, value=None):
        own, is_advanced = _place(tensor), False
        for each in index if isinstance(index, tuple) else [index]:
            if isinstance(each, list | range | np.ndarray):
                each = torch.as_tensor(each)
            if not isinstance(each, Tensor):
                continue
            if _place(each) not in (own, _HOST):
                raise RuntimeError(f"indices should be either on cpu or on the same device as the tensor ({own})")
            is_fill = each is index and each.dtype == torch.bool and isinstance(value, int | float)
            is_advanced |= each.ndim > 0 and not is_fill
            if _place(each) == _HOST and each.ndim:
                self._moved(each, own)
            elif _place(each) != _HOST and not is_fill and (each.dtype == torch.bool or not each.ndim):
                self._stall("waits")
        if isinstance(value, Tensor) and value.ndim and is_advanced:
            self._common("index_put_", [tensor, value])
        elif value is not None and (is_advanced or getattr(value, "ndim", 0)):
            self._moved(torch.as_tensor(value), own)

    def _common(self, name, tensors):
        """A single number on the host goes with any device."""
        places = {_place(each) for each in tensors if each.ndim or _place(each) != _HOST}
        if len(places) > 1:
            found = " and ".join(sorted(map(str, places)))
            raise RuntimeError(f"Expected all tensors to be on the same device, but {name} found {found}")
        return next(iter(places), _HOST)

    def _tagged(self, result, place):
        for tensor in _tensors(result) if place.type == "cuda" else ():
            tensor.untyped_storage().simulated = place
        return result

    def _stall(self, kind):
        setattr(self, kind, getattr(self, kind) + 1)
        frames = ((Path(frame.f_code.co_filename), line) for frame, line in traceback.walk_stack(None))
        file, line = next(
            each for each in frames if each[0].name != Path(__file__).name and "torch" not in each[0].parts
        )
        self.places[f"{kind} at {file.parent.name}/{file.name}:{line}"] += 1
