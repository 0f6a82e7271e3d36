"""How each family of translation models is told the languages."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from toxcls import InputError
from toxcls.text.languages import describe_language, find_language, language_table

_T5_LANGUAGES = "fra_Latn", "deu_Latn", "ron_Latn"  # from English; all that its vocabulary can spell
_T5_VOCABULARY = {"▁translate": 13959, "▁English": 1566}
_TAG = r"[a-z]{2,3}(?:_\w+)?"  # MADLAD also has tags for scripts, regions and tasks: <2Thai>, <2CA>, <2translate>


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
        raise _unsupported(config)
    return family[config.model_type](config, tokenizer, source, target)


def targets_known(config: Any, tokenizer: Any) -> dict[str, list[str] | None]:
    """What `direction_for` accepts: the targets of each source. None stands for one target that is not named."""
    sources, kind = list(language_table()), config.model_type
    if kind == "t5" and not (targets := _languages(_tags_in(tokenizer.get_vocab(), "<2", ">"))):
        pairs = _prefixes(config, tokenizer.get_vocab())
        return {source: [into for start, into in pairs if start == source and into] for source, _ in pairs if source}
    if kind == "marian":
        sources = _stated(tokenizer.source_lang) or sources
        targets = _languages(_tags_in(tokenizer.get_vocab(), ">>", "<<")) or _stated(tokenizer.target_lang)
    elif kind in ("m2m_100", "nllb-moe", "mbart"):
        sources = targets = _languages(getattr(tokenizer, "lang_code_to_id", None) or _nllb_tags(tokenizer))
    elif kind != "t5":
        raise _unsupported(config)
    return dict.fromkeys(sources, targets or None)


def _unsupported(config: Any) -> InputError:
    return InputError(f"{config.model_type} models are not supported; use T5, MADLAD, NLLB, M2M100, mBART or Marian")


def _languages(tags: Iterable[str]) -> list[str]:
    return sorted(set(filter(None, map(find_language, tags))))


def _lacks(code: str, side: str, known: Iterable[str]) -> InputError:
    codes = sorted(set(known))
    choice = f"; it knows {', '.join(codes)}" if 0 < len(codes) <= 8 else ""
    return InputError(f"the model cannot translate {side} {describe_language(code)}{choice}")


def _tag(tags: Iterable[str], code: str, side: str) -> str:
    """The model's own spelling of a language: fra_Latn, fr, fr_XX or fra."""
    known = {tag: language for tag in tags if (language := find_language(tag))}
    if code not in known.values():
        raise _lacks(code, side, known.values())
    names = [code[:3], *language_table()[code].aliases]

    def looseness(tag: str) -> tuple[bool, bool, int, str]:
        """srp_Cyrl comes before srp, which mixes two scripts; pt before pt_BR; and nob before nor."""
        name, *rest = tag.split("_")
        return rest != [code[4:]], bool(rest), names.index(name) if name in names else len(names), tag

    return min((tag for tag in known if known[tag] == code), key=looseness)


def _tags_in(vocabulary: Iterable[str], opening: str, closing: str) -> list[str]:
    pattern = re.compile(f"{opening}({_TAG}){closing}")
    return [found[1] for token in vocabulary if (found := pattern.fullmatch(token))]


def _t5(config: Any, tokenizer: Any, source: str, target: str) -> Direction:
    vocabulary = tokenizer.get_vocab()
    if tags := _tags_in(vocabulary, "<2", ">"):  # MADLAD, whose configuration is that of any T5
        return Direction(text_prefix=f"<2{_tag(tags, target, 'into')}> ")
    prefixes = _prefixes(config, vocabulary)
    if (source, target) in prefixes:
        return Direction(text_prefix=prefixes[source, target])
    if targets := [into for start, into in prefixes if start == source and into]:
        raise _lacks(target, "into", targets)
    raise _lacks(source, "from", [start for start, _ in prefixes if start])


def _prefixes(config: Any, vocabulary: dict[str, int]) -> dict[tuple[str | None, str | None], str]:
    stated = {
        (find_language(pair[1]), find_language(pair[2])): task["prefix"]
        for name, task in (getattr(config, "task_specific_params", None) or {}).items()
        if (pair := re.fullmatch(r"translation_(\w+)_to_(\w+)", name)) and "prefix" in task
    }
    if stated:
        return stated
    if not _T5_VOCABULARY.items() <= vocabulary.items():
        example = '"task_specific_params": {"translation_en_to_fr": {"prefix": "translate English to French: "}}'
        raise InputError(f"this T5 model does not say what it translates; add that to its config.json, as {example}")
    return {("eng_Latn", code): f"translate English to {language_table()[code].name}: " for code in _T5_LANGUAGES}


def _nllb_tags(tokenizer: Any) -> list[str]:
    return [token for token in tokenizer.get_added_vocab() if re.fullmatch(r"[a-z]{3}_[A-Z][a-z]{3}", token)]


def _m2m100_or_nllb(config: Any, tokenizer: Any, source: str, target: str) -> Direction:
    if codes := getattr(tokenizer, "lang_code_to_id", None):
        first = codes[_tag(codes, target, "into")]
    else:
        codes = _nllb_tags(tokenizer)
        first = tokenizer.convert_tokens_to_ids(_tag(codes, target, "into"))
    return Direction(source_tag=_tag(codes, source, "from"), forced_first_token=first)


def _mbart(config: Any, tokenizer: Any, source: str, target: str) -> Direction:
    codes = getattr(tokenizer, "lang_code_to_id", {})
    source_tag, tag = _tag(codes, source, "from"), codes[_tag(codes, target, "into")]
    if "50" in type(tokenizer).__name__:
        return Direction(source_tag=source_tag, forced_first_token=tag)
    return Direction(source_tag=source_tag, start_token=tag)


def _marian(config: Any, tokenizer: Any, source: str, target: str) -> Direction:
    _check_stated(tokenizer.source_lang, source, "from")
    # Its `supported_language_codes` is empty if each side has a vocabulary of its own.
    if tags := _tags_in(tokenizer.get_vocab(), ">>", "<<"):
        return Direction(text_prefix=f">>{_tag(tags, target, 'into')}<< ")
    _check_stated(tokenizer.target_lang, target, "into")
    return Direction()


def _stated(names: str | None) -> list[str]:
    """Marian's tokenizer names one language a side, several joined by +, or a group such as ROMANCE, which is none."""
    known = [find_language(name) for name in (names or "").split("+")]
    return list(filter(None, known)) if all(known) else []


def _check_stated(names: str | None, code: str, side: str) -> None:
    if (known := _stated(names)) and code[:3] not in [each[:3] for each in known]:
        raise _lacks(code, side, known)
