"""Finds the entries that look like the syntax of a form that was not recognised, and so would never match."""

import re

from toxcls.lazy import lazy_pattern

# Asterisks are left alone: they are masks and wildcards.
_PATTERN = re.compile(r"\\[a-zA-Z]\w|\w\\b|\w{2}\|\w{2}|\(\?|\[\w-\w\]|\w\[\w+\]|^\^\w|\.[+?]|^/.+/\w*$")
_SYNTAX = {
    "has a comma or a semicolon": r"^\S*[,;，；、،]|[,;，；、،]\s*\S*$",
    "has a quote at its edge": r"^[\"“„«`]|[\"”»`]$",
    "has brackets": r"^[\[{]|[\]}]$|\s[\[({]|^[<(].*[>)]$",
    "looks like a key and its value": r"\w:\s|\w:$|\s=|=\s|\w=\w|\s[-–|]\s|\t",
    "has the mark of an item or a comment": r"^-\w|^\d+[.)][^\W\d]{2}|^#\S*\s|\s#|\w#\w\w|^//",
    "has a slash or a full stop": r"^\w{3,}/\w{3}|^[^.]*\w{3}\.$",
}
_KINDS = {kind: lazy_pattern(pattern) for kind, pattern in _SYNTAX.items()}
_ANY_SYMBOL = re.compile(r"[!-&(-/:-@\[-`{-~，；、،“”„«»–\t]")
_WILDCARD = re.compile(r"^\*[^\W_]|[^\W_]\*$")


def is_pattern(text: str) -> bool:
    return bool(_ANY_SYMBOL.search(text) and _PATTERN.search(text))


def is_wildcard(text: str) -> bool:
    return "*" in text and _WILDCARD.search(text) is not None


def syntax_in(text: str) -> str | None:
    """For a line that was typed with no quotes."""
    if not _ANY_SYMBOL.search(text):
        return None
    return next((kind for kind, pattern in _KINDS.items() if pattern.search(text)), None)
