"""Splits a text into sentences. In doubt it does not cut, as half a sentence translates worse than two whole ones."""

import re
from itertools import accumulate, pairwise

from toxcls.text.languages import short_code
from toxcls.text.sentences.marks import marked_ends
from toxcls.text.sentences.thai import unmarked_ends
from toxcls.text.words import Span

__all__ = ["sentence_spans", "split_sentences"]


def split_sentences(text: str, language: str) -> list[str]:
    """The parts add up to the text, and each has the spaces after it. `language` is a short code, such as `fr`."""
    ends = [0, *marked_ends(text, re.split("[-_]", language)[0].lower()), len(text)]
    cuts = [cut for start, end in pairwise(ends) for cut in (*unmarked_ends(text, start, end), end)]
    return [text[start:end] for start, end in pairwise([0, *cuts]) if start < end]


def sentence_spans(text: str, language: str) -> list[Span]:
    """Without the spaces after each. `language` is a FLORES code."""
    parts = split_sentences(text, short_code(language))
    starts = accumulate(map(len, parts), initial=0)
    return [(start, start + len(part.rstrip())) for start, part in zip(starts, parts, strict=False) if part.strip()]
