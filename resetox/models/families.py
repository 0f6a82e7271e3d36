"""How each family of translation models is told the languages."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from toxcls import InputError
from toxcls.text import describe_language, find_language, language_table

_T5_LANGUAGES = "fra_Latn", "deu_Latn", "ron_Latn"  # from English; all that its vocabulary can spell


@dataclass(frozen=True)
class Direction:
    text_prefix: str = ""
    source_tag: str | None = None  # for the tokenizer's src_lang
    start_token: int | None = None  # in place of the model's own
    forced_first_token: int | None = None


def direction_for(config: Any, tokenizer: Any, source: str, target: str) -> Direction:
    family = {
        "t5": _t5,
        "m2m_100": _m2m100_or_nllb,
        "nllb-moe": _m2m100_or_nllb,
        "mbart": _mbart,
        "marian": _marian,
    }
    if config.model_type not in family:
        raise InputError(f"{config.model_type} models are not supported; use T5, NLLB, M2M100, mBART or Marian")
    return family[config.model_type](config, tokenizer, source, target)


def _lacks(code: str, side: str, known: Iterable[str]) -> InputError:
    codes = sorted(set(known))
    choice = f"; it knows {', '.join(codes)}" if 0 < len(codes) <= 8 else ""
    return InputError(f"the model cannot translate {side} {describe_language(code)}{choice}")


def _tag(tags: Iterable[str], code: str, side: str) -> str:
    """The model's own spelling of a language: fra_Latn, fr, fr_XX, __fr__ or >>fra<<."""
    known = {known: tag for tag in tags if (known := find_language(tag.strip("_<>")))}
    if code not in known:
        raise _lacks(code, side, known)
    return known[code]


def _t5(config: Any, tokenizer: Any, source: str, target: str) -> Direction:
    tasks = getattr(config, "task_specific_params", None) or {}
    prefixes = {
        (find_language(pair[1]), find_language(pair[2])): task["prefix"]
        for name, task in tasks.items()
        if (pair := re.fullmatch(r"translation_(\w+)_to_(\w+)", name)) and "prefix" in task
    } or {("eng_Latn", code): f"translate English to {language_table()[code].name}: " for code in _T5_LANGUAGES}
    if (source, target) in prefixes:
        return Direction(text_prefix=prefixes[source, target])
    if targets := [into for start, into in prefixes if start == source and into]:
        raise _lacks(target, "into", targets)
    raise _lacks(source, "from", [start for start, _ in prefixes if start])


def _m2m100_or_nllb(config: Any, tokenizer: Any, source: str, target: str) -> Direction:
    if codes := getattr(tokenizer, "lang_code_to_id", None):
        first = codes[_tag(codes, target, "into")]
    else:
        codes = [token for token in tokenizer.get_added_vocab() if re.fullmatch(r"[a-z]{3}_[A-Z][a-z]{3}", token)]
        first = tokenizer.convert_tokens_to_ids(_tag(codes, target, "into"))
    return Direction(source_tag=_tag(codes, source, "from"), forced_first_token=first)


def _mbart(config: Any, tokenizer: Any, source: str, target: str) -> Direction:
    codes = getattr(tokenizer, "lang_code_to_id", {})
    source_tag, tag = _tag(codes, source, "from"), codes[_tag(codes, target, "into")]
    if "50" in type(tokenizer).__name__:
        return Direction(source_tag=source_tag, forced_first_token=tag)
    return Direction(source_tag=source_tag, start_token=tag)


def _marian(config: Any, tokenizer: Any, source: str, target: str) -> Direction:
    """Its tokenizer names one language a side, several joined by +, or a group such as ROMANCE."""
    for code, side, stated in (
        (source, "from", tokenizer.source_lang),
        (target, "into", tokenizer.target_lang),
    ):
        known = [find_language(name) for name in (stated or "").split("+")]
        if all(known) and code[:3] not in [each[:3] for each in known if each]:
            raise _lacks(code, side, filter(None, known))
    if tags := tokenizer.supported_language_codes:
        return Direction(text_prefix=f"{_tag(sorted(tags, key=len, reverse=True), target, 'into')} ")
    return Direction()
