"""The rules in a model's generation config that change its next-token scores."""

from typing import Any

import torch
import transformers

from toxcls import InputError

_UNSUPPORTED = {
    "guidance_scale": 1,
    "encoder_repetition_penalty": 1,
    "encoder_no_repeat_ngram_size": 0,
    "exponential_decay_length_penalty": None,
    "begin_suppress_tokens": None,
    "num_beam_groups": 1,
}


def processors_for(config: Any, end_ids: list[int], first_token: int | None, limit: int, device: torch.device) -> Any:
    """In the order in which `generate` applies them. `limit` counts new tokens."""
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
