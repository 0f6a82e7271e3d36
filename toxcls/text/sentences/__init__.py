"""Splits a text into sentences. In doubt it does not cut, as half a sentence translates worse than two whole ones."""

import re
from itertools import pairwise

from toxcls.text.sentences.marks import marked_ends
from toxcls.text.sentences.thai import unmarked_ends

__all__ = ["split_sentences"]


def split_sentences(text: str, language: str) -> list[str]:
    """The parts add up to the text, and each has the spaces after it. `language` is a short code, such as `fr`."""
    ends = [0, *marked_ends(text, re.split("[-_]", language)[0].lower()), len(text)]
    cuts = [cut for start, end in pairwise(ends) for cut in (*unmarked_ends(text, start, end), end)]
    return [text[start:end] for start, end in pairwise([0, *cuts]) if start < end]
