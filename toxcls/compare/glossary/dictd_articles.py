"""Takes apart the articles of FreeDict and WordNet, which are laid out for people to read."""

import re
from itertools import islice, product

_MOST_VARIANTS = 8
_AFTER_HEADWORD = re.compile(r" /[^\s/]| <|\n")
_SENSE_NUMBER = re.compile(r"^\d+\.(?:\s|$)|\s\d+\.$")
_PRONUNCIATION = re.compile(r"(?<!\S)/[^\s/][^/]*/")
_GRAMMAR = re.compile(r"<[^<>]*>")
_REMARK = re.compile(r"\[[^][]*\]|\([^()]*\)|\{[^{}]*\}")
_PLACEHOLDER = re.compile(r"/?\b(?:s(?:b|th)\.(?:['’]s)?|(?:jd[mns]?|etw)\.)|\.\.\.|…")
_NEEDS_CLEANING = re.compile(r"[][(){}./…]")
_SYNONYMS = re.compile(r"^ +Synonyms?:(.*)|\[syn:([^]]*)\]", re.MULTILINE)
_REFERENCE = re.compile(r"\{([^{}]*)\}")


def headwords(article: str) -> list[str]:
    return _variants(_headword(article))


def translations(article: str) -> list[str]:
    """They stand on the line below the headword and on numbered lines. Notes and examples are indented."""
    is_sentence = _headword(article).endswith(("!", "?", ".")) and not _PLACEHOLDER.search(_headword(article))
    found = []
    for at, line in enumerate(article.splitlines()[1:]):
        if _SENSE_NUMBER.match(line) or (at == 0 and not line.startswith(("  ", " see:"))):
            line = _PRONUNCIATION.sub("", _without_remarks(_SENSE_NUMBER.sub("", line)))
            # What follows a word's grammar is another word, or its abbreviation.
            for part in re.split(";" if is_sentence else "[,;] |,$|;", _GRAMMAR.sub(";", line)):
                found += [] if "=" in part else _variants(part)
    return found


def synonyms(article: str) -> list[str]:
    listed = (name for groups in _SYNONYMS.findall(article) for name in _REFERENCE.findall("".join(groups)))
    return [variant for name in listed for variant in _variants(" ".join(name.split()))]


def _headword(article: str) -> str:
    return _AFTER_HEADWORD.split(article, maxsplit=1)[0]


def _without_remarks(text: str) -> str:
    return _REMARK.sub("", _REMARK.sub("", text))  # one may hold another


def _variants(phrase: str) -> list[str]:
    """`scold/curse sb. (loudly)` gives scold and curse."""
    if not _NEEDS_CLEANING.search(phrase):
        return [" ".join(phrase.split())] if phrase.strip() else []
    words = _PLACEHOLDER.sub(" ", _without_remarks(phrase)).replace(" / ", "/").split()
    choices = [choice for word in words if (choice := list(filter(None, word.strip("[]").split("/"))))]
    return [" ".join(chosen) for chosen in islice(product(*choices), _MOST_VARIANTS) if chosen]
