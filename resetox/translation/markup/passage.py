"""A stretch of a translation, whose matches stay in their places as it is cut, joined and edited."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from toxcls import Finding
from toxcls.documents.pieces import Edit, spliced


class Passage(NamedTuple):
    text: str
    matches: Sequence[Finding] = ()

    def cut(self, start: int, end: int) -> "Passage":
        own = (each for each in self.matches if start <= each.start < end)
        moved = [replace(each, start=each.start - start, end=min(each.end, end) - start) for each in own]
        return Passage(self.text[start:end], moved)

    def edited(self, edits: Sequence[Edit]) -> "Passage":
        def moved(match: Finding) -> Finding:
            start = match.start + sum(len(new) - (right - left) for left, right, new in edits if right <= match.start)
            end = match.end + sum(len(new) - (right - left) for left, right, new in edits if left < match.end)
            return replace(match, start=start, end=end)

        return Passage(spliced(self.text, edits), list(map(moved, self.matches)))


def joined(passages: Iterable[Passage]) -> Passage:
    texts, matches, at = [], [], 0
    for text, own in passages:
        texts.append(text)
        matches += [replace(each, start=each.start + at, end=each.end + at) for each in own]
        at += len(text)
    return Passage("".join(texts), matches)
