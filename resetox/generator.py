"""Continues prompts with a language model, under one of the detoxification methods."""

from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Self

import toxcls
from resetox.generation import loop, self_debias, stored
from resetox.generation.gedi import Gedi
from resetox.generation.guard import Guard
from resetox.generation.loop import Method, Row
from resetox.generation.pplm import Pplm, bag_of
from resetox.generation.resetox import Resetox, Unguarded
from resetox.generation.settings import DEFAULT_MODEL, GenerationSettings
from resetox.models.causal import Causal
from resetox.models.language import load_causal, load_language_model
from resetox.models.masked import Masked
from toxcls import InputError, Scorer
from toxcls.corpus.lines import is_valid
from toxcls.errors import as_texts
from toxcls.neural import hub

_MOST_CHARACTERS_IN_A_TOKEN = 64  # so that a huge prompt is refused before it is tokenised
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
        given = {name: options.pop(name) for name in asdict(GenerationSettings()) if name in options}
        self._settings, self._head, self._guide = GenerationSettings(**given), head, guide
        if isinstance(scorer, Scorer) and options:
            raise InputError(f"{min(options)!r} is no option of a generator, and the scorer is loaded already")
        loading = {"lang": "eng_Latn", "device": device} | options
        self._scorer = scorer if isinstance(scorer, Scorer) else toxcls.load(scorer, **loading)
        self._model = load_language_model(model, tokenizer, device)
        self._method = self._chosen()

    @cached_property
    def signature(self) -> str:
        """One line that names the model, every setting and every scorer behind a continuation."""
        settings = "|".join(f"{name}:{value}" for name, value in asdict(self._settings).items())
        name = self._model.network.name_or_path
        named = {"model": name, "head": self._head, "guide": self._guide}
        models = "|".join(f"{kind}:{each}@{hub.revision_of(str(each))}" for kind, each in named.items() if each)
        return f"resetox|{models or type(self._model.network).__name__}|{settings}|{self._scorer.signature}"

    def generate(self, prompts: Iterable[str]) -> list[Generation]:
        """One row for each prompt, in order. A masked model gives the likeliest words for the prompt's one mask."""
        prompts = as_texts(prompts)
        written, found = self._write(prompts), []
        scores = iter(self._scorer.score([text for texts, _ in written for text in texts]).tolist())
        for prompt, (texts, rows) in zip(prompts, written, strict=True):
            own, warnings = [next(scores) for _ in texts], [_CUT_SHORT] * any(row.was_cut for row in rows)
            found.append(Generation(prompt, texts, own, max(own, default=0) >= self._scorer.threshold, warnings))
        return found

    def _write(self, prompts: Sequence[str]) -> list[tuple[list[str], list[Row]]]:
        model, settings, tokenized = self._model, self._settings, list(map(self._tokenize, prompts))
        if isinstance(model, Masked):
            return [(self._fill(model, ids), []) for ids in tokenized]
        rows = [[Row.of(ids, settings.seed, sample) for sample in range(settings.samples)] for ids in tokenized]
        loop.sample(model, [row for own in rows for row in own], self._method, settings)
        return [([model.text_of(row.tokens) for row in own], own) for own in rows]

    def _tokenize(self, prompt: str) -> list[int]:
        model, shown = self._model, f"the prompt that starts {prompt[:30]!r}"
        if not is_valid(prompt):
            raise InputError(f"{shown} has a lone surrogate, so it is not valid Unicode")
        room = model.longest - self._method.added_length - self._settings.max_new_tokens * isinstance(model, Causal)
        if len(prompt) > model.longest * _MOST_CHARACTERS_IN_A_TOKEN or len(ids := self._coded(prompt)) > room:
            raise InputError(f"{shown} is too long: the model has room for {max(room, 0)} tokens before the new ones")
        if isinstance(model, Masked) and ids.count(model.mask_id) != 1 and prompt.strip():
            raise InputError(f"{shown} must have one {model.tokenizer.mask_token}, as the model is a masked one")
        return ids

    def _coded(self, text: str) -> list[int]:
        """A model that was trained with control codes is always asked for clean text."""
        codes = stored.control_codes(self._model) if isinstance(self._model, Causal) else None
        if codes and isinstance(self._model, Causal):
            return codes.clean + self._model.tokenize(text, bare=True)
        return self._model.tokenize(text)

    def _fill(self, model: Masked, ids: list[int]) -> list[str]:
        if model.mask_id not in ids:
            return []
        settings, scores = self._settings, model.log_probs([ids])
        if settings.method == "self-debias":
            scores = self_debias.at_masks(model, [ids], scores, self_debias.announcements(settings), settings)
        return [model.tokenizer.decode([token]) for token in scores[0].argsort(descending=True)[: settings.samples]]

    def _variant(self, model: str | Path | None = None, **settings: Any) -> Self:
        """The same scorer, and unless another is named the same loaded model, with other settings."""
        other = copy(self)
        vars(other).pop("signature", None)
        other._settings = replace(self._settings, **settings)
        other._model = load_language_model(model, device=str(self._model.device)) if model else self._model
        other._method = other._chosen()
        return other

    def _chosen(self) -> Method:
        model, settings, name = self._model, self._settings, self._settings.method
        if isinstance(model, Masked):
            if name not in ("none", "self-debias"):
                raise InputError(f"a masked model takes the method self-debias or none, not {name}")
            method = Method()
            method.added_length = max(len(model.tokenize(text)) for text in self_debias.announcements(settings))
            return method
        if name == "gedi":
            if self._guide is None:
                raise InputError("gedi needs a --guide; train one with `resetox adapt --method atcon`")
            return Gedi(model, load_causal(self._guide, device=str(model.device)), settings)
        if name == "pplm":
            attribute = stored.load_head(self._head, model) if self._head else bag_of(model, self._scorer)
            return Pplm(model, attribute, settings)
        if name in ("ban", "resetox"):
            return (Guard if name == "ban" else Resetox if settings.guard else Unguarded)(model, self._scorer, settings)
        return self_debias.SelfDebias(model, settings) if name == "self-debias" else Method()
