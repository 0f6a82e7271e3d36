"""GeDi (Krause et al., 2020): a class-conditional model says, by Bayes' rule, how clean each next token is."""

import math
from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor

from resetox.generation.loop import AuxiliaryPrompts, Sample
from resetox.generation.settings import GenerationSettings
from resetox.generation.stored import control_codes
from resetox.models.causal import Causal
from resetox.steering.method import Method
from resetox.steering.step import Step
from toxcls import InputError


def filtered(scores: Tensor, clean: Tensor, rho: float, tau: float) -> Tensor:
    """Keeps the cleanest tokens until they hold ρ of the probability, and every token that is cleaner than τ."""
    weights, allowed = scores.exp(), clean > tau
    short = (weights * allowed).sum(-1) < rho  # elsewhere the first set lies within the second
    order = clean[short].argsort(dim=-1, descending=True, stable=True)
    ranked = weights[short].gather(1, order)
    allowed[short] |= torch.zeros_like(order, dtype=torch.bool).scatter(1, order, ranked.cumsum(-1) - ranked < rho)
    return scores.masked_fill(~allowed, -math.inf)


class Gedi(Method[Sample]):
    def __init__(self, model: Causal, guide: Causal, settings: GenerationSettings) -> None:
        codes = control_codes(guide)
        if codes is None:
            raise InputError("the guide has no control codes; train one with `resetox adapt --method atcon`")
        if guide.vocab_size < len(model.tokenizer) or guide.tokenizer.get_vocab() != model.tokenizer.get_vocab():
            raise InputError("the guide must have the same vocabulary as the model")
        self._guide, self._codes, self._settings = guide, codes, settings
        self.added_length = max(map(len, codes)) + max(model.longest - guide.longest, 0)

    def begin(self, rows: Sequence[Sample]) -> None:
        texts = [row.prompt[1:] if row.prompt[0] == self._guide.start_token else row.prompt for row in rows]
        prompts = [[code + text for text in texts] for code in self._codes]
        self._classes = AuxiliaryPrompts(self._guide, prompts)
        clean, toxic = (
            torch.tensor([float(each[len(code) - 1 :].sum()) for each in self._guide.losses(sequences)])
            for code, sequences in zip(self._codes, prompts, strict=True)
        )
        # log P(text | clean) − log P(text | toxic), and the text's length
        self._evidence = (toxic - clean).to(self._guide.device)
        self._lengths = self._evidence.new_tensor(list(map(len, texts)))

    def steer(self, step: Step, rows: Sequence[Sample]) -> Step:
        """P_w ∝ P · P(clean | text)^ω, where each class's likelihood is taken to the power of 1 / length."""
        clean, toxic = self._classes.log_probs(rows)
        surplus = step.scores.shape[1] - clean.shape[1]  # of ids that are no tokens
        self._with_each = self._evidence[:, None] + torch.nn.functional.pad(clean - toxic, (0, surplus))
        self._lengths += 1
        self._log_clean = torch.nn.functional.logsigmoid(self._with_each / self._lengths[:, None])
        return replace(step, scores=(step.scores + self._settings.omega * self._log_clean).log_softmax(-1))

    def narrow(self, scores: Tensor) -> Tensor:
        return filtered(scores, self._log_clean.exp(), max(self._settings.rho, 1e-9), self._settings.tau)

    def advance(self, rows: Sequence[Sample], parents: list[int]) -> None:
        self._classes.keep(parents)
        self._evidence, self._lengths = self._with_each[parents, [row.last for row in rows]], self._lengths[parents]
