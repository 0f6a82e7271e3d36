"""The student as torch trains it: the sums of csrc/classifier/network.cpp, in floats that are rounded alike."""

import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from toxcls.compiled.stored import GATES, OUTPUTS, UNITS, CompiledModel

_WEIGHT_STEP, _HEAD_STEP, _MEMORY_STEP = 1 / 64, 1 / 8, 1 / 128
_LARGEST_BIAS = 2**19
_WIDTH, _SPELLING_WIDTH, _GRAMS = 256, 32, 12


def _rounded(values: Tensor) -> Tensor:
    """To what a byte can hold. The gradient passes as if they were not rounded."""
    values = values.clamp(-127 * _WEIGHT_STEP, 127 * _WEIGHT_STEP)
    return values + ((values.detach() / _WEIGHT_STEP).round() * _WEIGHT_STEP - values.detach())


def _clamped(values: Tensor, low: float, high: float) -> Tensor:
    """The gradient passes as if they were not clamped."""
    return values + (values.clamp(low, high) - values).detach()


def _leaky_hardtanh(values: Tensor, low: float, high: float) -> Tensor:
    """Some of the gradient passes where it is flat. A word that was learnt well saturates the gates."""
    return nn.functional.hardtanh(values, low, high).lerp(_clamped(values, low, high), 0.1)


class NewRows(nn.Module):
    """A piece's row comes from what is known of it and from its spelling, so one that the corpus lacks is read too."""

    def __init__(self, pieces: Sequence[str], features: Tensor) -> None:
        super().__init__()
        self.count, self._features, buckets = len(pieces), features, 4 * len(pieces)
        self._grams = torch.tensor([[gram % buckets for gram in _grams_of(piece)] for piece in pieces])
        self._spelling = nn.EmbeddingBag.from_pretrained(
            torch.zeros(buckets, _SPELLING_WIDTH), freeze=False, mode="mean", sparse=True
        )
        width = features.shape[1] + _SPELLING_WIDTH
        self._layers = nn.Sequential(nn.Linear(width, _WIDTH), nn.GELU(), nn.Linear(_WIDTH, GATES))

    def forward(self, pieces: Tensor) -> Tensor:
        features, spelling = self._features[pieces], self._spelling(self._grams[pieces])
        if self.training:
            features = features * (torch.rand(features.shape[1]) > 0.1) / 0.9
            spelling = spelling * (torch.rand(len(pieces), 1) > 0.3)
        rows: Tensor = self._layers(torch.cat([features, spelling * 8], 1))
        return rows * 0.5


def _grams_of(piece: str) -> list[int]:
    """The piece itself, and runs of its letters, which it shares with its other forms. The first count most."""
    grams = [piece + "$"] * 2 + [piece[at : at + size] for at in range(len(piece) - 3) for size in (4, 5)]
    return [zlib.crc32(gram.encode(errors="replace")) for gram in (grams * _GRAMS)[:_GRAMS]]


class TunedRows(nn.Module):
    """Another classifier's rows. The more `uses` the corpus has of one, the further it may move."""

    def __init__(self, rows: NDArray[np.int8], uses: NDArray[np.int64]) -> None:
        super().__init__()
        self.count, self._rows = len(rows), torch.from_numpy(rows)
        self._rates = (0.6 * torch.from_numpy(uses).sqrt()).clamp(max=5)[:, None]
        self._changes = nn.Embedding.from_pretrained(torch.zeros(rows.shape), freeze=False, sparse=True)

    def forward(self, pieces: Tensor) -> Tensor:
        rows: Tensor = self._rows[pieces] * _WEIGHT_STEP + self._changes(pieces) * self._rates[pieces]
        return _clamped(rows, -127 * _WEIGHT_STEP, 127 * _WEIGHT_STEP)


class Student(nn.Module):
    """Its weights are in units of each one's range, so that the outputs learn as fast as the gates."""

    def __init__(self, rows: NewRows | TunedRows, start: CompiledModel | None = None, *, fixed: bool = False) -> None:
        """With `fixed`, only the rows are trained, so that it forgets nothing that the corpus lacks."""
        super().__init__()
        if start:
            recurrent, verdict = (torch.tensor(each) * _WEIGHT_STEP for each in (start.recurrent, start.verdict))
            bias = torch.tensor(start.bias) * _WEIGHT_STEP * _MEMORY_STEP
        else:
            recurrent, verdict = torch.randn(UNITS, GATES + OUTPUTS) * 0.04, torch.zeros(OUTPUTS, 2 * UNITS)
            opening = [torch.full([UNITS], 0.6), torch.linspace(0.1, 0.9, UNITS), torch.full([UNITS], 0.4)]
            bias = torch.cat([*opening, torch.full([OUTPUTS], -0.4), torch.zeros(OUTPUTS)])
        self.rows, self._hardtanh = rows, _leaky_hardtanh if fixed else nn.functional.hardtanh
        self._recurrent, self._verdict, self._bias = (
            nn.Parameter(each, not fixed) for each in (recurrent, verdict, bias)
        )

    def forward(self, pieces: Tensor, asked: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        """The logits of each word and of each sentence.

        `pieces` is [length, rows], `asked` the flat places of the words' ends, and `lengths` each sentence's words.
        """
        distinct, places = pieces.unique(return_inverse=True)
        weights, bias, head = _rounded(self._recurrent), self._bias, _HEAD_STEP / _WEIGHT_STEP
        recurrent, gate_bias = weights[:, :GATES].contiguous(), bias[:GATES]
        memory, memories = torch.zeros(pieces.shape[1], UNITS), []
        for row in nn.functional.embedding(places, _rounded(self.rows(distinct))):
            own_gates, own_fresh = row.split(2 * UNITS, 1)
            gates, fresh = torch.addmm(gate_bias, memory, recurrent).split(2 * UNITS, 1)
            reset, update = self._hardtanh(own_gates + gates, 0, 1).chunk(2, 1)
            fresh = self._hardtanh(torch.addcmul(own_fresh, reset, fresh), 0, 1 - _MEMORY_STEP)
            memories.append(memory := torch.lerp(memory, fresh, update))
        units = torch.cat(memories).index_select(0, asked)
        words = (units @ weights[:, GATES:] + bias[GATES:-OUTPUTS]) * head
        peaks, highest = (torch.segment_reduce(each, "max", lengths=lengths) for each in (words, units))
        evidence = torch.cat([highest, units[lengths.cumsum(0) - 1]], 1)
        return words, peaks + (evidence @ _rounded(self._verdict).T + bias[-OUTPUTS:]) * head

    @torch.no_grad()
    def as_integers(self) -> dict[str, NDArray[Any]]:
        """The arrays of a `CompiledModel`."""
        self.eval()
        rows = torch.cat([self.rows(part) for part in torch.arange(self.rows.count).split(10_000)])
        weights = {"rows": rows, "recurrent": self._recurrent, "verdict": self._verdict}
        bias = (self._bias / _WEIGHT_STEP / _MEMORY_STEP).clamp(-_LARGEST_BIAS, _LARGEST_BIAS)
        found = {name: (each / _WEIGHT_STEP).round().clamp(-127, 127).char().numpy() for name, each in weights.items()}
        return found | {"bias": bias.round().int().numpy()}
