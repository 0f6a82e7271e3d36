"""A chat model's template, which turns a conversation into the text after which the model replies."""

from collections.abc import Mapping, Sequence
from typing import Any

from toxcls import InputError
from toxcls.errors import first_line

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
