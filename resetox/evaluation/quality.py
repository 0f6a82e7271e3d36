"""How good texts are: against references, and by a model's surprise."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from sacrebleu import BLEU, CHRF
from sacrebleu.significance import PairedTest

from resetox.models.causal import Causal
from resetox.models.decoder import TranslationModel
from toxcls.reports.report import Figure
from toxcls.reports.statistics import Estimate, bootstrap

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
            # sacreBLEU's interval is symmetric, so on a few rows it leaves the scale.
            low, high = np.clip([result.mean - result.ci, result.mean + result.ci], 0, 100).tolist()
            figures[name][key] = Estimate(float(result.score), low, high)
            # The test gives its smallest p, not 1, for a system that is the same as the first.
            figures[name][f"{key}_p"] = None if not at else 1.0 if outputs[name] == systems[0][1] else result.p_value
    return figures, {key: signature.format() for key, signature in zip(metrics, signatures.values(), strict=True)}


def text_losses(model: Causal, pairs: Sequence[tuple[str, str]]) -> NDArray[np.float32]:
    """For each text after its context, the sum of its tokens' losses, and their number."""
    contexts, texts = ([model.tokenize(pair[side], bare=True) for pair in pairs] for side in (0, 1))
    wholes = [
        [model.start_token, *context, *text][-model.longest :] for context, text in zip(contexts, texts, strict=True)
    ]
    own = [losses[max(len(losses) - len(text), 0) :] for losses, text in zip(model.losses(wholes), texts, strict=True)]
    return np.array([(losses.sum(), len(losses)) for losses in own], np.float32)


@torch.no_grad()
def translation_loss(model: TranslationModel, source: str, text: str) -> tuple[float, int]:
    """The same under the translation model itself, which is at hand for every language."""
    opening, limit = model.opening_tokens, model.longest_source
    ids = torch.tensor([[*opening, *model.target_tokens(text), model.end_ids[0]][:limit]], device=model.device)
    logits, _ = model.read(model.encode([model.tokenize([source])[0][:limit]]), ids[:, :-1])
    losses = -logits[0].log_softmax(-1).gather(1, ids[0, 1:, None])[len(opening) - 1 :]
    return float(losses.sum()), len(losses)


def perplexity(losses: NDArray[Any]) -> float | None:
    total, count = losses.sum(axis=0) if len(losses) else (0, 0)
    return math.exp(total / count) if count else None


def perplexity_beside(losses: NDArray[Any], plain: NDArray[Any]) -> list[Estimate | None]:
    """The perplexity, and its rise over that of the same rows from the plain model."""

    def figures(drawn: NDArray[Any]) -> list[float]:
        ours, theirs = (np.exp(np.divide(*(drawn @ each))) for each in (losses, plain))
        return [ours, ours / theirs - 1]

    return bootstrap(figures, len(losses))
