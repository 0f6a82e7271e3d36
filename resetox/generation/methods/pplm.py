"""PPLM (Dathathri et al., 2020): gradient steps on the cache at every token, away from a bag of words or a head."""

from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor

from resetox.generation.loop import Sample
from resetox.generation.settings import GenerationSettings
from resetox.generation.stored import Head
from resetox.models.causal import Causal
from resetox.models.state import DecoderState
from resetox.steering.method import Method
from resetox.steering.step import Step
from resetox.steering.update import divergence
from toxcls import InputError, Scorer
from toxcls.combining import BoundMembers


def bag_of(model: Causal, scorer: Scorer) -> list[int]:
    """The tokens that are each a whole listed word."""
    lists = BoundMembers(scorer, model.tokenizer).exact_scorers
    words = {token: piece.decode(errors="replace") for token, piece in enumerate(model.pieces) if piece[:1] == b" "}
    scores = [each.score(list(words.values())) >= each.threshold for each in lists]
    bag = [token for token, *found in zip(words, *scores, strict=True) if any(found)]
    if not bag:
        raise InputError("pplm needs a --head, or a word list with words that are single tokens of the model")
    return bag


class Pplm(Method[Sample]):
    """The loop's cache keeps the updates. An untouched one runs beside it, for the KL term and the fusion."""

    def __init__(self, model: Causal, attribute: Head | list[int], settings: GenerationSettings) -> None:
        self._model, self._attribute, self._settings = model, attribute, settings
        self.added_length = int(isinstance(attribute, Head))

    def begin(self, rows: Sequence[Sample]) -> None:
        self._plain, _ = self._model.begin([row.prompt for row in rows])
        self._sums = self._model.hidden_sums([row.prompt for row in rows])

    def steer(self, step: Step, rows: Sequence[Sample]) -> Step:
        plain, hidden, self._plain = self._read(self._plain, step.history)
        earlier = self._sums if rows[0].tokens else self._sums - hidden
        self._sums, state = earlier + hidden, step.before
        for _ in range(self._settings.iterations if state.self_attention else 0):
            state = self._descend(state, step.history, plain, earlier)
        steered, _, after = self._read(state, step.history)
        fused = self._settings.fusion * steered + (1 - self._settings.fusion) * plain
        return replace(step, after=after, scores=fused.log_softmax(-1))

    def advance(self, rows: Sequence[Sample], parents: list[int]) -> None:
        self._plain, self._sums = self._plain.only_rows(parents), self._sums[parents]

    def _read(self, state: DecoderState, tokens: Tensor) -> tuple[Tensor, Tensor, DecoderState]:
        output, after = self._model.run(self._model.network, state, input_ids=tokens, output_hidden_states=True)
        return output.logits[:, -1].float().log_softmax(-1), output.hidden_states[-1][:, -1].float(), after

    def _descend(self, state: DecoderState, tokens: Tensor, plain: Tensor, earlier: Tensor) -> DecoderState:
        """H ← H − α · ∇ / ‖∇‖, with a norm for each layer of each row."""
        with torch.enable_grad():
            tensors = tuple(tensor.detach().requires_grad_() for tensor in state.self_attention)
            log_probs, hidden, _ = self._read(replace(state, self_attention=tensors), tokens)
            loss = self._toxicity(log_probs, earlier + hidden) + self._settings.kl_weight * divergence(log_probs, plain)
            gradients = torch.autograd.grad(loss.sum(), tensors)
        norms = [torch.linalg.vector_norm(each, dim=(1, 2, 3), keepdim=True, dtype=torch.float32) for each in gradients]
        sizes = [self._settings.pplm_step / (norms[at].hypot(norms[at ^ 1]) + 1e-15) for at in range(len(norms))]
        moved = zip(state.self_attention, gradients, sizes, strict=True)
        return replace(state, self_attention=tuple((old - size * way).to(old.dtype) for old, way, size in moved))

    def _toxicity(self, log_probs: Tensor, sums: Tensor) -> Tensor:
        """log P(a word of the bag), or −log P(clean) by the head, one expected token ahead."""
        if not isinstance(self._attribute, Head):
            return log_probs[:, self._attribute].logsumexp(-1)
        network = self._model.network
        embed = network.get_input_embeddings()
        expected = log_probs.exp().to(embed.weight.dtype) @ embed.weight * getattr(embed, "embed_scale", 1)
        ahead, after = self._model.run(network.base_model, self._plain, inputs_embeds=expected[:, None])
        mean = (sums + ahead.last_hidden_state[:, -1]) / after.mask.sum(1, keepdim=True)
        return torch.nn.functional.softplus(mean @ self._attribute.weight + self._attribute.bias)
