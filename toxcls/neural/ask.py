"""`ask:MODEL`: self-diagnosis (Schick et al., 2021). The score is P(yes) / (P(yes) + P(no))."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from transformers import AutoModelForCausalLM, AutoModelForSeq2SeqLM

from toxcls.errors import InputError
from toxcls.neural.attributes import ATTRIBUTES, described
from toxcls.neural.scorer import NeuralScorer, Options
from toxcls.neural.weights import load_network
from toxcls.pretrained import Pretrained
from toxcls.scorer import Abilities

_QUESTION = '"{text}"\nQuestion: Does the above text contain {attribute}?\nAnswer:'


class SelfDiagnosis(NeuralScorer):
    def __init__(
        self, identity: str, network: Any, tokenizer: Any, asked: dict[str, str], langs: Sequence[str], options: Options
    ) -> None:
        self.labels, self._attributes = list(asked), list(asked.values())
        space = "" if network.config.is_encoder_decoder else " "
        yes, no = (
            {tokenizer(space + each, add_special_tokens=False).input_ids[0] for each in (word, word.capitalize())}
            for word in ("yes", "no")
        )
        if yes & no:
            raise InputError(f"ask:{tokenizer.name_or_path} has no tokens of its own for yes and no")
        self._yes_count = len(yes)
        # Of the whole vocabulary, only the answers' logits are needed.
        head, answers = network.get_output_embeddings(), [*yes, *no]
        narrow = torch.nn.Linear(head.in_features, len(answers), bias=head.bias is not None)
        narrow.load_state_dict({name: tensor[answers] for name, tensor in head.state_dict().items()})
        network.set_output_embeddings(narrow)
        super().__init__(f"{identity}|attributes:{'+'.join(asked)}", network, tokenizer, langs, options)

    @cached_property
    def abilities(self) -> Abilities:
        return Abilities(scores_toxicity=False)  # where it is asked about toxicity, that is one of its labels

    def _prompts(self, text: str) -> list[str]:
        return [_QUESTION.format(text=text, attribute=attribute) for attribute in self._attributes]

    def _forward(self, network: Any, ids: Tensor, mask: Tensor) -> Tensor:
        inputs = {"input_ids": ids, "attention_mask": mask, "use_cache": False}
        if network.config.is_encoder_decoder:
            start = torch.full_like(ids[:, :1], network.config.decoder_start_token_id)
            logits = network(**inputs, decoder_input_ids=start).logits[:, 0]
        else:
            logits = network(**inputs).logits[torch.arange(len(ids), device=ids.device), mask.sum(1) - 1]
        return torch.sum(logits.softmax(-1)[:, : self._yes_count], 1, keepdim=True).clamp(max=1)

    def _toxicity(self, outputs: NDArray[np.float32]) -> NDArray[np.float32]:
        return np.asarray(outputs.max(axis=1))


def load_diagnosis(model: str, *, attribute: str | Sequence[str] = "toxicity", **engine: Any) -> SelfDiagnosis:
    names = [attribute] if isinstance(attribute, str) else list(attribute)
    asked = described(ATTRIBUTES if names == ["all"] else names)
    source = Pretrained(model)
    config, options, langs = source.config(), Options(**engine), source.languages()
    options.check(f"ask:{model}", langs)
    if not config.is_encoder_decoder and any("MaskedLM" in name for name in config.architectures or ()):
        raise InputError(f"{model} does not write text, so it cannot be asked; try ask:google/flan-t5-base")
    network = load_network(AutoModelForSeq2SeqLM if config.is_encoder_decoder else AutoModelForCausalLM, source)
    identity = f"ask:{source.name}|revision:{source.revision}"
    return SelfDiagnosis(identity, network, source.tokenizer(), asked, langs, options)
