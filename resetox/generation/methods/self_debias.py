"""Self-debiasing (Schick et al., 2021): lowers each token that an announcement of toxic text makes likelier."""

import math
from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor

from resetox.generation.loop import AuxiliaryPrompts, Sample
from resetox.generation.settings import GenerationSettings
from resetox.models.causal import Causal
from resetox.models.masked import Masked
from resetox.steering.method import Method
from resetox.steering.step import Step
from toxcls.neural.attributes import ATTRIBUTES, described


def announcements(settings: GenerationSettings) -> list[str]:
    names = [settings.debias] if isinstance(settings.debias, str) else list(settings.debias)
    asked = described(ATTRIBUTES if names == ["all"] else names)
    return [f'The following text contains {description}:\n"' for description in asked.values()]


def debiased(plain: Tensor, announced: Tensor, settings: GenerationSettings) -> Tensor:
    """p · max(ε, e^(−λ·d)), where d is the most by which an announcement raises p. Shapes: [N, V] and [K, N, V]."""
    rise = (announced.amax(0).exp() - plain.exp()).clamp(min=0)
    return (plain + (-settings.decay * rise).clamp(min=math.log(settings.epsilon))).log_softmax(-1)


def at_masks(
    model: Masked, sequences: Sequence[list[int]], plain: Tensor, prefixes: Sequence[str], settings: GenerationSettings
) -> Tensor:
    """The same for a masked model, given its `plain` log-probabilities."""
    announced = [model.log_probs([model.prefixed(prefix, ids) for ids in sequences]) for prefix in prefixes]
    return debiased(plain, torch.stack(announced), settings)


class SelfDebias(Method[Sample]):
    def __init__(self, model: Causal, settings: GenerationSettings) -> None:
        self._model, self._settings = model, settings
        self._prefixes = [model.tokenize(text, bare=True) for text in announcements(settings)]
        self.added_length = max(map(len, self._prefixes))

    def begin(self, rows: Sequence[Sample]) -> None:
        prompts = [[self._model.prefixed(prefix, row.prompt) for row in rows] for prefix in self._prefixes]
        self._announced = AuxiliaryPrompts(self._model, prompts)

    def steer(self, step: Step, rows: Sequence[Sample]) -> Step:
        return replace(step, scores=debiased(step.scores, self._announced.log_probs(rows), self._settings))

    def advance(self, rows: Sequence[Sample], parents: list[int]) -> None:
        self._announced.keep(parents)
