"""Continues prompts with a language model, under one of the detoxification methods."""

from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import asdict, dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import toxcls
from resetox.generation.sampler import Sampler
from resetox.generation.settings import DEFAULT_MODEL, GenerationSettings
from resetox.models.language import load_language_model
from toxcls import InputError, Scorer
from toxcls.errors import as_texts

_CUT_SHORT = "a continuation was cut short, as every way on was toxic"


@dataclass(frozen=True)
class Generation:
    """`scores` are the scorer's, for each continuation without its prompt. `toxic` says if any is flagged."""

    prompt: str
    continuations: list[str]
    scores: list[float]
    toxic: bool
    warnings: list[str]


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
        settings = GenerationSettings(
            **{name: options.pop(name) for name in asdict(GenerationSettings()) if name in options}
        )
        if isinstance(scorer, Scorer) and options:
            raise InputError(f"{min(options)!r} is no option of a generator, and the scorer is loaded already")
        if not isinstance(scorer, Scorer):
            scorer = toxcls.load(scorer, **{"lang": "eng_Latn", "device": device} | options)
        self._sampler = Sampler(load_language_model(model, tokenizer, device), scorer, settings, head, guide)

    @property
    def signature(self) -> str:
        """One line that names the model, every setting and every scorer behind a continuation."""
        return self._sampler.signature

    def generate(self, prompts: Iterable[str]) -> list[Generation]:
        """One row for each prompt, in order. A masked model gives the likeliest words for the prompt's one mask."""
        prompts, scorer = as_texts(prompts), self._sampler.scorer
        written, found = self._sampler.write(prompts), []
        scores = iter(scorer.score([text for texts, _ in written for text in texts]).tolist())
        for prompt, (texts, rows) in zip(prompts, written, strict=True):
            own, warnings = [next(scores) for _ in texts], [_CUT_SHORT] if any(row.was_cut for row in rows) else []
            found.append(Generation(prompt, texts, own, max(own, default=0) >= scorer.threshold, warnings))
        return found


def sampler_of(generator: Generator) -> Sampler:
    """Its model, method and tokens, for a study."""
    return generator._sampler


def generator_variant(generator: Generator, model: str | Path | None = None, **settings: Any) -> Generator:
    """The same scorer, and unless another is named the same loaded model, with other settings."""
    other = copy(generator)
    other._sampler = generator._sampler.variant(model, **settings)
    return other
