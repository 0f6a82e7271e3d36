"""A sentence that runs over lines: joined for the translator, and shared out again among as many lines."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from toxcls.text.words import segmented

TOKEN = re.compile(r"(</?g\d+>|<x\d+/>)")
_UNBROKEN = re.compile(r"<[^<>]*>|\{[^{}]*\}|(?<=[«(\[¿¡]) +|(?<! ) ++(?=[?!:;»%)\]€])")
_WRAP = re.compile(r"(?<=[\w,;]) ?\r?\n[ \t]*+(?=\w)")
_HAS_SYNTAX_OVER_LINES = re.compile(r"\{[^{},\n]*+[,\n]|<[^<>\n]*+\n[^<>]*+>")  # an ICU message, or a long tag
_PAUSES = ",;:.!?…،؛؟।，、。！？"
_NEIGHBOURS = 8
# In characters, so that they weigh against a cut's distance from its due place.
_WORTH_OF_A_PAUSE, _COST_OF_CUTTING_A_PAIR = 10, 40


def divided(text: str, weights: Sequence[int], *, keeps_pairs: bool = False) -> list[str]:
    """A share for each weight, cut between words. If there are too few words, the last shares are empty."""
    if len(weights) == 1:
        return [text]
    gaps = list(_gaps(text, keeps_pairs))
    widths = list(accumulate((char != "\0" for char in TOKEN.sub(_blanked, text)), initial=0))
    places = [widths[start] for start, _, _ in gaps]
    *ends, total = accumulate(weights)
    due = [widths[-1] * end / max(total, 1) for end in ends[: len(gaps)]]
    shares, first, done = [], 0, 0
    for left, place in zip(range(len(due) - 1, -1, -1), due, strict=True):
        near = min(max(bisect_left(places, place), first), len(gaps) - left - 1)
        choices = range(max(near - _NEIGHBOURS, first), min(near + _NEIGHBOURS, len(gaps) - left))
        chosen = min((abs(places[at] - place) + gaps[at][2], at) for at in choices)[1]
        shares.append(text[done : gaps[chosen][0]])
        first, done = chosen + 1, gaps[chosen][1]
    return [*shares, text[done:], *[""] * (len(weights) - len(shares) - 1)]


def _blanked(found: re.Match[str]) -> str:
    return "\0" * len(found[0])


def _gaps(text: str, keeps_pairs: bool) -> Iterator[tuple[int, int, int]]:
    """Where each starts and ends, and what it costs to cut there."""
    shape = _UNBROKEN.sub(_blanked, text)
    spans = [space.span() for space in re.finditer("(?<=[^ ]) ++(?=[^ ])", shape)]
    for before, word in pairwise(segmented(shape)) if not shape.isascii() else ():
        if shape[before.end : word.start] in ("", "，", "、", "。", "！", "？"):
            spans.append((word.start, word.start))
    opened, closed = ([found.start() for found in re.finditer(rf"<{slash}g\d+>", text)] for slash in ("", "/"))
    for start, end in sorted(spans):
        is_in_pair = keeps_pairs and bisect_left(opened, start) > bisect_left(closed, start)
        yield start, end, _COST_OF_CUTTING_A_PAIR * is_in_pair - _WORTH_OF_A_PAUSE * (text[start - 1] in _PAUSES)


def unwrapped(text: str) -> str:
    """With a space for each line break that lies inside a sentence."""
    return "\n".join(" ".join(lines) for lines, _ in _paragraphs(text)) if "\n" in text else text


def rewrapped(translation: str, original: str) -> str:
    """Gives back the line breaks that `unwrapped` took from the original."""
    paragraphs, given = _paragraphs(original), translation.split("\n")
    if len(paragraphs) != len(given):
        return translation
    return "\n".join(
        wrap.join(filter(None, divided(text, list(map(len, lines)))))
        for text, (lines, wrap) in zip(given, paragraphs, strict=True)
    )


def _paragraphs(text: str) -> list[tuple[list[str], str]]:
    """The lines of each, and what stands between them."""
    paragraphs: list[tuple[list[str], str]] = [([], "")]
    done, is_prose = 0, not _HAS_SYNTAX_OVER_LINES.search(text)
    for end in re.finditer(f"({_WRAP.pattern})|\n", text):
        lines, line = paragraphs[-1][0], text[done : end.start()]
        if end[1] and is_prose and " " in line.strip() and text[end.end()].islower():
            paragraphs[-1], done = (lines, end[0]), end.end()
            lines.append(line)
        else:
            cut = text.index("\n", end.start())
            lines.append(text[done:cut])
            paragraphs.append(([], ""))
            done = cut + 1
    paragraphs[-1][0].append(text[done:])
    return paragraphs
