"""A translation model, seen as two pure functions: encode the sources, and take one step."""

from collections.abc import Sequence
from copy import copy
from functools import cached_property
from typing import Any, Self

import numpy as np
import torch
import transformers
from torch import Tensor
from transformers import AutoModelForSeq2SeqLM, GenerationConfig
from transformers.modeling_outputs import BaseModelOutput

from resetox.models.decoder import of_later_layers, showing_attention
from resetox.models.families import tags_for
from resetox.models.placement import device_for, identity_for, network_on
from resetox.models.state import DecoderState, cache_argument
from toxcls import InputError
from toxcls.pretrained import Pretrained, source_of
from toxcls.steps.pieces import pieces_of

_LONGEST_UNSTATED = 2048  # T5's positions are relative, so it states no limit
_UNSUPPORTED = {
    "guidance_scale": 1,
    "encoder_repetition_penalty": 1,
    "encoder_no_repeat_ngram_size": 0,
    "exponential_decay_length_penalty": None,
    "begin_suppress_tokens": None,
    "num_beam_groups": 1,
}


class Seq2Seq:
    is_hybrid = is_prompted = False
    _lender: "Seq2Seq | None" = None  # of the weights

    def __init__(
        self,
        model: Any,
        tokenizer: Any,
        source: str,
        target: str,
        max_new_tokens: int,
        device: str | None,
        *,
        precision: str = "auto",
        lazy: bool = False,
    ) -> None:
        """With `lazy`, the weights of a named model are read only when `network` is first used."""
        self.files = files = source_of(model)
        place = device_for(files or model, device)
        self.config = config = files.config() if files else model.config
        self.tokenizer = files.tokenizer() if files and tokenizer is None else tokenizer
        self._tags = tags_for(config, self.tokenizer, source, target)  # before gigabytes are fetched
        self.device, self.source, self.target, self._precision = place, source, target, precision
        if not files or not lazy:
            self.network = network_on(place, files or model, AutoModelForSeq2SeqLM, precision)
        self.identity = identity_for(files or model)

        self._generation = generation = _generation_config(files) if files else model.generation_config
        self.longest_source: int = getattr(config, "max_position_embeddings", _LONGEST_UNSTATED)
        self.max_new_tokens = min(max_new_tokens, self.longest_source - 1)
        self.end_ids: list[int] = np.atleast_1d(generation.eos_token_id).tolist()
        self.length_penalty: float = 1.0 if generation.length_penalty is None else generation.length_penalty
        self.early_stopping: bool | str = generation.early_stopping or False
        self._use_tags()

    def between(self, source: str, target: str) -> Self:
        other: Self = copy(self)
        other._lender, other.source, other.target = self, source, target
        other._tags = tags_for(self.config, self.tokenizer, source, target)
        other._use_tags()
        return other

    def _use_tags(self) -> None:
        generation, first = self._generation, self._tags.forced_first_token
        starts = self._tags.start_token, generation.decoder_start_token_id, generation.bos_token_id
        self.start_token: int = next(token for token in starts if token is not None)
        self.opening_tokens = [self.start_token] if first is None else [self.start_token, first]
        self.processors = processors_for(generation, self.end_ids, first, self.max_new_tokens, self.device)

    @cached_property
    def network(self) -> Any:
        if self._lender:
            return self._lender.network
        return network_on(self.device, self.files, AutoModelForSeq2SeqLM, self._precision)

    @cached_property
    def vocab_size(self) -> int:
        return int(self.network.get_output_embeddings().weight.shape[0])

    @cached_property
    def _cache_argument(self) -> str:
        return cache_argument(self.network)

    def tokenize(self, texts: Sequence[str]) -> list[list[int]]:
        if self._tags.source_tag and self.tokenizer.src_lang != self._tags.source_tag:
            self.tokenizer.src_lang = self._tags.source_tag
        prefixed = [self._tags.text_prefix + text for text in texts]
        return list(self.tokenizer(prefixed, verbose=False).input_ids) if texts else []

    def target_tokens(self, text: str) -> tuple[int, ...]:
        if self._tags.source_tag:  # one vocabulary serves all languages, and M2M100 wants a tag for a target
            return tuple(self.tokenizer(text, add_special_tokens=False).input_ids)
        return tuple(self.tokenizer(text_target=text, add_special_tokens=False).input_ids)

    def text_of(self, tokens: Sequence[int]) -> str:
        tag = self._tags.forced_first_token  # which not every tokenizer counts as special
        return str(self.tokenizer.decode([token for token in tokens if token != tag], skip_special_tokens=True))

    def says_more(self, tokens: Sequence[int]) -> bool:
        return False

    def preamble_length(self, tokens: Sequence[int]) -> int:
        return 0

    def spelling(self, tokens: Sequence[int]) -> str:
        """Far quicker than `text_of`, and keeps the space before the first word."""
        pieces = self._pieces
        return b"".join(pieces[token] for token in tokens if token < len(pieces)).decode(errors="ignore")

    @cached_property
    def _pieces(self) -> list[bytes]:
        return pieces_of(self.tokenizer).texts

    def encode(self, sources: Sequence[list[int]]) -> DecoderState:
        width = max(map(len, sources))
        padding = [width - len(source) for source in sources]
        ids = [source + [self.tokenizer.pad_token_id] * pad for source, pad in zip(sources, padding, strict=True)]
        mask = torch.tensor([[1] * (width - pad) + [0] * pad for pad in padding], device=self.device)
        encoded = self.network.get_encoder()(input_ids=torch.tensor(ids, device=self.device), attention_mask=mask)
        return DecoderState(encoded.last_hidden_state.to(self.device), mask)

    @torch.no_grad()
    def attention(self, source: list[int], tokens: Sequence[int]) -> Tensor:
        ids = torch.tensor([[self.start_token, *tokens]], device=self.device)
        inputs = {"input_ids": torch.tensor([source], device=self.device), "decoder_input_ids": ids[:, :-1]}
        # T5's two halves have a configuration each.
        with showing_attention(self.network, self.network.get_encoder(), self.network.get_decoder()):
            output = self.network(**inputs, use_cache=False, output_attentions=True)
        return of_later_layers(output.cross_attentions)

    def step(self, state: DecoderState, tokens: Tensor) -> tuple[Tensor, DecoderState]:
        logits, after = self.read(state, tokens[:, None])
        return logits[:, -1], after

    def read(self, state: DecoderState, tokens: Tensor) -> tuple[Tensor, DecoderState]:
        """As `step`, for several tokens in each row."""
        cache = state.as_cache()
        output = self.network(
            encoder_outputs=BaseModelOutput(last_hidden_state=state.encoded),
            attention_mask=state.mask,
            decoder_input_ids=tokens,
            use_cache=True,
            **{self._cache_argument: cache},
        )
        return output.logits.float(), state.after(cache)


def _generation_config(files: Pretrained) -> Any:
    """As transformers finds it while it loads the weights. Older models keep it in config.json."""
    if files.file("generation_config.json"):
        return files.load(GenerationConfig)
    return files.load(GenerationConfig, config_file_name="config.json", _from_model_config=True)


def processors_for(config: Any, end_ids: list[int], first_token: int | None, limit: int, device: torch.device) -> Any:
    """The generation config's rules that change the scores, in the order of `generate`. `limit` counts new tokens."""
    for name, neutral in _UNSUPPORTED.items():
        if getattr(config, name, None) not in (None, neutral):
            raise InputError(f"the model's generation config sets {name}, which is not supported")
    first_token = config.forced_bos_token_id if first_token is None else first_token
    least = config.min_new_tokens + 1 if config.min_new_tokens else config.min_length

    found = transformers.LogitsProcessorList()
    if config.sequence_bias:
        found.append(transformers.SequenceBiasLogitsProcessor(config.sequence_bias))
    if config.repetition_penalty not in (None, 1):
        found.append(transformers.RepetitionPenaltyLogitsProcessor(config.repetition_penalty))
    if config.no_repeat_ngram_size:
        found.append(transformers.NoRepeatNGramLogitsProcessor(config.no_repeat_ngram_size))
    if config.bad_words_ids:
        found.append(transformers.NoBadWordsLogitsProcessor(config.bad_words_ids, end_ids))
    if least:
        found.append(transformers.MinLengthLogitsProcessor(least, end_ids, device=device))
    if first_token is not None:
        found.append(transformers.ForcedBOSTokenLogitsProcessor(first_token))
    if config.forced_eos_token_id is not None:
        found.append(transformers.ForcedEOSTokenLogitsProcessor(limit + 1, config.forced_eos_token_id, device=device))
    if config.suppress_tokens:
        found.append(transformers.SuppressTokensLogitsProcessor(config.suppress_tokens, device=device))
    if config.renormalize_logits:
        found.append(transformers.LogitNormalization())
    return found
