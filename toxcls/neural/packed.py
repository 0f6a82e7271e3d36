"""Linear layers on our own kernels, and a lean BERT of them. A text's score does not depend on its batch."""

from functools import cache
from itertools import groupby
from types import SimpleNamespace
from typing import Any

import torch
from torch import Tensor, nn

from toxcls import _native

BERTS = {"bert": "Bert", "roberta": "Roberta", "xlm-roberta": "XLMRoberta"}
_PANEL, _BLOCK = 16, 64  # columns, as csrc/classifier/linear.h has them


@cache
def instructions() -> str:
    """No wider than torch's own, so that ATEN_CPU_CAPABILITY caps both."""
    usable = {"AVX512": ("avx512", "avx2"), "AVX2": ("avx2",)}.get(torch.backends.cpu.get_cpu_capability(), ())
    return next((each for each in _native.instruction_sets() if each in usable), "plain")


def outruns_torch() -> bool:
    """Not where torch has wider vectors, as on ARM, or with AVX-512 but no VNNI."""
    return instructions() == torch.backends.cpu.get_cpu_capability().lower()


class PackedLinear(nn.Module):
    """One or more layers that read the same input, with their outputs side by side."""

    def __init__(self, precision: str, *layers: nn.Linear, gelu: bool = False) -> None:
        super().__init__()
        weight, kind = torch.cat([layer.weight.detach() for layer in layers]), getattr(torch, precision)
        bias = torch.cat([weight.new_zeros(each.out_features) if each.bias is None else each.bias for each in layers])
        self._columns, self._gelu, scales = len(weight), gelu, weight.new_ones(len(weight))
        if precision != "float32":
            scales = (weight.norm(dim=1) / 32767 if precision == "int16" else weight.abs().amax(1) / 63) + 1e-30
            weight.div_(scales[:, None]).round_()
        group, spare = 4 // kind.itemsize, -len(weight) % _BLOCK
        self._terms = nn.functional.pad(torch.stack([scales, weight.sum(1), bias.detach()]), (0, spare))
        codes = nn.functional.pad(weight.to(kind), (0, -weight.shape[1] % group, 0, spare))
        self._codes = codes.view(len(codes) // _PANEL, _PANEL, -1, group).transpose(1, 2).contiguous()
        self.weight = None  # T5 would cast its activations to the type of a tensor here

    def forward(self, inputs: Tensor) -> Tensor:
        outputs = inputs.new_empty(*inputs.shape[:-1], self._columns)
        arrays = inputs.contiguous().numpy(), self._codes.numpy(), self._terms.numpy(), outputs.numpy()
        _native.linear(*arrays, self._gelu, instructions(), torch.get_num_threads())
        return outputs


class _Block(nn.Module):
    def __init__(self, block: Any, precision: str) -> None:
        super().__init__()
        attention = block.attention.self
        self._heads = attention.num_attention_heads
        self._query_key_value = PackedLinear(precision, attention.query, attention.key, attention.value)
        self._attention_output = PackedLinear(precision, block.attention.output.dense)
        self._intermediate = PackedLinear(precision, block.intermediate.dense, gelu=True)
        self._output = PackedLinear(precision, block.output.dense)
        self._first_norm, self._second_norm = block.attention.output.LayerNorm, block.output.LayerNorm

    def forward(self, tokens: Tensor, lengths: list[int], firsts_only: bool) -> Tensor:
        """`tokens` holds the texts end to end, with no padding."""
        qkv, done, attended, residuals = self._query_key_value(tokens), 0, [], []
        for length, run in groupby(lengths):
            count = len(list(run))
            rows = slice(done, done := done + length * count)
            queries, keys, values = qkv[rows].view(count, length, 3, self._heads, -1).permute(2, 0, 3, 1, 4).unbind()
            if firsts_only:
                queries = queries[:, :, :1]
                residuals.append(tokens[rows][::length])
            heads = nn.functional.scaled_dot_product_attention(queries, keys, values)
            attended.append(heads.transpose(1, 2).reshape(-1, tokens.shape[1]))
        mixed = self._attention_output(torch.cat(attended) if attended[1:] else attended[0])
        tokens = self._first_norm(mixed.add_(torch.cat(residuals) if firsts_only else tokens))
        result: Tensor = self._second_norm(self._output(self._intermediate(tokens)).add_(tokens))
        return result


class PackedBert(nn.Module):
    """It computes nothing for padding, and in a classifier's last block only the first token."""

    def __init__(self, network: Any, precision: str) -> None:
        super().__init__()
        base = network.base_model
        self.config, self._embeddings, self._classifies = network.config, base.embeddings, base is not network
        self._blocks = nn.ModuleList(_Block(block, precision) for block in base.encoder.layer)
        self._head = nn.Sequential(*filter(None, [base.pooler, getattr(network, "classifier", None)]))

    @staticmethod
    def fits(network: Any) -> bool:
        config, family = network.config, BERTS.get(network.config.model_type)
        is_known = type(network).__name__ in (f"{family}ForSequenceClassification", f"{family}Model")
        return is_known and config.hidden_act == "gelu" and not config.is_decoder

    def forward(self, input_ids: Tensor, attention_mask: Tensor, output_hidden_states: bool = False) -> SimpleNamespace:
        embedded, read = self._embeddings(input_ids=input_ids), attention_mask.bool()
        tokens, lengths, states = embedded[read], attention_mask.sum(1).tolist(), [embedded]
        for at, block in enumerate(self._blocks, 1):
            tokens = block(tokens, lengths, self._classifies and at == len(self._blocks))
            if not self._classifies:
                states.append(torch.zeros_like(embedded).index_put_((read,), tokens))
        if self._classifies:
            return SimpleNamespace(logits=self._head(tokens[:, None]))
        return SimpleNamespace(hidden_states=states, last_hidden_state=states[-1], pooler_output=self._head(states[-1]))
