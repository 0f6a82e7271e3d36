"""The compiled classifier's file: whole numbers and a description, as safetensors, which cannot run code."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from zlib_ng.zlib_ng import crc32

from toxcls import _native
from toxcls.compiled.pieces import entries_of
from toxcls.errors import InputError, first_line
from toxcls.text.languages import language_table
from toxcls.text.scripts import scripts_of_words

FORMAT = 2
UNITS, OUTPUTS, DISCOUNTS = 64, 16, 16
GATES = 3 * UNITS


class Description(NamedTuple):
    """csrc/classifier/classifier.h explains `discounts`, `foreign` and `doubt`."""

    keeps_accents: bool
    labels: dict[str, int]  # each one's output; output 0 is the score
    scripts: Sequence[str]  # of its pieces
    languages: Sequence[str] = ()
    teacher: str = "labels"
    discounts: Sequence[int] = (0,) * DISCOUNTS
    foreign: int = 0
    doubt: int = 0
    list_decides: Sequence[str] = ()  # the languages in which it adds nothing to a word list
    digest: str = ""  # of the file that it was migrated from, by which calibrations know it


class CompiledModel(NamedTuple):
    description: Description
    pieces: NDArray[np.uint64]  # from `entries_of`
    rows: NDArray[np.int8]  # [rows, GATES]
    recurrent: NDArray[np.int8]  # [UNITS, GATES + OUTPUTS]
    verdict: NDArray[np.int8]  # [OUTPUTS, 2 * UNITS]
    bias: NDArray[np.int32]  # [GATES + 2 * OUTPUTS]
    held_out: NDArray[np.float32] = np.zeros((0, 3), np.float32)  # its score, the teacher's and the length, for a gate
    everyday: NDArray[np.uint64] = np.zeros(0, np.uint64)  # sorted, from `everyday_key`

    def described(self, **changes: Any) -> "CompiledModel":
        return self._replace(description=self.description._replace(**changes))

    def table(self) -> _native.PieceTable:
        return _native.PieceTable(self.pieces, len(self.rows), self.description.keeps_accents)

    def classifier(self, table: _native.PieceTable, counted: int = 1, instructions: str = "") -> _native.Classifier:
        own, best = self.description, instructions or _native.instruction_sets()[0]
        weights = self.rows, self.recurrent, self.verdict, self.bias
        return _native.Classifier(table, *weights, own.discounts, counted, own.foreign, own.doubt, best)

    def as_bytes(self) -> bytes:
        arrays = self._arrays()
        return safetensors.numpy.save(arrays | {"checksum": np.array([_checksum(arrays)], np.uint32)})

    @property
    def digest(self) -> str:
        return self.description.digest or f"{_checksum(self._arrays()):08x}"

    def _arrays(self) -> dict[str, NDArray[Any]]:
        described = json.dumps({"format": FORMAT} | self.description._asdict(), separators=(",", ":")).encode()
        arrays = {name: np.ascontiguousarray(array) for name, array in zip(self._fields[1:], self[1:], strict=True)}
        return arrays | {"toxcls": np.frombuffer(described, np.uint8)}


def read(path: Path) -> CompiledModel:
    try:
        with path.open("rb"), safe_open(path, "numpy") as file:  # the first says why a file cannot be opened
            text = file.get_tensor("toxcls")  # before the rest, as another model's file may have gigabytes
            arrays = {name: file.get_tensor(name) for name in set(file.keys()) - {"toxcls"}}
        described = json.loads(text.tobytes())
        if (version := described.pop("format")) == 1:
            return _checked(_from_format_1(described, arrays, path))
        if version <= FORMAT:
            if arrays.pop("checksum").tolist() != [_checksum(arrays | {"toxcls": text})]:
                raise ValueError("it has changed since it was written; copy or compile it again")
            return _checked(CompiledModel(Description(**described), **arrays))
    except OSError as error:
        cause = error.strerror or first_line(error)
        raise InputError(f"cannot read {path}: {cause}; `toxcls compile` makes such a file") from None
    except (SafetensorError, ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else first_line(error)
        raise InputError(f"{path} is not a whole compiled classifier: {cause}") from None
    raise InputError(f"{path} was compiled by a newer toxcls; upgrade to use it")


def _from_format_1(described: dict[str, Any], arrays: dict[str, NDArray[Any]], path: Path) -> CompiledModel:
    """It had each piece's text and row, and no verdict but the peak. Its scores stay the same."""
    pieces, digest = described.pop("pieces"), hashlib.sha256(path.read_bytes()).hexdigest()[:12]
    description = Description(**described, scripts=sorted(scripts_of_words(pieces)), digest=digest)
    arrays |= {"verdict": np.zeros((OUTPUTS, 2 * UNITS), np.int8), "bias": np.pad(arrays["bias"], (0, OUTPUTS))}
    return CompiledModel(description, entries_of(pieces), **arrays)


def _checksum(arrays: dict[str, NDArray[Any]]) -> int:
    """Of the contents. `_checked` answers for the header, which has only their names, types and shapes."""
    checksum = 0
    for name in sorted(arrays):
        checksum = crc32(arrays[name].data, checksum)
    return checksum


def _checked(model: CompiledModel) -> CompiledModel:
    labels, languages = model.description.labels, model.description.languages
    expected: dict[str, Any] = {
        "pieces": ("uint64", (model.pieces.size,)),
        "rows": ("int8", (len(model.rows), GATES)),
        "recurrent": ("int8", (UNITS, GATES + OUTPUTS)),
        "verdict": ("int8", (OUTPUTS, 2 * UNITS)),
        "bias": ("int32", (GATES + 2 * OUTPUTS,)),
        "everyday": ("uint64", (model.everyday.size,)),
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
