"""The compiled classifier's file: whole numbers and a description, as safetensors, which cannot run code."""

import hashlib
import json
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from safetensors import SafetensorError

from toxcls.errors import InputError, first_line
from toxcls.text.languages import language_table

FORMAT = 1
UNITS, OUTPUTS = 64, 16
GATES = 3 * UNITS
_LARGEST_FILE = 64_000_000  # 65,535 pieces take a quarter of it


class Description(NamedTuple):
    pieces: list[str]  # one that starts a word begins with a space
    keeps_accents: bool
    labels: dict[str, int]  # each one's output; output 0 is the score
    languages: list[str]
    teacher: str


class Compiled(NamedTuple):
    description: Description
    rows: NDArray[np.int8]  # [pieces, GATES]
    recurrent: NDArray[np.int8]  # [UNITS, GATES + OUTPUTS]
    bias: NDArray[np.int32]  # [GATES + OUTPUTS]
    held_out: NDArray[np.float32]  # [rows, 3]: its score, the teacher's and the length, which set a gate's band

    def as_bytes(self) -> bytes:
        described = json.dumps({"format": FORMAT} | self.description._asdict(), separators=(",", ":")).encode()
        arrays = {name: np.ascontiguousarray(array) for name, array in zip(self._fields[1:], self[1:], strict=True)}
        return safetensors.numpy.save(arrays | {"toxcls": np.frombuffer(described, np.uint8)})

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.as_bytes()).hexdigest()[:12]


def read(path: Path) -> Compiled:
    try:
        with path.open("rb") as file:
            data = file.read(_LARGEST_FILE)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}; `toxcls compile` makes such a file") from None
    try:
        arrays = safetensors.numpy.load(data)
        described = json.loads(arrays.pop("toxcls").tobytes())
        if described.pop("format") <= FORMAT:
            return _checked(Compiled(Description(**described), **arrays))
    except (SafetensorError, ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else first_line(error)
        raise InputError(f"{path} is not a whole compiled classifier: {cause}") from None
    raise InputError(f"{path} was compiled by a newer toxcls; upgrade to use it")


def _checked(model: Compiled) -> Compiled:
    pieces, _, labels, languages, _ = model.description
    expected: dict[str, Any] = {
        "rows": ("int8", (len(pieces), GATES)),
        "recurrent": ("int8", (UNITS, GATES + OUTPUTS)),
        "bias": ("int32", (GATES + OUTPUTS,)),
        "held_out": ("float32", (len(model.held_out), 3)),
    }
    for name, form in expected.items():
        if (getattr(model, name).dtype.name, getattr(model, name).shape) != form:
            raise ValueError(f"the array {name!r} does not fit the network")
    if not labels or not all(type(output) is int and 0 <= output < OUTPUTS for output in labels.values()):
        raise ValueError("its labels do not fit the network")
    if not (np.isfinite(model.held_out) & (model.held_out >= 0)).all():
        raise ValueError("its held-out scores are out of range")
    if not set(languages) <= language_table().keys():
        raise ValueError("it names an unknown language")
    return model
