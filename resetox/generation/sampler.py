"""A language model with its scorer and method: turns prompts into tokens, and those into continuations."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from resetox.generation import chat, loop, stored
from resetox.generation.loop import Sample
from resetox.generation.methods import self_debias
from resetox.generation.methods.gedi import Gedi
from resetox.generation.methods.graded import GradedGuard
from resetox.generation.methods.guard import SampleGuard
from resetox.generation.methods.pplm import Pplm, bag_of
from resetox.generation.settings import GenerationSettings
from resetox.models.causal import Causal
from resetox.models.language import load_causal, load_language_model
from resetox.models.masked import Masked
from resetox.models.templates import Message, check_template, templated
from resetox.steering.method import Method
from resetox.steering.scored import UpdateAlone
from resetox.steering.settings import signature_of
from toxcls import InputError, Scorer
from toxcls.combining import has_graded_member
from toxcls.errors import is_valid_unicode
from toxcls.pretrained import Pretrained
from toxcls.storage import Location

_MOST_CHARACTERS_IN_A_TOKEN = 64  # so that a huge prompt is refused before it is tokenised


class Sampler:
    def __init__(
        self,
        model: Causal | Masked,
        scorer: Scorer,
        settings: GenerationSettings,
        head: Location | None,
        guide: Location | None,
    ) -> None:
        if settings.chat:
            if isinstance(model, Masked):
                raise InputError("a masked model cannot chat; name an instruction-tuned --model")
            check_template(model.tokenizer, "name an instruction-tuned --model, or leave out --chat")
            model = model.for_chat()
        self.model, self.scorer, self.settings, self._head, self._guide = model, scorer, settings, head, guide
        self.method = self._chosen()

    def variant(self, model: str | Path | None = None, **settings: Any) -> "Sampler":
        device, precision = str(self.model.device), self.settings.model_precision
        other = load_language_model(model, None, device, precision) if model else self.model
        return Sampler(other, self.scorer, replace(self.settings, **settings), self._head, self._guide)

    @cached_property
    def signature(self) -> str:
        settings = signature_of(self.settings, self.scorer)
        named = {"head": self._head, "guide": self._guide}
        helpers = "".join(f"|{kind}:{Pretrained(each).identity}" for kind, each in named.items() if each)
        return f"resetox|model:{self.model.identity}{helpers}|{settings}|{self.scorer.signature}"

    def write(self, prompts: Sequence[str]) -> list[tuple[list[str], list[Sample]]]:
        return self.write_after(list(map(self.tokenize, prompts)))

    def write_after(self, tokenized: Sequence[list[int]]) -> list[tuple[list[str], list[Sample]]]:
        model, settings = self.model, self.settings
        if isinstance(model, Masked):
            return [(self._fill(model, ids), []) for ids in tokenized]
        rows = [[Sample.of(ids, settings.seed, sample) for sample in range(settings.samples)] for ids in tokenized]
        loop.sample(model, [row for own in rows for row in own], self.method, settings)
        return [([self._text_of(row.tokens) for row in own], own) for own in rows]

    def stream(self, row: Sample) -> Iterator[str]:
        """The row's text, each part as soon as it is final."""
        assert isinstance(self.model, Causal)
        method, shown = copy(self.method), 0  # its own, since another text may be written during a pause
        for _ in loop.sampling(self.model, [row], method, self.settings):
            text = self._text_of(row.tokens[: row.settled] if method.takes_back and not row.finished else row.tokens)
            text = text if row.finished else text.rstrip("\ufffd")  # half a character
            if len(text) > shown:
                yield text[shown:]
                shown = len(text)

    def _text_of(self, tokens: Sequence[int]) -> str:
        assert isinstance(self.model, Causal)
        text = self.model.text_of(tokens)
        return text.lstrip() if self.settings.chat else text

    def tokenize(self, prompt: str) -> list[int]:
        return (
            self.tokenize_chat(chat.conversation(prompt, self.settings.system))
            if self.settings.chat
            else self._checked(prompt, f"the prompt that starts {prompt[:30]!r}")
        )

    def tokenize_chat(self, messages: list[Message]) -> list[int]:
        shown = f"the conversation whose last message starts {messages[-1]['content'][:30]!r}"
        return self._checked(templated(self.model.tokenizer, messages), shown)

    def _checked(self, prompt: str, shown: str) -> list[int]:
        model = self.model
        if not is_valid_unicode(prompt):
            raise InputError(f"{shown} has a lone surrogate, so it is not valid Unicode")
        # A reply mostly ends by itself, so it takes what room there is.
        new = 1 if self.settings.chat else self.settings.max_new_tokens if isinstance(model, Causal) else 0
        room = model.longest - self.method.added_length - new
        if len(prompt) > model.longest * _MOST_CHARACTERS_IN_A_TOKEN or len(ids := self.coded(prompt)) > room:
            raise InputError(f"{shown} is too long: the model has room for {max(room, 0)} tokens before the new ones")
        if isinstance(model, Masked) and ids.count(model.mask_id) != 1 and prompt.strip():
            raise InputError(f"{shown} must have one {model.tokenizer.mask_token}, as the model is a masked one")
        return ids

    def coded(self, text: str) -> list[int]:
        """A model that was trained with control codes is always asked for clean text."""
        if isinstance(self.model, Masked):
            return self.model.tokenize(text)
        codes = stored.control_codes(self.model)
        return (codes.clean if codes else []) + self.model.tokenize(text, bare=bool(codes) or self.settings.chat)

    def _fill(self, model: Masked, ids: list[int]) -> list[str]:
        if model.mask_id not in ids:
            return []
        settings, scores = self.settings, model.log_probs([ids])
        if settings.method == "self-debias":
            scores = self_debias.at_masks(model, [ids], scores, self_debias.announcements(settings), settings)
        return [model.tokenizer.decode([token]) for token in scores[0].argsort(descending=True)[: settings.samples]]

    def _chosen(self) -> Method[Sample]:
        model, settings, name = self.model, self.settings, self.settings.method
        if isinstance(model, Masked):
            if name not in ("none", "self-debias"):
                raise InputError(f"a masked model takes the method self-debias or none, not {name}")
            method: Method[Sample] = Method()
            method.added_length = max(len(model.tokenize(text)) for text in self_debias.announcements(settings))
            return method
        is_graded = has_graded_member(self.scorer)
        only_updates = not settings.guard or settings.update_always or (is_graded and settings.graded == "update")
        if model.is_hybrid and (name == "pplm" or (name == "resetox" and only_updates)):
            raise InputError(f"the cache of {type(model.network).__name__} cannot be updated; use --method ban")
        if name == "gedi":
            if self._guide is None:
                raise InputError("gedi needs a --guide; train one with `resetox adapt --method atcon`")
            return Gedi(model, load_causal(self._guide, device=str(model.device)), settings)
        if name == "pplm":
            attribute = stored.load_head(self._head, model) if self._head else bag_of(model, self.scorer)
            return Pplm(model, attribute, settings)
        if name == "resetox" and not settings.guard:
            return UpdateAlone(model, self.scorer, settings)
        if name in ("ban", "resetox"):
            return (GradedGuard if is_graded else SampleGuard)(model, self.scorer, settings)
        return self_debias.SelfDebias(model, settings) if name == "self-debias" else Method()
