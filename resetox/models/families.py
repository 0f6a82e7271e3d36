"""How each family of translation models is told the languages."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from toxcls import InputError
from toxcls.pretrained import Pretrained
from toxcls.text.languages import describe_language, find_language, language_table

_T5_LANGUAGES = "fra_Latn", "deu_Latn", "ron_Latn"  # from English; all that its vocabulary can spell
_T5_VOCABULARY = {"▁translate": 13959, "▁English": 1566}
_WITH_TWO_TAGS = "m2m_100", "nllb-moe", "mbart"  # a token for the source's language, and one for the target's
_TAG = r"[a-z]{2,3}(?:_\w+)?"  # MADLAD also has tags for scripts, regions and tasks: <2Thai>, <2CA>, <2translate>


class LanguageTags(NamedTuple):
    text_prefix: str = ""
    source_tag: str | None = None  # for the tokenizer's src_lang
    start_token: int | None = None  # in place of the model's own
    forced_first_token: int | None = None


def tags_for(config: Any, tokenizer: Any, source: str, target: str) -> LanguageTags:
    if config.model_type == "t5":
        return _t5(config, tokenizer, source, target)
    if config.model_type == "marian":
        return _marian(tokenizer, source, target)
    tokens = _language_tokens(config, tokenizer)
    first, source_tag = tokens[_tag(tokens, target, "into")], _tag(tokens, source, "from")
    if config.model_type == "mbart" and "50" not in type(tokenizer).__name__:
        return LanguageTags(source_tag=source_tag, start_token=first)
    return LanguageTags(source_tag=source_tag, forced_first_token=first)


def targets_known(config: Any, tokenizer: Any) -> dict[str, list[str] | None]:
    """What `tags_for` accepts: the targets of each source. None stands for one target that is not named."""
    sources, kind = list(language_table()), config.model_type
    if kind == "t5" and not (targets := _languages(_tags_in(tokenizer.get_vocab(), "<2", ">"))):
        pairs = _prefixes(config, tokenizer.get_vocab())
        return {source: [into for start, into in pairs if start == source and into] for source, _ in pairs if source}
    if kind == "marian":
        sources = _stated(tokenizer.source_lang) or sources
        targets = _languages(_tags_in(tokenizer.get_vocab(), ">>", "<<")) or _stated(tokenizer.target_lang)
    elif kind != "t5":
        sources = targets = _languages(_language_tokens(config, tokenizer))
    return dict.fromkeys(sources, targets or None)


def _language_tokens(config: Any, tokenizer: Any) -> dict[str, int]:
    """NLLB's tokenizer has them only among its added tokens."""
    if config.model_type not in _WITH_TWO_TAGS:
        raise InputError(f"{config.model_type} models are not supported; use T5, MADLAD, NLLB, M2M100, mBART or Marian")
    added = {tag: at for tag, at in tokenizer.get_added_vocab().items() if re.fullmatch(r"[a-z]{3}_[A-Z][a-z]{3}", tag)}
    return getattr(tokenizer, "lang_code_to_id", None) or added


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


def _t5(config: Any, tokenizer: Any, source: str, target: str) -> LanguageTags:
    vocabulary = tokenizer.get_vocab()
    if tags := _tags_in(vocabulary, "<2", ">"):  # MADLAD, whose configuration is that of any T5
        return LanguageTags(text_prefix=f"<2{_tag(tags, target, 'into')}> ")
    prefixes = _prefixes(config, vocabulary)
    if (source, target) in prefixes:
        return LanguageTags(text_prefix=prefixes[source, target])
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


def _marian(tokenizer: Any, source: str, target: str) -> LanguageTags:
    _check_stated(tokenizer.source_lang, source, "from")
    # Its `supported_language_codes` is empty if each side has a vocabulary of its own.
    if tags := _tags_in(tokenizer.get_vocab(), ">>", "<<"):
        return LanguageTags(text_prefix=f">>{_tag(tags, target, 'into')}<< ")
    _check_stated(tokenizer.target_lang, target, "into")
    return LanguageTags()


def _stated(names: str | None) -> list[str]:
    """Marian's tokenizer names one language a side, several joined by +, or a group such as ROMANCE, which is none."""
    known = [find_language(name) for name in (names or "").split("+")]
    return list(filter(None, known)) if all(known) else []


def _check_stated(names: str | None, code: str, side: str) -> None:
    if (known := _stated(names)) and code[:3] not in [each[:3] for each in known]:
        raise _lacks(code, side, known)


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
            raise _lacks(lacking[0], side, ())
    return known
