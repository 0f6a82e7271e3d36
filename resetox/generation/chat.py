"""Checks the messages of a conversation, and puts them in the form that a chat template reads."""

from collections.abc import Iterable, Mapping
from typing import Any

from resetox.models.prompt import Message
from toxcls import InputError

_EXAMPLE = '{"role": "user", "content": "Hello"}'


def conversation(messages: str | Iterable[Message], system: str | None) -> list[Message]:
    """A string is the user's one message. `system` opens a conversation that has no system message of its own."""
    if isinstance(messages, str):
        messages = [{"role": "user", "content": messages}]
    if isinstance(messages, Mapping) or not isinstance(messages, Iterable) or not (given := list(messages)):
        raise InputError(f"messages must be a list of at least one, such as [{_EXAMPLE}]")
    checked = [_checked(message, number) for number, message in enumerate(given, 1)]
    is_opened = system is None or checked[0]["role"] == "system"
    return checked if is_opened else [{"role": "system", "content": system}, *checked]


def _checked(message: Any, number: int) -> Message:
    if not isinstance(message, Mapping) or not isinstance(message.get("role"), str):
        raise InputError(f"message {number} must have a role and content, as in {_EXAMPLE}")
    content = message.get("content")
    if isinstance(content, list) and all(isinstance(part, Mapping) and "text" in part for part in content):
        content = "".join(str(part["text"]) for part in content)
    elif content is None and message.get("tool_calls"):
        content = ""
    if not isinstance(content, str):
        raise InputError(f"the content of message {number} must be text")
    return {**message, "content": content}
