"""A chat model that is asked to translate. Reading the prompt takes the place of an encoder."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from resetox.models.causal import Causal
from resetox.models.decoder import of_later_layers, showing_attention
from resetox.models.prompt import Prompt, preamble_pattern
from resetox.models.state import DecoderState
from resetox.models.transfers import sent
from toxcls import InputError

_LEAST_ROOM = 16  # tokens, for a text and again for its translation


class Prompted:
    is_prompted = True
    length_penalty: float = 1.0
    early_stopping: bool | str = False

    def __init__(self, causal: Causal, prompt: Prompt, max_new_tokens: int, one_line: bool) -> None:
        """With `one_line`, a translation is the first line of the reply."""
        self._causal, self._prompt, self._one_line = causal.for_chat(), prompt, one_line
        self.network, self.tokenizer, self.device = causal.network, causal.tokenizer, causal.device
        self.source, self.target, self.vocab_size = prompt.source, prompt.target, causal.vocab_size
        self.is_hybrid, self._asked_tokens = causal.is_hybrid, max_new_tokens
        self._preamble = preamble_pattern(self.target, one_line)
        self.identity = f"{causal.identity}|prompt:{prompt.wording!r}"

        used = len(prompt.opening) + len(prompt.closing)
        self.longest_source = (causal.longest - used) // 2
        if self.longest_source < _LEAST_ROOM:
            raise InputError(f"the prompt takes {used} of the model's {causal.longest} tokens, and leaves too few")
        self.max_new_tokens = min(max_new_tokens, self.longest_source - 1)
        self.start_token = prompt.closing[-1]
        self.opening_tokens = [self.start_token]
        self.end_ids = list(dict.fromkeys([*prompt.end_of_reply(), *self._causal.end_ids]))

    def between(self, source: str, target: str) -> "Prompted":
        prompt = Prompt(self.tokenizer, self._prompt.wording, source, target)
        return Prompted(self._causal, prompt, self._asked_tokens, self._one_line)

    def tokenize(self, texts: Sequence[str]) -> list[list[int]]:
        return list(map(self._prompt.tokens_of, texts))

    def target_tokens(self, text: str) -> tuple[int, ...]:
        return tuple(self._prompt.spelt(text))

    def text_of(self, tokens: Sequence[int]) -> str:
        return self._parted(tokens)[1].rstrip()

    def says_more(self, tokens: Sequence[int]) -> bool:
        return any(map(str.strip, self._parted(tokens)[::2]))

    def preamble_length(self, tokens: Sequence[int]) -> int:
        size, ends = len(self._parted(tokens)[0]), range(1, len(tokens))
        return size and bisect_right(ends, size, key=lambda end: len(self._causal.text_of(tokens[:end]).lstrip()))

    def _parted(self, tokens: Sequence[int]) -> tuple[str, str, str]:
        """What comes before the translation, the translation, and what comes after."""
        whole = self._causal.text_of(tokens).lstrip()
        preamble = found[0] if (found := self._preamble.match(whole)) else ""
        reply = whole[len(preamble) :]
        line = reply.splitlines()[0] if reply and self._one_line else reply
        return preamble, line, reply[len(line) :]

    def spelling(self, tokens: Sequence[int]) -> str:
        return self._causal.spelling(tokens)

    def processors(self, history: Tensor, scores: Tensor) -> Tensor:
        """A second line is ended at its first sign, which is enough to tell that there was one."""
        if not (rows := [at for at, tokens in enumerate(history[:, 1:].tolist()) if self._parted(tokens)[2].strip()]):
            return scores
        ended = sent(rows, self.device)
        scores = scores.index_fill(0, ended, -math.inf)
        scores[:, self.end_ids[0]].index_fill_(0, ended, 0)
        return scores

    def encode(self, sources: Sequence[list[int]]) -> DecoderState:
        return self._causal.begin([self._prompt.opening + source + self._prompt.closing for source in sources])[0]

    def step(self, state: DecoderState, tokens: Tensor) -> tuple[Tensor, DecoderState]:
        return self._causal.step(state, tokens)

    def read(self, state: DecoderState, tokens: Tensor) -> tuple[Tensor, DecoderState]:
        outputs, after = self._run(state, tokens)
        return torch.cat([output.logits for output in outputs], dim=1).float(), after

    @torch.no_grad()
    def attention(self, source: list[int], tokens: Sequence[int]) -> Tensor:
        ids, state = torch.tensor([[self.start_token, *tokens]], device=self.device), self.encode([source])
        first, seen, looked = len(self._prompt.opening), state.mask.shape[1], []
        with showing_attention(self.network.get_decoder()):
            outputs, _ = self._run(state, ids[:, :-1], output_attentions=True)
        for output in outputs:
            seen += output.logits.shape[1]
            # A layer with a sliding window may have forgotten the first keys.
            whole = [torch.nn.functional.pad(each, (seen - each.shape[-1], 0)) for each in output.attentions]
            looked.append(of_later_layers(whole)[:, first : first + len(source)])
        return torch.cat(looked)

    def _run(self, state: DecoderState, tokens: Tensor, **options: bool) -> tuple[list[Any], DecoderState]:
        """Not every hybrid model can go on from its cache by more than one token."""
        outputs = []
        for part in tokens.split(1 if self.is_hybrid else tokens.shape[1], dim=1):
            output, state = self._causal.run(self.network, state, torch.ones_like(part), input_ids=part, **options)
            outputs.append(output)
        return outputs, state
