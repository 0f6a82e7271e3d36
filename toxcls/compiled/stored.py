"""The compiled classifier's file: whole numbers and a description, as safetensors, which cannot run code.

Format 2 adds a checksum to format 1.
"""

import hashlib
import json
import zlib
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from toxcls.errors import InputError, first_line
from toxcls.text.languages import language_table

FORMAT = 2
UNITS, OUTPUTS = 64, 16
GATES = 3 * UNITS


class Description(NamedTuple):
    pieces: list[str]  # one that starts a word begins with a space
    keeps_accents: bool
    labels: dict[str, int]  # each one's output; output 0 is the score
    languages: list[str]
    teacher: str


class CompiledModel(NamedTuple):
    description: Description
    rows: NDArray[np.int8]  # [pieces, GATES]
    recurrent: NDArray[np.int8]  # [UNITS, GATES + OUTPUTS]
    bias: NDArray[np.int32]  # [GATES + OUTPUTS]
    held_out: NDArray[np.float32]  # [rows, 3]: its score, the teacher's and the length, which set a gate's band

    def as_bytes(self) -> bytes:
        arrays = self._arrays(FORMAT)
        return safetensors.numpy.save(arrays | {"checksum": np.array([_checksum(arrays)], np.uint32)})

    @property
    def digest(self) -> str:
        """Calibrations know a classifier by this, so it is the same in every format."""
        return hashlib.sha256(safetensors.numpy.save(self._arrays(1))).hexdigest()[:12]

    def _arrays(self, version: int) -> dict[str, NDArray[Any]]:
        described = json.dumps({"format": version} | self.description._asdict(), separators=(",", ":")).encode()
        arrays = {name: np.ascontiguousarray(array) for name, array in zip(self._fields[1:], self[1:], strict=True)}
        return arrays | {"toxcls": np.frombuffer(described, np.uint8)}


def read(path: Path) -> CompiledModel:
    try:
        with path.open("rb"), safe_open(path, "numpy") as file:  # the first says why a file cannot be opened
            text = file.get_tensor("toxcls")  # before the rest, as another model's file may have gigabytes
            arrays = {name: file.get_tensor(name) for name in set(file.keys()) - {"toxcls"}}
        described = json.loads(text.tobytes())
        if (version := described.pop("format")) <= FORMAT:
            if version != 1 and arrays.pop("checksum").tolist() != [_checksum(arrays | {"toxcls": text})]:
                raise ValueError("it has changed since it was written; copy or compile it again")
            return _checked(CompiledModel(Description(**described), **arrays))
    except OSError as error:
        cause = error.strerror or first_line(error)
        raise InputError(f"cannot read {path}: {cause}; `toxcls compile` makes such a file") from None
    except (SafetensorError, ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else first_line(error)
        raise InputError(f"{path} is not a whole compiled classifier: {cause}") from None
    raise InputError(f"{path} was compiled by a newer toxcls; upgrade to use it")


def _checksum(arrays: dict[str, NDArray[Any]]) -> int:
    """Of the contents. `_checked` answers for the header, which has only their names, types and shapes."""
    checksum = 0
    for name in sorted(arrays):
        checksum = zlib.crc32(arrays[name].data, checksum)
    return checksum


def _checked(model: CompiledModel) -> CompiledModel:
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
