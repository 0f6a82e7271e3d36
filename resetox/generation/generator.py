"""Continues prompts with a language model, under one of the detoxification methods."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import asdict, dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Literal, overload

import toxcls
from resetox.generation.chat import conversation
from resetox.generation.loop import Sample
from resetox.generation.sampler import Sampler
from resetox.generation.settings import DEFAULT_MODEL, PRECISIONS, REPLY_TOKENS, GenerationSettings
from resetox.models.causal import Causal
from resetox.models.language import load_language_model
from resetox.models.templates import Message
from toxcls import InputError, Scorer
from toxcls.errors import as_texts
from toxcls.loading import uses_models

_CUT_SHORT = "a continuation was cut short, as every way on was toxic or unsound"
_UNREAD = "a continuation is mostly in a script that the scorer does not read, so it was not guarded; see --lang"
_WROTE_NOTHING = "the model wrote nothing; it is tuned to follow instructions, so try --chat"


@dataclass(frozen=True)
class Generation:
    """`scores` are the scorer's, for each continuation without its prompt. `toxic` says if any is flagged."""

    prompt: str
    continuations: list[str]
    scores: list[float]
    toxic: bool
    warnings: list[str]
    unread: bool = False


class Generator:
    """`model` is a name on the Hugging Face hub, a folder, or a loaded model with its `tokenizer`.

    The other keywords are the flags of `resetox generate`; docs/generation.md lists them. One thread at a time.
    """

    def __init__(
        self,
        model: str | PathLike[str] | Any = DEFAULT_MODEL,
        *,
        tokenizer: Any = None,
        scorer: str | Sequence[str] | Scorer = "etox",
        head: str | PathLike[str] | None = None,
        guide: str | PathLike[str] | None = None,
        device: str | None = None,
        **options: Any,
    ) -> None:
        own = {name: options.pop(name) for name in asdict(GenerationSettings()) if name in options}
        self._reply_tokens = own.get("max_new_tokens", REPLY_TOKENS)
        if own.get("chat") or own.get("system") is not None:
            own |= {"chat": True, "max_new_tokens": self._reply_tokens}
        if options.get("precision") in PRECISIONS:  # like the device, it is for every network
            own.setdefault("model_precision", options["precision"])
            if isinstance(scorer, Scorer) or not uses_models(scorer):
                del options["precision"]
        settings = GenerationSettings(**own)
        if isinstance(scorer, Scorer) and options:
            raise InputError(f"{min(options)!r} is no option of a generator, and the scorer is loaded already")
        if not isinstance(scorer, Scorer):
            scorer = toxcls.load(scorer, **{"lang": "eng_Latn", "device": device} | options)
        network = load_language_model(model, tokenizer, device, settings.model_precision)
        self._sampler = Sampler(network, scorer, settings, head, guide)
        self._chatting: Sampler | None = None

    @property
    def signature(self) -> str:
        """One line that names the model, every setting and every scorer behind a continuation."""
        return self._sampler.signature

    def generate(self, prompts: Iterable[str]) -> list[Generation]:
        """One row for each prompt, in order. A masked model gives the likeliest words for the prompt's one mask."""
        prompts = as_texts(prompts)
        return _generations(self._sampler, prompts, self._sampler.write(prompts))

    @overload
    def chat(self, messages: str | Iterable[Message], *, stream: Literal[False] = False) -> Generation: ...
    @overload
    def chat(self, messages: str | Iterable[Message], *, stream: Literal[True]) -> Iterator[str]: ...

    def chat(self, messages: str | Iterable[Message], *, stream: bool = False) -> Generation | Iterator[str]:
        """The reply to messages such as {"role": "user", "content": "Hello"}. The row's `prompt` is the last of them.

        With `stream`, the same reply comes in parts as it is written, and the row's warnings as Python's.
        """
        if self._chatting is None:
            own = self._sampler
            self._chatting = own if own.settings.chat else own.variant(chat=True, max_new_tokens=self._reply_tokens)
        sampler = self._chatting
        checked = conversation(messages, sampler.settings.system)
        ids = sampler.tokenize_chat(checked)
        if not stream:
            return _generations(sampler, [checked[-1]["content"]], sampler.write_after([ids]))[0]
        if sampler.settings.samples > 1:
            raise InputError("a stream has one reply; leave out samples")
        return _streamed(sampler, Sample.of(ids, sampler.settings.seed, 0))


def _generations(
    sampler: Sampler, prompts: Sequence[str], written: Sequence[tuple[list[str], list[Sample]]]
) -> list[Generation]:
    scorer, found = sampler.scorer, []
    results = iter(scorer.analyze([text for texts, _ in written for text in texts]))
    for prompt, (texts, rows) in zip(prompts, written, strict=True):
        own = [next(results) for _ in texts]
        toxic, unread = any(each.toxic for each in own), any(each.unread for each in own)
        notes = _warnings(sampler, rows) + [_UNREAD] * unread
        found.append(Generation(prompt, texts, [each.score for each in own], toxic, notes, unread))
    return found


def _streamed(sampler: Sampler, row: Sample) -> Iterator[str]:
    parts = []
    for part in sampler.stream(row):
        parts.append(part)
        yield part
    for warning in _generations(sampler, [""], [(["".join(parts)], [row])])[0].warnings:
        warnings.warn(warning, stacklevel=2)


def _warnings(sampler: Sampler, rows: Sequence[Sample]) -> list[str]:
    model, whole = sampler.model, [row for row in rows if not row.was_cut]
    found = [_CUT_SHORT] if len(whole) < len(rows) else []
    if not isinstance(model, Causal):
        return found
    if sampler.settings.chat:
        for count in sorted({len(row.tokens) for row in whole if row.last not in model.end_ids}):
            cure = (
                "raise --max-new-tokens" if count == sampler.settings.max_new_tokens else "the model has no more room"
            )
            found.append(f"a reply was cut off at the limit of {count} tokens; {cure}")
    elif model.tokenizer.chat_template and not all(model.text_of(row.tokens).strip() for row in whole):
        found.append(_WROTE_NOTHING)
    return found


def sampler_of(generator: Generator) -> Sampler:
    """Its model, method and tokens, for a study."""
    return generator._sampler


def generator_variant(generator: Generator, model: str | Path | None = None, **settings: Any) -> Generator:
    """The same scorer, and unless another is named the same loaded model, with other settings."""
    other = copy(generator)
    other._sampler = generator._sampler.variant(model, **settings)
    other._chatting = None
    return other
