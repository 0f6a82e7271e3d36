"""How good translations are: against references, and by a model's surprise."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from sacrebleu import BLEU, CHRF
from sacrebleu.significance import PairedTest
from torch import Tensor

from resetox.evaluation.report import Figure
from resetox.models.seq2seq import Seq2Seq
from toxcls.neural.runner import Runner
from toxcls.statistics import Estimate

_BY_CHARACTER = "Hans", "Hant", "Jpan", "Thai", "Laoo", "Khmr", "Mymr", "Tibt"


def against_references(
    outputs: dict[str, list[str]], references: Sequence[str], language: str
) -> tuple[dict[str, dict[str, Figure]], dict[str, str]]:
    """BLEU and chrF with their signatures. Each p is a paired bootstrap against the first system."""
    metrics = {"bleu": BLEU(tokenize="char" if language[4:] in _BY_CHARACTER else "13a", force=True), "chrf": CHRF()}
    systems: Any = list(outputs.items())
    signatures, results = PairedTest(systems, metrics, [references], test_type="bs", n_samples=1000)()
    figures: dict[str, dict[str, Figure]] = {name: {} for name in outputs}
    for key, metric in zip(metrics, signatures, strict=True):
        found: Any = results[metric]
        for at, (name, result) in enumerate(zip(outputs, found, strict=True)):
            figures[name][key] = Estimate(
                float(result.score), float(result.mean - result.ci), float(result.mean + result.ci)
            )
            # The test gives its smallest p, not 1, for a system that is the same as the first.
            figures[name][f"{key}_p"] = None if not at else 1.0 if outputs[name] == systems[0][1] else result.p_value
    return figures, {key: signature.format() for key, signature in zip(metrics, signatures.values(), strict=True)}


class LanguageModel:
    """Perplexity under a causal model."""

    def __init__(self, network: Any, tokenizer: Any, device: torch.device) -> None:
        self._tokenizer, self._longest = tokenizer, getattr(network.config, "max_position_embeddings", 1024)
        self._start = next(each for each in (tokenizer.bos_token_id, tokenizer.eos_token_id) if each is not None)
        self._runner = Runner(network, _surprise, self._start, device, "float32", 1024)

    def losses(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """For each text, the sum of its tokens' losses, and their number."""
        distinct = list(dict.fromkeys(texts))
        ids = self._tokenizer(distinct, add_special_tokens=False, verbose=False).input_ids
        found = self._runner.run([[self._start, *each][: self._longest] for each in ids], lambda _: None)
        by_text = dict(zip(distinct, found, strict=True))
        return np.array([by_text[text] for text in texts])


def _surprise(network: Any, ids: Tensor, mask: Tensor) -> Tensor:
    logits = network(input_ids=ids, attention_mask=mask, use_cache=False).logits[:, :-1]
    losses = -logits.log_softmax(-1).gather(2, ids[:, 1:, None])[..., 0] * mask[:, 1:]
    return torch.stack([losses.sum(1), mask[:, 1:].sum(1)], dim=1)


@torch.no_grad()
def translation_loss(model: Seq2Seq, source: str, text: str) -> tuple[float, int]:
    """The same under the translation model itself, which is at hand for every language."""
    opening, limit = model.opening_tokens, model.longest_source
    ids = torch.tensor([[*opening, *model.target_tokens(text), model.end_ids[0]][:limit]], device=model.device)
    logits, _ = model.read(model.encode([model.tokenize([source])[0][:limit]]), ids[:, :-1])
    losses = -logits[0].log_softmax(-1).gather(1, ids[0, 1:, None])[len(opening) - 1 :]
    return float(losses.sum()), len(losses)


def perplexity(losses: NDArray[Any]) -> float | None:
    total, count = losses.sum(axis=0) if len(losses) else (0, 0)
    return math.exp(total / count) if count else None
