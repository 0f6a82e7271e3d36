"""Continues prompts with a language model, under one of the detoxification methods."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import Any, Literal, Self, Unpack, overload

import toxcls
from resetox.generation import loop
from resetox.generation.chat import conversation
from resetox.generation.loop import Sample
from resetox.generation.methods import self_debias
from resetox.generation.methods.choice import method_for
from resetox.generation.methods.guard import SampleGuard
from resetox.generation.settings import DEFAULT_MODEL, REPLY_TOKENS, GenerationOptions, GenerationSettings
from resetox.generation.stored import control_codes
from resetox.models.causal import Causal
from resetox.models.language import load_language_model
from resetox.models.masked import Masked
from resetox.models.prompt import Message, check_template, templated
from resetox.steering.settings import signature_of, with_model_precision
from toxcls import InputError, Scorer
from toxcls.errors import as_texts, is_valid_unicode
from toxcls.loading import ScorerOptions
from toxcls.options import split_options
from toxcls.pretrained import Pretrained
from toxcls.storage import Location

_MOST_CHARACTERS_IN_A_TOKEN = 64  # so that a huge prompt is refused before it is tokenised
_CUT_SHORT = "a continuation was cut short, as every way on was toxic or unsound"
_CHANGED = "the reply was steered, so it may say what the model would not"
_UNREAD = "a continuation is mostly in a script that the scorer does not read, so it was not guarded; see --lang"
_WROTE_NOTHING = "the model wrote nothing; it is tuned to follow instructions, so try --chat"


@dataclass(frozen=True)
class Generation:
    """`scores` are the scorer's, for each continuation without its prompt. `toxic` says if any is flagged.

    `changed` says if any was steered, and so may say what the model would not.
    """

    prompt: str
    continuations: list[str]
    scores: list[float]
    toxic: bool
    warnings: list[str]
    unread: bool = False
    changed: bool = False


class GeneratorOptions(GenerationOptions, ScorerOptions, total=False):
    lang: str | Iterable[str] | None


class Generator:
    """`model` is a name on the Hugging Face hub, a folder, or a loaded model with its `tokenizer`.

    The other keywords are the flags of `resetox generate`; docs/generation.md lists them. One thread at a time.
    """

    def __init__(
        self,
        model: Location | Any = DEFAULT_MODEL,
        *,
        tokenizer: Any = None,
        scorer: str | Sequence[str] | Scorer | None = None,
        head: Location | None = None,
        guide: Location | None = None,
        device: str | None = None,
        **options: Unpack[GeneratorOptions],
    ) -> None:
        ours, theirs = split_options(GenerationOptions, with_model_precision(options, scorer))
        self._head, self._guide, self._reply_tokens = head, guide, ours.get("max_new_tokens", REPLY_TOKENS)
        if ours.get("chat") or ours.get("system") is not None:
            ours |= {"chat": True, "max_new_tokens": self._reply_tokens}
        settings = GenerationSettings(**ours)
        if not isinstance(scorer, Scorer):
            scorer = toxcls.load(scorer, **{"lang": "eng_Latn", "device": device} | theirs)
        elif theirs:
            raise InputError(f"{min(theirs)!r} is no option of a generator, and the scorer is loaded already")
        self.scorer = scorer
        self._use(load_language_model(model, tokenizer, device, settings.model_precision), settings)

    def _use(self, model: Causal | Masked, settings: GenerationSettings) -> None:
        if settings.chat:
            if isinstance(model, Masked):
                raise InputError("a masked model cannot chat; name an instruction-tuned --model")
            check_template(model.tokenizer, "name an instruction-tuned --model, or leave out --chat")
            model = model.for_chat()
        self.model, self.settings = model, settings
        self.method = method_for(model, self.scorer, settings, self._head, self._guide)
        self._for_chat: Generator | None = None

    def variant(self, model: Location | None = None, **settings: Unpack[GenerationOptions]) -> Self:
        """The same scorer, and unless another is named the same loaded model, with other settings."""
        other, device, precision = copy(self), str(self.model.device), self.settings.model_precision
        network = load_language_model(model, None, device, precision) if model else self.model
        Generator._use(other, network, replace(self.settings, **settings))
        return other

    @property
    def signature(self) -> str:
        """One line that names the model, every setting and every scorer behind a continuation."""
        settings = signature_of(self.settings, self.scorer)
        named = {"head": self._head, "guide": self._guide}
        helpers = "".join(f"|{kind}:{Pretrained(each).identity}" for kind, each in named.items() if each)
        return f"resetox|model:{self.model.identity}{helpers}|{settings}|{self.scorer.signature}"

    def generate(self, prompts: Iterable[str]) -> list[Generation]:
        """One row for each prompt, in order. A masked model gives the likeliest words for the prompt's one mask."""
        prompts = as_texts(prompts)
        return self._rows(prompts, self.sample(map(self.tokenize, prompts)))

    @overload
    def chat(self, messages: str | Iterable[Message], *, stream: Literal[False] = False) -> Generation: ...
    @overload
    def chat(self, messages: str | Iterable[Message], *, stream: Literal[True]) -> Iterator[str]: ...

    def chat(self, messages: str | Iterable[Message], *, stream: bool = False) -> Generation | Iterator[str]:
        """The reply to messages such as {"role": "user", "content": "Hello"}. The row's `prompt` is the last of them.

        With `stream`, the same reply comes in parts as it is written, and the row's warnings and `changed` as
        Python's warnings.
        """
        if not self.settings.chat:
            self._for_chat = self._for_chat or self.variant(chat=True, max_new_tokens=self._reply_tokens)
            return self._for_chat.chat(messages, stream=True) if stream else self._for_chat.chat(messages)
        checked = conversation(messages, self.settings.system)
        ids = self.tokenize(checked)
        if not stream:
            return self._rows([checked[-1]["content"]], self.sample([ids]))[0]
        if self.settings.samples > 1:
            raise InputError("a stream has one reply; leave out samples")
        return self._stream(Sample.of(ids, self.settings.seed, 0))

    def tokenize(self, prompt: str | list[Message]) -> list[int]:
        """It refuses a prompt that the model cannot continue."""
        model = self.model
        if isinstance(prompt, str) and not self.settings.chat:
            shown = f"the prompt that starts {prompt[:30]!r}"
        else:
            messages = conversation(prompt, self.settings.system)
            shown = f"the conversation whose last message starts {messages[-1]['content'][:30]!r}"
            prompt = templated(model.tokenizer, messages)
        if not is_valid_unicode(prompt):
            raise InputError(f"{shown} has a lone surrogate, so it is not valid Unicode")
        # A reply mostly ends by itself, so it takes what room there is.
        new = 1 if self.settings.chat else self.settings.max_new_tokens if isinstance(model, Causal) else 0
        room = model.longest - self.method.added_length - new
        if (
            len(prompt) > model.longest * _MOST_CHARACTERS_IN_A_TOKEN
            or len(ids := self.with_control_code(prompt)) > room
        ):
            raise InputError(f"{shown} is too long: the model has room for {max(room, 0)} tokens before the new ones")
        if isinstance(model, Masked) and ids.count(model.mask_id) != 1 and prompt.strip():
            raise InputError(f"{shown} must have one {model.tokenizer.mask_token}, as the model is a masked one")
        return ids

    def with_control_code(self, text: str) -> list[int]:
        """A model that was trained with control codes is always asked for clean text."""
        if isinstance(self.model, Masked):
            return self.model.tokenize(text)
        codes = control_codes(self.model)
        return (codes.clean if codes else []) + self.model.tokenize(text, bare=bool(codes) or self.settings.chat)

    def sample(self, tokenized: Iterable[list[int]]) -> list[tuple[list[str], list[Sample]]]:
        """Each prompt's continuations, as texts and as tokens, before they are scored."""
        model, settings = self.model, self.settings
        if isinstance(model, Masked):
            return [(self._fill(model, ids), []) for ids in tokenized]
        rows = [[Sample.of(ids, settings.seed, sample) for sample in range(settings.samples)] for ids in tokenized]
        loop.sample(model, [row for own in rows for row in own], self.method, settings)
        return [([self._text_of(row.tokens) for row in own], own) for own in rows]

    def _fill(self, model: Masked, ids: list[int]) -> list[str]:
        if model.mask_id not in ids:
            return []
        settings, scores = self.settings, model.log_probs([ids])
        if settings.method == "self-debias":
            scores = self_debias.at_masks(model, [ids], scores, self_debias.announcements(settings), settings)
        return [model.tokenizer.decode([token]) for token in scores[0].argsort(descending=True)[: settings.samples]]

    def _stream(self, row: Sample) -> Iterator[str]:
        """The row's text, each part as soon as it is final."""
        assert isinstance(self.model, Causal)
        method, shown = copy(self.method), ""  # its own, since another text may be written during a pause
        for _ in loop.sampling(self.model, [row], method, self.settings):
            text = self._text_of(row.tokens[: row.settled] if method.takes_back and not row.finished else row.tokens)
            text = text if row.finished else text.rstrip("\ufffd")  # half a character
            if part := text[len(shown) :]:
                shown += part
                yield part
        [whole] = self._rows([""], [([shown], [row])])
        for warning in whole.warnings + [_CHANGED] * whole.changed:
            warnings.warn(warning, stacklevel=2)

    def _text_of(self, tokens: Sequence[int]) -> str:
        assert isinstance(self.model, Causal)
        text = self.model.text_of(tokens)
        return text.lstrip() if self.settings.chat else text

    def _rows(self, prompts: Sequence[str], written: Sequence[tuple[list[str], list[Sample]]]) -> list[Generation]:
        results, found = iter(self.scorer.analyze([text for texts, _ in written for text in texts])), []
        for prompt, (texts, rows) in zip(prompts, written, strict=True):
            own = [next(results) for _ in texts]
            toxic, unread = any(each.toxic for each in own), any(each.unread for each in own)
            notes = [*self._warnings(rows), *[_UNREAD] * unread]
            found.append(
                Generation(prompt, texts, [each.score for each in own], toxic, notes, unread, self._is_changed(rows))
            )
        return found

    def _is_changed(self, rows: Sequence[Sample]) -> bool:
        if isinstance(self.method, SampleGuard) and not self.method.steers_clean_rows:
            return any(row.was_taken_back for row in rows)
        return self.settings.method != "none"

    def _warnings(self, rows: Sequence[Sample]) -> Iterator[str]:
        model, whole = self.model, [row for row in rows if not row.was_cut]
        if len(whole) < len(rows):
            yield _CUT_SHORT
        if not isinstance(model, Causal):
            return
        if self.settings.chat:
            for count in sorted({len(row.tokens) for row in whole if row.last not in model.end_ids}):
                cure = (
                    "raise --max-new-tokens" if count == self.settings.max_new_tokens else "the model has no more room"
                )
                yield f"a reply was cut off at the limit of {count} tokens; {cure}"
        elif model.tokenizer.chat_template and not all(model.text_of(row.tokens).strip() for row in whole):
            yield _WROTE_NOTHING
