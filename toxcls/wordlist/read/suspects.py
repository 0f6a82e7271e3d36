"""Finds the entries that look like the syntax of a form that was not recognised, and so would hardly ever match."""

import re
from collections.abc import Iterator, Sequence

from toxcls.wordlist.read.headings import key_of

# Asterisks are left alone: they are masks and wildcards.
_SYNTAX = {
    "has a comma or a semicolon": r"[,;，；、،]",
    "has a quote at its edge": r"^[\"“„«`]|[\"”»`]$",
    "looks like a regular expression": r"\\[a-zA-Z]|\w\|\w{2}|\(\?|\[\w-\w\]|\w\[\w+\]|^\^\w|\.[+?]|^/.+/\w*$",
    "has brackets": r"^[\[{]|[\]}]$|\s[\[({]|^[<(].*[>)]$",
    "looks like a key and its value": r"\w:\s|\w:$|\s=|=\s|\w=\w|\s[-–|]\s|\t",
    "has the mark of an item or a comment": r"^-\w|^\d+[.)][^\W\d]{2}|^#\S*\s|\s#|\w#\w\w|^//",
    "has a slash or a full stop": r"^\w{3,}/\w{3}|^[^.]*\w{3}\.$",
}
_WORDS_OF_A_PHRASE = 4
_KINDS = {kind: re.compile(pattern) for kind, pattern in _SYNTAX.items()}
_ANY_SYMBOL = re.compile(r"[!-&(-/:-@\[-`{-~，；、،“”„«»–\t]")


def doubts_about(texts: Sequence[str]) -> Iterator[str]:
    if texts and key_of(texts[0]) in ("entry", "word", "term"):
        yield f"{texts[0]!r} looks like a heading, but is read as an entry; delete it, or name the file .csv"
    if texts and all(text.count(" ") >= _WORDS_OF_A_PHRASE for text in texts):
        yield f"{texts[0][:60]!r} is read as one phrase; put each entry on a line of its own"
    for text in filter(_ANY_SYMBOL.search, texts):
        if kind := next((kind for kind, pattern in _KINDS.items() if pattern.search(text)), None):
            yield f"the entry {text[:60]!r} {kind}, and matches only as it is written"
