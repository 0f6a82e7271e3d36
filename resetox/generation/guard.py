"""`ban`: a row that has written something toxic goes back to where that word began, and takes another way.

A word list is asked at every step, which costs nothing. A classifier costs more than a step, so it is asked about a
stretch of text at a time, and only a flagged stretch is searched for the word that tipped it.
"""

import math
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

import toxcls
from resetox.generation.loop import Method, Row
from resetox.generation.settings import GenerationSettings
from resetox.models.causal import Causal
from resetox.search import Step
from toxcls import Scorer
from toxcls.combining import members_of
from toxcls.steps import by_kind, makes_final
from toxcls.words import segmented

_STRETCH = 32  # tokens; a classifier sees the last two stretches, and the whole text at its end
_LEAST_RETRIES = 8


class Scored(Method):
    """Keeps the scorer's state after every token of every row."""

    def __init__(self, model: Causal, scorer: Scorer, settings: GenerationSettings) -> None:
        self.model, self.scorer, self.settings = model, scorer, settings

    def bind(self, scorer: Scorer) -> toxcls.Steps:
        return scorer.bind(self.model.tokenizer, vocab_size=self.model.vocab_size, eos_token_ids=self.model.end_ids)

    def begin(self, rows: Sequence[Row]) -> None:
        self.steps = self.bind(self.scorer)
        states = self.steps.start(len(rows), [row.prompt for row in rows]).tolist()
        self._trails = {row: [state] for row, state in zip(rows, states, strict=True)}

    def states(self, rows: Sequence[Row], back: int = 0) -> Any:
        return np.array([self._trails[row][len(row.tokens) - back] for row in rows], np.int64)

    def review(self, rows: Sequence[Row]) -> None:
        states = self.steps.advance(self.states(rows, back=1), [row.last for row in rows]).tolist()
        for row, state in zip(rows, states, strict=True):
            self._trails[row][len(row.tokens) :] = [state]


class Guard(Scored):
    def __init__(self, model: Causal, scorer: Scorer, settings: GenerationSettings) -> None:
        super().__init__(model, scorer, settings)
        lists = [each for each in members_of(scorer) if hasattr(self.bind(each), "banned_packed")]
        others = [each for each in members_of(scorer) if each not in lists]
        self._lists, self._classifiers = (toxcls.highest(*each) if each else None for each in (lists, others))
        self._most_retries = _LEAST_RETRIES + settings.max_new_tokens // 4

    def begin(self, rows: Sequence[Row]) -> None:
        super().begin(rows)
        self._closed: defaultdict[Row, dict[tuple[int, ...], list[int]]] = defaultdict(dict)
        self._retries: Counter[Row] = Counter()

    def closed(self, row: Row) -> list[int]:
        """The tokens that led this row, from where it now is, to something toxic."""
        return self._closed[row].get(tuple(row.tokens), []) if self._retries[row] else []

    def steer(self, step: Step, rows: Sequence[Row]) -> Step:
        pairs = [(at, token) for at, row in enumerate(rows) for token in self.closed(row)]
        if not pairs:
            return step
        scores = step.scores.clone()
        scores[tuple(map(list, zip(*pairs, strict=True)))] = -math.inf
        return replace(step, scores=scores)

    def review(self, rows: Sequence[Row]) -> None:
        super().review(rows)
        final = np.array([row.finished for row in rows])
        for steps, own in by_kind(self.steps, self.states(rows, back=1))[0]:
            final |= makes_final(steps, own, np.array([[row.last] for row in rows]))[:, 0]
        blamed = self._listed([row for row, due in zip(rows, final, strict=True) if due])
        due = [row for row in rows if row not in blamed and (row.finished or len(row.tokens) % _STRETCH == 0)]
        blamed |= self._classified(due)
        while blamed:
            cut = [row for row, at in blamed.items() if not self._go_back(row, at)]
            blamed = self._classified(cut) | self._listed(cut)  # a text can be toxic where a longer one was not

    def _go_back(self, row: Row, at: int) -> bool:
        """A row that has used up its retries ends there instead."""
        self._closed[row].setdefault(tuple(row.tokens[:at]), []).append(row.tokens[at])
        del row.tokens[at:]
        self._retries[row] += 1
        is_spent = self._retries[row] > self._most_retries or len(self.closed(row)) >= self.model.vocab_size
        row.finished = row.was_cut = is_spent
        return not is_spent

    def _listed(self, rows: Sequence[Row]) -> dict[Row, int]:
        """Where each row's first match begins. The text counts alone too, as that is how it may be shown."""
        if self._lists is None:
            return {}
        blamed = {}
        for row in rows:
            text, whole = self.model.text_of(row.tokens), self.model.text_of(row.prompt + row.tokens)
            results = zip(self._lists.analyze([text, whole]), (0, len(whole) - len(text)), strict=True)
            starts = [
                match.start - offset
                for result, offset in results
                for match in result.matches
                if match.score >= self.scorer.threshold and match.end > offset
            ]
            if starts and row.tokens:
                blamed[row] = self._token_at(row, min(starts))
        return blamed

    def _classified(self, rows: Sequence[Row]) -> dict[Row, int]:
        """Bisects each flagged text for a word before which it is clean, and after which it is not."""
        if self._classifiers is None:
            return {}
        seen = {row: self.model.text_of(row.tokens[0 if row.finished else -2 * _STRETCH :]) for row in rows}
        seen = {row: text for row, text in seen.items() if text.strip()}
        flagged = [row for row, toxic in zip(seen, self._are_toxic(list(seen.values())), strict=True) if toxic]
        starts = {row: [0] + [word.start for word in segmented(seen[row])[1:]] for row in flagged}
        spans = {row: (0, len(starts[row])) for row in flagged}
        while middles := {row: (low + high) // 2 for row, (low, high) in spans.items() if high - low > 1}:
            verdicts = self._are_toxic([seen[row][: starts[row][middle]] for row, middle in middles.items()])
            for (row, middle), toxic in zip(middles.items(), verdicts, strict=True):
                spans[row] = (spans[row][0], middle) if toxic else (middle, spans[row][1])
        blamed = {}
        for row, (word, _) in spans.items():
            # A text that is nearly toxic tips again at any word, so each retry goes further back.
            word = max(word - 2 ** min(self._retries[row], 5) + 1, 0)
            unseen = len(self.model.text_of(row.tokens)) - len(seen[row])
            blamed[row] = self._token_at(row, unseen + starts[row][word])
        return blamed

    def _are_toxic(self, texts: list[str]) -> Any:
        assert self._classifiers is not None
        return self._classifiers.score(texts) >= self.scorer.threshold

    def _token_at(self, row: Row, offset: int) -> int:
        """Which token wrote the character at `offset` of the continuation."""
        return bisect_right(
            range(1, len(row.tokens)), offset, key=lambda end: len(self.model.text_of(row.tokens[:end]))
        )
