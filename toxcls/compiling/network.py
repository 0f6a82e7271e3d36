"""The student as torch trains it: the sums of csrc/classifier/network.cpp, in floats that are rounded alike."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from toxcls.compiled.stored import GATES, OUTPUTS, UNITS

_WEIGHT_STEP, _HEAD_STEP, _MEMORY_STEP = 1 / 64, 1 / 8, 1 / 128
_LARGEST_BIAS = 2**19
_WIDTH, _FREE_WIDTH = 256, 32


def _rounded(values: Tensor, step: float | Tensor) -> Tensor:
    """To what a byte can hold. The gradient passes as if they were not rounded."""
    steps = (values / step).clamp(-127, 127)
    return (steps + (steps.round() - steps).detach()) * step


class Student(nn.Module):
    """A piece's row is learnt from what is known of the piece, so one that the corpus lacks still gets a good row."""

    def __init__(self, features: Tensor, outputs: int) -> None:
        super().__init__()
        self._features, self._outputs = features, outputs
        self._free = nn.Parameter(torch.zeros(len(features), _FREE_WIDTH))
        self._rows = nn.Sequential(
            nn.Linear(features.shape[1] + _FREE_WIDTH, _WIDTH), nn.GELU(), nn.Linear(_WIDTH, GATES)
        )
        self._steps = torch.tensor([_WEIGHT_STEP] * GATES + [_HEAD_STEP] * outputs)
        # In units of each column's range, so that the head learns as fast as the gates.
        self._recurrent = nn.Parameter(torch.randn(UNITS, GATES + outputs) * 0.04)
        opening = [torch.full([UNITS], 0.6), torch.linspace(0.1, 0.9, UNITS), torch.full([UNITS], 0.4)]
        self._bias = nn.Parameter(torch.cat([*opening, torch.full([outputs], -0.4)]))

    def _weights(self) -> tuple[Tensor, Tensor]:
        scale = self._steps / _WEIGHT_STEP
        return _rounded(self._recurrent * scale, self._steps), self._bias * scale

    def rows(self, pieces: Tensor) -> Tensor:
        features, free = self._features[pieces], self._free[pieces]
        if self.training:
            features = nn.functional.dropout(features, 0.1)
            free = free * (torch.rand(len(pieces), 1) > 0.2)
        return _rounded(self._rows(torch.cat([features, free * 8], 1)) * 0.5, _WEIGHT_STEP)

    def forward(self, pieces: Tensor) -> Tensor:
        """From [length, texts] to the logits after each piece, [length, texts, outputs]."""
        distinct, places = pieces.unique(return_inverse=True)
        weights, bias = self._weights()
        recurrent, gate_bias = weights[:, :GATES].contiguous(), bias[:GATES]
        memory, memories = torch.zeros(pieces.shape[1], UNITS), []
        for row in nn.functional.embedding(places, self.rows(distinct)):
            own_gates, own_fresh = row.split(2 * UNITS, 1)
            gates, fresh = torch.addmm(gate_bias, memory, recurrent).split(2 * UNITS, 1)
            reset, update = nn.functional.hardtanh(own_gates + gates, 0, 1).chunk(2, 1)
            fresh = nn.functional.hardtanh(torch.addcmul(own_fresh, reset, fresh), 0, 1 - _MEMORY_STEP)
            memories.append(memory := torch.lerp(memory, fresh, update))
        return torch.stack(memories) @ weights[:, GATES:] + bias[GATES:]

    @torch.no_grad()
    def as_integers(self) -> tuple[NDArray[np.int8], NDArray[np.int8], NDArray[np.int32]]:
        """The rows, the recurrent weights and the bias, as they are stored."""
        self.eval()
        (weights, bias), spare = self._weights(), (0, OUTPUTS - self._outputs)
        rows = self.rows(torch.arange(len(self._features))) / _WEIGHT_STEP
        weights, bias = weights / self._steps, (bias / self._steps / _MEMORY_STEP).clamp(-_LARGEST_BIAS, _LARGEST_BIAS)
        return (
            rows.round().to(torch.int8).numpy(),
            nn.functional.pad(weights, spare).round().to(torch.int8).numpy(),
            nn.functional.pad(bias, spare).round().to(torch.int32).numpy(),
        )
