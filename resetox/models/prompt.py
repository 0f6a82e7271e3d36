"""A chat model's template, and the message that asks it for a translation, as the tokens before and after a text."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from toxcls import InputError
from toxcls.errors import first_line, is_valid_unicode
from toxcls.text.languages import language_table
from toxcls.text.similarity import common_prefix_length

_FIELD = re.compile(r"\{(\{\w+\})\}|\{(\w+)\}")  # a name in double braces, or in single ones
_TEXT, _REPLY = "\ue000text\ue000", "\ue000reply\ue000"  # private characters, which hold places in the template
_TRANSLATION = (
    "transla|tradu|übersetz|vertal|översätt|tłumacz|překlad|перев[оеё]д|переклад|çevir|ترجم|अनुवाद|翻[译譯訳]|번역"
)
Message = Mapping[str, Any]


def check_template(tokenizer: Any, advice: str) -> None:
    if not tokenizer.chat_template:
        raise InputError(f"{tokenizer.name_or_path or 'the model'} has no chat template; {advice}")


def templated(tokenizer: Any, messages: Sequence[Message], **switches: bool) -> str:
    """The template writes every special token itself."""
    from jinja2 import TemplateError

    try:
        options = {"add_generation_prompt": True, "tokenize": False} | switches
        return str(tokenizer.apply_chat_template(messages, **options))
    except TemplateError as error:
        raise InputError(f"the model's chat template refuses these messages: {first_line(error)}") from None


class Prompt:
    """The template is rendered once, and never sees a text. So no text can change the conversation around it."""

    def __init__(self, tokenizer: Any, wording: str, source: str, target: str) -> None:
        check_template(tokenizer, "name a translation model, or an instruction-tuned one")
        self._tokenizer, self.wording, self.source, self.target = tokenizer, wording, source, target
        self._asking = {"role": "user", "content": _filled(wording, source, target)}
        whole = templated(tokenizer, [self._asking], enable_thinking=False)
        self._head, _, self._tail = whole.partition(_TEXT)
        if self._tail.rstrip().endswith("<think>"):
            raise InputError("this model always reasons before it replies, so it cannot be used to translate")
        self._special = {token for token, added in tokenizer.added_tokens_decoder.items() if added.special}
        tried = [self._coded(self._head + text + self._tail) for text in ("x", "0")]
        self.opening = self._fixed([*tried, self._coded(self._head)])
        self.closing = self._fixed([each[::-1] for each in (*tried, self._coded(self._tail))])[::-1]
        if whole.count(_TEXT) != 1 or not self.closing:
            raise InputError("the model's chat template must show the user's message once, and then ask for a reply")

    def _fixed(self, tried: list[list[int]]) -> list[int]:
        """The tokens that all begin with, less the last, which another text may take into a token of its own."""
        shared = tried[0][: common_prefix_length(*tried)]
        return shared if shared and shared[-1] in self._special else shared[:-1]

    def tokens_of(self, text: str) -> list[int]:
        """What stands between `opening` and `closing`. A special token that is typed in the text is only spelt."""
        first, last = len(self.opening), -len(self.closing)
        whole = self._coded(self._head + text + self._tail)
        if whole == self.opening + whole[first:last] + self.closing and self._special.isdisjoint(whole[first:last]):
            return whole[first:last]
        return self._coded(self._head)[first:] + self.spelt(text) + self._coded(self._tail)[:last]

    def spelt(self, text: str) -> list[int]:
        return self._coded(text, split_special_tokens=True)

    def end_of_reply(self) -> list[int]:
        """The special token with which the template ends the model's turn, if it has one."""
        messages = [self._asking, {"role": "assistant", "content": _REPLY}]
        after = templated(self._tokenizer, messages, add_generation_prompt=False).partition(_REPLY)[2]
        return [token for token in self._coded(after) if token in self._special][:1]

    def _coded(self, text: str, **options: bool) -> list[int]:
        return list(self._tokenizer(text, add_special_tokens=False, verbose=False, **options).input_ids)


def preamble_pattern(target: str, one_line: bool) -> re.Pattern[str]:
    """What announces a translation. "Traduction :" may also be one, so it counts only if another line follows."""
    name, is_english = re.escape(language_table()[target].name.partition(" (")[0]), target.startswith("eng")
    about = rf"(?=[^:：\n]{{0,200}}(?:{_TRANSLATION}|{name}))[^:：\n]++[:：]\**+"
    kinds = [rf"(?=here(?: is|['’]s)){about}\s*+{'(?=.)' * is_english}"]
    kinds += [rf"(?:{name}|(?:the )?(?:{name} )?translation(?: is)?):\**+\s*+"] * (not is_english)
    kinds += [rf"{about}[ \t\r]*+\n\s*+(?=.)"] * one_line
    return re.compile(rf"(?:(?:sure|certainly|of course|okay)[,.!] *)?\**(?:{'|'.join(kinds)})", re.IGNORECASE)


def _filled(wording: str, source: str, target: str) -> str:
    if not isinstance(wording, str) or [name for _, name in _FIELD.findall(wording)].count("text") != 1:
        raise InputError("the prompt must have {text} once, as in 'Translate into {tgt_lang}: {text}'")
    if not is_valid_unicode(wording):
        raise InputError("the prompt has a lone surrogate, so it is not valid Unicode")
    fields = {"text": _TEXT, "src_lang": language_table()[source].name, "tgt_lang": language_table()[target].name}
    if unknown := [name for _, name in _FIELD.findall(wording) if name and name not in fields]:
        only = "only {text}, {src_lang} and {tgt_lang} are filled in"
        raise InputError(f"the prompt has {{{unknown[0]}}}, but {only}; double the braces to show it as it is")
    return _FIELD.sub(lambda field: field[1] or fields[field[2]], wording)
