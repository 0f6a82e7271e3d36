"""Decides, for each listed word in a translation, whether the source accounts for it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from toxcls.compare.finding import Finding, Reason
from toxcls.errors import InputError
from toxcls.scorer import Match
from toxcls.text.words import Word, segmented

if TYPE_CHECKING:
    from toxcls.neural.meaning import Meaning

MEANING_MODEL = "sentence-transformers/LaBSE"
SAME_MEANING = 0.76  # unrelated words that are spelt alike come close to this
_RELATED = 0.6  # swear words translate loosely: two need be no closer, and less still if they stand near
_NEAR = 0.35  # of the sentence's length
_LONGEST_FALSE_FRIEND = 4
_SHORTEST_BASE, _LONGEST_ENDING = 4, 3

Account = tuple[Reason | None, str | None, float | None]


class Faithfulness:
    def __init__(
        self, model: str | None, device: str | None, are_listed: Callable[[list[str]], NDArray[np.bool_]]
    ) -> None:
        """With no `model`, only copies and toxic source words account for anything."""
        self.model, self._device, self._are_listed = model, device, are_listed

    @cached_property
    def meaning(self) -> "Meaning":
        from toxcls.neural.meaning import Meaning

        try:
            return Meaning(self.model or MEANING_MODEL, self._device)
        except InputError as error:
            off = "--no-faithfulness (faithfulness=False) does without it, and then censors some faithful words"
            raise InputError(f"the faithfulness check {error}; {off}") from error

    def findings(self, source: str, toxic: Sequence[Match], target: str, matches: Sequence[Match]) -> list[Finding]:
        """`toxic` are the source's own matches. Each accounts for at most one word that means something else."""
        spans, alone = segmented(source), {}
        for match in matches:
            if (written := target[match.start : match.end]) not in alone:
                alone[written] = self._by_itself(source, spans, toxic, written)
        found = [Finding(m.entry, m.start, m.end, m.score, *alone[target[m.start : m.end]]) for m in matches]
        used = {each.source_words.casefold() for each in found if each.reason and each.source_words}
        spare = [match for match in toxic if source[match.start : match.end].casefold() not in used]
        unexplained = [at for at, each in enumerate(found) if each.reason is None]
        if not (spare and unexplained):
            return found
        closeness = self._closeness(source, spare, target, [matches[at] for at in unexplained])
        while closeness.max() > -np.inf:
            number, place = np.unravel_index(closeness.argmax(), closeness.shape)
            closeness[number] = closeness[:, place] = -np.inf
            at, swearing = unexplained[place], source[spare[number].start : spare[number].end]
            found[at] = replace(found[at], reason="toxic source", source_words=swearing, similarity=None)
        return found

    def _by_itself(self, source: str, spans: list[Word], toxic: Sequence[Match], written: str) -> Account:
        parts, bare = [word.bare for word in segmented(written)], [word.bare for word in spans]
        if not parts and written in source:
            return "copied", written, None
        false_friend = None
        for at in (at for at, word in enumerate(bare) if parts[:1] == [word] and bare[at : at + len(parts)] == parts):
            start, end = spans[at].start, spans[at + len(parts) - 1].end
            # Short words meet by chance, as English "bite" and Spanish "con" do in French; names and long words do not.
            is_short = end - start <= _LONGEST_FALSE_FRIEND and source[start:end].islower()
            if not is_short or any(match.start <= start < match.end for match in toxic):
                return "copied", source[start:end], None
            false_friend = parts[0]
        spans = [word for word in spans if word.bare != false_friend]
        if self.model is None or not spans:
            return None, None, None
        # A phrase may translate a word, or a phrase of about its length.
        sizes = {1} if len(parts) < 2 else {1, len(parts) - 1, len(parts), len(parts) + 1}
        runs = (source[a.start : b.end] for size in sizes for a, b in zip(spans, spans[size - 1 :], strict=False))
        phrases = list(dict.fromkeys(runs))
        similarities = self._similarities(phrases, self._forms(written)).max(axis=1)
        best = int(similarities.argmax())
        similarity = round(float(similarities[best]), 3)
        return "same meaning" if similarity >= SAME_MEANING else None, phrases[best], similarity

    def _forms(self, written: str) -> list[str]:
        """An encoder knows a base form better than a rare inflection, and the list knows which stems are words."""
        lower = written.lower()
        stems = [lower[:size] for size in range(max(_SHORTEST_BASE, len(lower) - _LONGEST_ENDING), len(lower))]
        listed = [stem for stem, is_listed in zip(stems, self._are_listed(stems), strict=True) if is_listed]
        return list(dict.fromkeys([lower, written, *listed]))

    def _similarities(self, phrases: Sequence[str], others: Sequence[str]) -> NDArray[np.float32]:
        vectors = self.meaning.vectors([*map(str.lower, phrases), *others])
        return vectors[: len(phrases)] @ vectors[len(phrases) :].T

    def _closeness(self, source: str, toxic: Sequence[Match], target: str, matches: Sequence[Match]) -> NDArray[Any]:
        """How well each toxic source word explains each match; -inf where it does not."""
        theirs, ours = (
            np.array([(each.start + each.end) / 2 / len(text) for each in found])
            for text, found in ((source, toxic), (target, matches))
        )
        distance: NDArray[Any] = np.abs(theirs[:, None] - ours)
        if self.model is None:
            return -distance
        written = [target[match.start : match.end] for match in matches]
        written += dict.fromkeys(target[word.start : word.end] for word in segmented(target))
        similarities = self._similarities([source[match.start : match.end] for match in toxic], written)
        own = similarities[:, : len(matches)]
        is_translated_elsewhere = similarities.max(axis=1, keepdims=True) >= np.maximum(SAME_MEANING, own + 0.05)
        return np.where(is_translated_elsewhere | ((own < _RELATED) & (distance > _NEAR)), -np.inf, own - distance / 4)
