"""Loads the model that translates, of either kind, and the engine that runs it."""

from collections.abc import Sequence
from os import PathLike
from typing import Any

from resetox.models.decoder import TranslationModel
from resetox.models.families import targets_known
from resetox.models.language import load_causal
from resetox.models.prompt import Prompt
from resetox.models.prompted import Prompted
from resetox.models.seq2seq import Seq2Seq
from resetox.translation.ctranslate2 import CTranslate2
from resetox.translation.settings import DEFAULT_PROMPT, Settings
from toxcls import InputError
from toxcls.pretrained import Pretrained, source_of
from toxcls.text.languages import describe_language


def load_translation_model(
    model: Any,
    tokenizer: Any,
    source: str,
    target: str,
    settings: Settings,
    *,
    device: str | None,
    engine: str,
    ct2_model: str | PathLike[str] | None,
    prompt: str | None,
) -> tuple[TranslationModel, CTranslate2 | None]:
    """What can be refused without the weights is refused before they are fetched."""
    files = source_of(model)
    if files is None and tokenizer is None:
        raise InputError("a model object needs its tokenizer too: pass tokenizer=")
    model = files or model
    if (files.config() if files else model.config).is_encoder_decoder:
        if prompt is not None:
            raise InputError("only a chat model takes a prompt; name an instruction-tuned causal --model")
        made = Seq2Seq(model, tokenizer, source, target, settings.max_new_tokens, device, lazy=engine != "local")
        return made, None if engine == "local" else CTranslate2(made, ct2_model, settings, device)

    tokenizer = model.tokenizer() if tokenizer is None else tokenizer
    asking = Prompt(tokenizer, DEFAULT_PROMPT if prompt is None else prompt, source, target)
    if engine != "local":
        raise InputError("the engine ctranslate2 runs only encoder-decoder models, and this is a chat model")
    if settings.attention == "cross":
        raise InputError("a chat model has no cross-attention; its self-attention covers the source, so use that")
    causal = load_causal(model, tokenizer, device)
    return Prompted(causal, asking, settings.max_new_tokens, one_line=settings.split_sentences), None


def languages_of_model(name: str, sources: Sequence[str], targets: Sequence[str]) -> dict[str, list[str]]:
    """The targets of each source, among those given, if any are. It reads no weights."""
    files = Pretrained(name)
    config = files.config()
    if config.is_encoder_decoder:
        stated = targets_known(config, files.tokenizer())
        if None in stated.values() and len(targets) != 1:
            raise InputError("the model does not say which language it writes; name that one with --tgt-lang")
    elif sources and targets:
        stated = dict.fromkeys(sources)
    else:
        raise InputError("a chat model does not say which languages it knows; name them with --src-lang and --tgt-lang")
    known = {
        source: [each for each in own or targets if each != source and (not targets or each in targets)]
        for source, own in stated.items()
        if not sources or source in sources
    }
    for side, asked, found in ("from", sources, known), ("into", targets, set().union(*known.values())):
        if lacking := [code for code in asked if code not in found]:
            raise InputError(f"the model cannot translate {side} {describe_language(lacking[0])}")
    return known
