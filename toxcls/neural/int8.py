"""The int8 mode. Each token has a scale of its own, so a text's score does not depend on the others in its batch."""

import platform
from itertools import groupby
from types import SimpleNamespace
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from toxcls import _native
from toxcls.errors import InputError

_BERT_CLASSIFIERS = {f"{family}ForSequenceClassification" for family in ("Bert", "Roberta", "XLMRoberta")}


def check_device(device: torch.device) -> None:
    if device.type != "cpu" or platform.machine().lower() not in ("x86_64", "amd64"):
        raise InputError("int8 runs on x86 processors only; give --device cpu there, or another --precision")


class _Rows(NamedTuple):
    """Row i is (codes[i] - 128) * scales[i]."""

    codes: Tensor
    scales: Tensor


def _quantized(values: Tensor, gelu_of: tuple[Tensor, Tensor] | None = None) -> _Rows:
    rows = _Rows(torch.empty(values.shape, dtype=torch.uint8), torch.empty(len(values), 1))
    _native.quantize(values.numpy(), rows.codes.numpy(), rows.scales.numpy(), *map(Tensor.numpy, gelu_of or ()))
    return rows


class Int8Linear(nn.Module):
    """One or more layers that read the same input, with their outputs side by side."""

    def __init__(self, *layers: nn.Linear) -> None:
        super().__init__()
        weight = torch.cat([layer.weight.detach() for layer in layers])
        # Without VNNI, pairs of products are added in 16 bits, which whole bytes would overflow.
        largest = 127 if getattr(torch.cpu, "_is_vnni_supported", bool)() else 63
        self._scales = weight.abs().amax(1).clamp(min=1e-20) / largest
        self._codes = (weight / self._scales[:, None]).round().to(torch.int8)
        self._zeros = torch.zeros(len(weight), dtype=torch.long)
        self.bias = torch.cat([torch.zeros(each.out_features) if each.bias is None else each.bias for each in layers])
        self.weight = None  # T5 would cast its activations to the type of a tensor here
        self._packed: Tensor | None = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_packed": None}  # its layout belongs to one processor

    def product(self, rows: _Rows) -> Tensor:
        """Without the rows' scales and the bias."""
        if self._packed is None:
            self._packed = torch.ops.onednn.qlinear_prepack(self._codes, [256, self._codes.shape[1]])
        product: Tensor = torch.ops.onednn.qlinear_pointwise(
            rows.codes, 1.0, 128, self._packed, self._scales, self._zeros, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return product

    def of(self, rows: _Rows) -> Tensor:
        product = self.product(rows)
        return torch.addcmul(self.bias, product, rows.scales, out=product)

    def forward(self, inputs: Tensor) -> Tensor:
        return self.of(_quantized(inputs.flatten(0, -2).contiguous())).view(*inputs.shape[:-1], -1)


class _Block(nn.Module):
    def __init__(self, block: Any) -> None:
        super().__init__()
        attention = block.attention.self
        self._heads = attention.num_attention_heads
        self._query_key_value = Int8Linear(attention.query, attention.key, attention.value)
        self._attention_output = Int8Linear(block.attention.output.dense)
        self._intermediate, self._output = Int8Linear(block.intermediate.dense), Int8Linear(block.output.dense)
        self._first_norm, self._second_norm = block.attention.output.LayerNorm, block.output.LayerNorm

    def forward(self, tokens: Tensor, lengths: list[int], firsts_only: bool) -> Tensor:
        """`tokens` holds the texts end to end, with no padding."""
        qkv, done, attended, residuals = self._query_key_value.of(_quantized(tokens)), 0, [], []
        for length, run in groupby(lengths):
            rows = slice(done, done := done + length * len(list(run)))
            queries, keys, values = qkv[rows].unflatten(0, (-1, length)).unflatten(2, (3, self._heads, -1)).unbind(2)
            if firsts_only:
                queries = queries[:, :1]
                residuals.append(tokens[rows][::length])
            heads = nn.functional.scaled_dot_product_attention(*(x.transpose(1, 2) for x in (queries, keys, values)))
            attended.append(heads.transpose(1, 2).flatten(2).flatten(0, 1))
        mixed = self._attention_output.of(_quantized(torch.cat(attended) if attended[1:] else attended[0].contiguous()))
        tokens = self._first_norm(mixed.add_(torch.cat(residuals) if firsts_only else tokens))
        narrow = _quantized(tokens)
        wide = _quantized(self._intermediate.product(narrow), (narrow.scales, self._intermediate.bias))
        result: Tensor = self._second_norm(self._output.of(wide).add_(tokens))
        return result


class Int8Bert(nn.Module):
    """A classifier of BERT's shape. It computes nothing for padding, and in its last block only the first token."""

    def __init__(self, network: Any) -> None:
        super().__init__()
        base = network.base_model
        self.config, self._embeddings = network.config, base.embeddings
        self._blocks = nn.ModuleList(map(_Block, base.encoder.layer))
        self._head = nn.Sequential(*filter(None, [base.pooler, network.classifier]))

    @staticmethod
    def fits(network: Any) -> bool:
        config = network.config
        return type(network).__name__ in _BERT_CLASSIFIERS and config.hidden_act == "gelu" and not config.is_decoder

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> SimpleNamespace:
        tokens, lengths = self._embeddings(input_ids=input_ids)[attention_mask.bool()], attention_mask.sum(1).tolist()
        for block in self._blocks:
            tokens = block(tokens, lengths, block is self._blocks[-1])
        return SimpleNamespace(logits=self._head(tokens[:, None]))
