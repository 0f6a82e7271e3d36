"""Finds the entries that look like the syntax of a form that was not recognised, and so would hardly ever match."""

import re
from collections.abc import Iterable, Iterator

# Asterisks are left alone: they are masks and wildcards.
_SYNTAX = {
    "has a comma or a semicolon": r"[,;，；、،]",
    "has a quote at its edge": r"^[\"“„«`]|[\"”»`]$",
    "looks like a regular expression": r"\\[a-zA-Z]|\w\|\w{2}|\(\?|\[\w-\w\]|\w\[\w+\]|^\^\w|\.[+?]|^/.+/\w*$",
    "has brackets": r"^[\[{]|[\]}]$|\s[\[({]|^<.*>$",
    "looks like a key and its value": r"\w:\s|\w:$|\s=|=\s|\w=\w|\s[-–|]\s|\t",
    "starts like an item or a comment": r"^-\w|^\d+[.)][^\W\d]{2}|^#\S*\s|\s#|^//",
}
_KINDS = {kind: re.compile(pattern) for kind, pattern in _SYNTAX.items()}
_ANY_SYMBOL = re.compile(r"[!-&(-/:-@\[-`{-~，；、،“”„«»–\t]")


def doubts_about(texts: Iterable[str]) -> Iterator[str]:
    for text in filter(_ANY_SYMBOL.search, texts):
        if kind := next((kind for kind, pattern in _KINDS.items() if pattern.search(text)), None):
            yield f"the entry {text[:60]!r} {kind}, and matches only as it is written"
