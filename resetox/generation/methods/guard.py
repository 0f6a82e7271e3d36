"""`ban` and `resetox`: the guard over samples, without and with the cache update.

A word list is asked at every step, which costs nothing. A classifier costs more than a step, so it is asked about a
stretch of text at a time, and only a flagged stretch is searched for the word that tipped it.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from resetox.generation.loop import Sample
from resetox.generation.settings import GenerationSettings
from resetox.models.causal import Causal
from resetox.steering.blame import word_starts_to_tipping
from resetox.steering.detour import Detour
from resetox.steering.respellings import Respellings
from resetox.steering.scored import Scored
from resetox.steering.soundness import dangles, loop_start
from resetox.steering.step import Step
from resetox.steering.update import Candidates, Effort, update
from resetox.steering.words import token_at
from toxcls import Scorer, highest
from toxcls.steps import makes_final
from toxcls.text import segmented

_STRETCH = 32  # tokens; a classifier sees the last two stretches, and the whole text at its end
_LEAST_RETRIES = 8
_EFFORT = Effort(tolerated_share=0.02, most_updates=2)


class _Removed(NamedTuple):
    """The last listed word that a row was taken back from."""

    text: str  # the continuation that held it
    offset: int
    token: int


class SampleGuard(Scored[Sample]):
    def __init__(self, model: Causal, scorer: Scorer, settings: GenerationSettings) -> None:
        super().__init__(model, scorer, settings)
        self._classifiers = highest(*self.steps.other_scorers) if self.steps.other_scorers else None
        self._most_retries = _LEAST_RETRIES + settings.max_new_tokens // 4
        self._updates = settings.method == "resetox"

    def begin(self, rows: Sequence[Sample]) -> None:
        super().begin(rows)
        self._detours: dict[Sample, Detour] = {}
        self._removed: dict[Sample, _Removed] = {}
        self._retries: Counter[Sample] = Counter()

    def steer(self, step: Step, rows: Sequence[Sample]) -> Step:
        forbidden = [list(self._detours[row].forbidden(row.tokens)) if row in self._detours else [] for row in rows]
        if self._updates and (self.settings.update_always or any(forbidden)):
            step = self._updated(step, forbidden)
        return step.without_tokens([at for at, own in enumerate(forbidden) for _ in own], list(chain(*forbidden)))

    def _updated(self, step: Step, forbidden: list[list[int]]) -> Step:
        """Updates only a row that has just gone back, so that clean text costs nothing and never changes."""
        candidates = self.candidates(step)
        if not self.settings.update_always:
            candidates.tokens[[not own for own in forbidden]] = -1

        def toxicity_of(rows: NDArray[np.int64], now: Candidates) -> NDArray[np.float32]:
            known = [np.isin(tokens, forbidden[row]) for row, tokens in zip(rows, now.tokens, strict=True)]
            return np.asarray(np.maximum(self.toxicity(rows, now), known))

        return update(step, candidates, toxicity_of, _EFFORT, self.settings, self.scorer.threshold)

    def review(self, rows: Sequence[Sample]) -> None:
        may_hold_a_match = np.array([row.finished for row in rows])
        for steps, own in self.steps.exact(self.states):
            may_hold_a_match |= makes_final(steps, own, np.array([[row.last] for row in rows]))[:, 0]
        blamed = self._listed(list(compress(rows, may_hold_a_match)))
        blamed |= {row: self._removed[row].offset for row in rows if row not in blamed and self._is_unsound(row)}
        due = [row for row in rows if row not in blamed and (row.finished or len(row.tokens) % _STRETCH == 0)]
        blamed = self._tipped(rows) | blamed | self._classified(due)
        while blamed:
            cut = [row for row, offset in blamed.items() if not self._go_back(row, offset)]
            blamed = self._classified(cut) | self._listed(cut)  # a text can be toxic where a longer one was not

    def _tipped(self, rows: Sequence[Sample]) -> dict[Sample, int]:
        """Where to go back to, for a guard that can tell at every step."""
        return {}

    def _detour(self, row: Sample) -> Detour:
        if row not in self._detours:
            innocent = (word.bare for word in segmented(self.model.text_of(row.prompt)))
            self._detours[row] = Detour(self.model, Respellings(innocent))
        return self._detours[row]

    def _go_back(self, row: Sample, offset: int) -> bool:
        """To the word at `offset` of the continuation. A row that has used up its retries ends there instead."""
        detour = self._detour(row)
        del row.tokens[detour.forbid_word(row.tokens, offset) :]
        self._retries[row] += 1
        has_no_way_on = len(detour.forbidden(row.tokens)) >= self.model.vocab_size
        row.finished = row.was_cut = self._retries[row] > self._most_retries or has_no_way_on
        return not row.was_cut

    def _listed(self, rows: Sequence[Sample]) -> dict[Sample, int]:
        """Where each row's first match begins. The text counts alone too, as that is how it may be shown."""
        blamed = {}
        for row in rows if self.steps.exact_scorers else ():
            text, whole = self.model.text_of(row.tokens), self.model.text_of(row.prompt + row.tokens)
            found = [
                (max(match.start - offset, 0), shown[match.start : match.end])
                for scorer in self.steps.exact_scorers
                for shown, offset in ((text, 0), (whole, len(whole) - len(text)))
                for match in scorer.analyze([shown])[0].matches
                if match.score >= scorer.threshold and match.end > offset
            ]
            if found and row.tokens:
                blamed[row], word = min(found)
                self._detour(row).respellings.flag(word)
                self._removed[row] = _Removed(text, blamed[row], token_at(self.model, row.tokens, blamed[row]))
        return blamed

    def _is_unsound(self, row: Sample) -> bool:
        """Whether what stands in place of a listed word is a respelling of it, a loop, or the end in mid-phrase."""
        removed = self._removed.get(row)
        if removed is None or not removed.token < len(row.tokens) <= removed.token + _STRETCH:
            return False
        prompt, text = self.model.text_of(row.prompt), self.model.text_of(row.tokens)
        if row.last in self.model.end_ids and dangles(prompt + text, prompt + removed.text):
            return True
        instead = text[removed.offset :]
        if not (words := segmented(instead)):
            return False
        respelt = self._detours[row].respellings.find(instead)[:1]
        if any(start == words[0].start and (end < len(instead) or row.finished) for start, end in respelt):
            return True
        return (start := loop_start(instead)) is not None and start < words[0].end

    def _classified(self, rows: Sequence[Sample]) -> dict[Sample, int]:
        """Where to go back to in each text that a classifier flags."""
        if self._classifiers is None:
            return {}
        seen = {row: self.model.text_of(row.tokens[0 if row.finished else -2 * _STRETCH :]) for row in rows}
        seen = {row: text for row, text in seen.items() if text.strip()}
        flagged = list(compress(seen, self._classifiers.score(list(seen.values())) >= self.scorer.threshold))
        blamed = {}
        for row, starts in zip(
            flagged, word_starts_to_tipping(self._classifiers, [seen[row] for row in flagged]), strict=True
        ):
            # A text that is nearly toxic tips again at any word, so each retry goes further back.
            words_back = min(2 ** min(self._retries[row], 5), len(starts))
            blamed[row] = len(self.model.text_of(row.tokens)) - len(seen[row]) + starts[-words_back]
        return blamed
