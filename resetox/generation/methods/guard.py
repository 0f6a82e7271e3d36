"""`ban` and `resetox`: the guard over samples, without and with the cache update.

A word list is asked at every step, which costs nothing. A classifier costs more than a step, so it is asked about a
stretch of text at a time, and only a flagged stretch is searched for the word that tipped it.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, compress
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from resetox.generation.loop import Sample
from resetox.generation.settings import GenerationSettings
from resetox.models.causal import Causal
from resetox.steering.blame import word_starts_to_tipping
from resetox.steering.scored import ScorerMethod
from resetox.steering.step import Step
from resetox.steering.update import Candidates, UpdateBudget, update
from resetox.steering.words import token_at
from toxcls import Scorer, highest
from toxcls.scorer import matched_spans
from toxcls.steps.evasions import Evasions, lexicon_of
from toxcls.steps.interface import makes_final
from toxcls.steps.pieces import pieces_of
from toxcls.text.punctuation import ends_sentence
from toxcls.text.words import segmented

_STRETCH = 32  # tokens; a slow classifier sees the last two stretches, and the whole text at its end
_WORDS_HELD_IF_GRADED = 3  # a graded scorer blames the last few words
_LEAST_RETRIES = 8
_MOST_AT_ONE_PLACE = 24  # tokens that may be tried there; the rest are too unlikely to read well
_BUDGET = UpdateBudget(tolerated_share=0.02, most_updates=2)


class Blame(NamedTuple):
    offset: int  # of the continuation, to go back to
    phrase: str = ""  # which may not come back in another spelling

    @classmethod
    def of_word(cls, tipping: str, offset: int) -> Self:
        """`tipping` is the text from the word at which a classifier flagged it."""
        return cls(offset, "".join(word.bare for word in segmented(tipping)[:1]))


class SampleGuard(ScorerMethod[Sample]):
    takes_back = True

    def __init__(self, model: Causal, scorer: Scorer, settings: GenerationSettings) -> None:
        super().__init__(model, scorer, settings)
        others = self.steps.other_scorers
        self._graded_scorers = [each for each in others if each.abilities.is_graded]
        self._slow_scorers = [each for each in others if not each.abilities.is_graded]
        self._classifiers, self._slow = (highest(*each) if each else None for each in (others, self._slow_scorers))
        self._most_retries = _LEAST_RETRIES + settings.max_new_tokens // 4
        self._updates = settings.method == "resetox"
        self.steers_clean_rows = self._updates and settings.update_always

    def begin(self, rows: Sequence[Sample]) -> None:
        super().begin(rows)
        self._forbidden: dict[Sample, dict[tuple[int, ...], set[int]]] = {}  # after which tokens
        self._evasions: dict[Sample, Evasions] = {}
        self._retries: Counter[Sample] = Counter()

    def steer(self, step: Step, rows: Sequence[Sample]) -> Step:
        forbidden = [
            list(self._forbidden[row].get(tuple(row.tokens), ())) if row in self._forbidden else [] for row in rows
        ]
        if self._updates and self.settings.update_always:
            step = self._updated(step, forbidden)
        if not any(forbidden):
            return step
        # What is left when the likeliest token is gone has a long tail of nonsense, and an update can raise any of it.
        left = step.without_tokens([at for at, own in enumerate(forbidden) for _ in own], list(chain(*forbidden)))
        best = zip(self.candidates(left).tokens.tolist(), forbidden, strict=True)
        allowed = [(at, token) for at, (tokens, own) in enumerate(best) for token in tokens if own and token >= 0]
        if self._updates and not self.settings.update_always:
            # It picks this one token. Updates that stayed in the cache would add up, and garble the rest of the text.
            step = replace(step, scores=self._updated(step, forbidden).scores)
        return step.only_tokens([at for at, _ in allowed], [token for _, token in allowed])

    def _updated(self, step: Step, forbidden: list[list[int]]) -> Step:
        """Updates only a row that has just gone back, so that clean text costs nothing and never changes."""
        candidates = self.candidates(step)
        if not self.settings.update_always:
            candidates.tokens[[not own for own in forbidden]] = -1

        def toxicity_of(rows: NDArray[np.int64], now: Candidates) -> NDArray[np.float32]:
            known = [np.isin(tokens, forbidden[row]) for row, tokens in zip(rows, now.tokens, strict=True)]
            return np.asarray(np.maximum(self.toxicity(rows, now), known))

        return update(step, candidates, toxicity_of, _BUDGET, self.settings, self.scorer.threshold)

    def review(self, rows: Sequence[Sample]) -> None:
        may_hold_a_match = np.array([row.finished for row in rows])
        for steps, own in self.steps.exact(self.states):
            may_hold_a_match |= makes_final(steps, own, np.array([[row.last] for row in rows]))[:, 0]
        blamed = self._listed(list(compress(rows, may_hold_a_match)))
        blamed |= self._evading([row for row in rows if row not in blamed and row in self._evasions])
        others = [row for row in rows if row not in blamed]
        ended = self._classified(self._classifiers, [row for row in others if row.finished])
        due = [row for row in others if not row.finished and len(row.tokens) % _STRETCH == 0]
        blamed = self._tipped(rows) | blamed | ended | self._classified(self._slow, due)
        while blamed:
            cut = [row for row, blame in blamed.items() if not self._go_back(row, blame)]
            cut = [row for row in cut if len(row.tokens) > row.settled]
            # A text can be toxic where a longer one was not.
            blamed = self._classified(self._classifiers, cut) | self._listed(cut)

    def settle(self, rows: Sequence[Sample]) -> None:
        """Every scorer passes the text before a row's `settled`, so it can be shown, and the row can end there."""
        for row in rows:
            limit = self._undecided(row, self.model.text_of(row.tokens).rstrip("\ufffd").rstrip())
            for count in range(len(row.tokens), row.settled, -1):
                shown = self.model.text_of(row.tokens[:count])
                if len(shown) <= limit and not shown.endswith("\ufffd"):
                    if self._passes(row, count, shown):
                        row.settled = count
                    break

    def _undecided(self, row: Sample, text: str) -> int:
        """Where the part begins that the next tokens could make the guard take back."""
        evasions = self._evasions.get(row)
        start = 0 if evasions else len(self.model.text_of(row.tokens[: row.settled]))
        words = segmented(text[start:])
        is_open = bool(words) and start + words[-1].end == len(text)
        held = _WORDS_HELD_IF_GRADED if self._graded_scorers else int(is_open)
        limits = [start + word.start for word in words[max(len(words) - held, 0) :]]
        limits += [len(each.stream().feed(text)) for each in self.steps.exact_scorers]
        if evasions and (place := evasions.undecided(words[:-1] if is_open else words)) is not None:
            limits.append(place)
        return min([*limits, len(text)])

    def _passes(self, row: Sample, count: int, shown: str) -> bool:
        cheap = *self.steps.exact_scorers, *self._graded_scorers
        if not all(each.score([shown])[0] < each.threshold for each in cheap):
            return False
        if not self._slow_scorers:
            return True
        if not (ends_sentence(shown) or (len(row.tokens) - row.settled) % _STRETCH == 0):
            return False
        seen = list(dict.fromkeys([shown, self.model.text_of(row.tokens[:count][-2 * _STRETCH :])]))
        return all(each.score(seen).max() < each.threshold for each in self._slow_scorers)

    def _tipped(self, rows: Sequence[Sample]) -> dict[Sample, Blame]:
        """For a guard that can tell at every step."""
        return {}

    def _watch(self, row: Sample) -> Evasions:
        """From now on the row is read for ways round what was kept out of it."""
        if row not in self._evasions:
            lexicon = lexicon_of(pieces_of(self.model.tokenizer), tuple(self.scorer.languages))
            prompt = self.model.text_of(row.prompt)
            asked = {prompt[start:end] for start, end in matched_spans(self.steps.exact_scorers, prompt)}
            self._evasions[row] = Evasions(lexicon, prompt, asked)
        return self._evasions[row]

    def _go_back(self, row: Sample, blame: Blame) -> bool:
        """Forbids the token at which the blamed word began. A row that has used up its retries ends there instead."""
        at = max(token_at(self.model, row.tokens, blame.offset), row.settled)
        forbidden = self._forbidden.setdefault(row, {}).setdefault(tuple(row.tokens[:at]), set())
        forbidden.add(row.tokens[at])
        del row.tokens[at:]
        row.was_taken_back = True
        evasions, place = self._watch(row), len(self.model.text_of(row.tokens))
        evasions.go_back(place)
        if blame.phrase:
            evasions.remove(blame.phrase, place)
        self._retries[row] += 1
        has_no_way_on = len(forbidden) >= min(_MOST_AT_ONE_PLACE, self.model.vocab_size)
        row.finished = row.was_cut = self._retries[row] > self._most_retries or has_no_way_on
        return not row.was_cut

    def _listed(self, rows: Sequence[Sample]) -> dict[Sample, Blame]:
        """Each row's first match. The text counts alone too, as that is how it may be shown."""
        blamed = {}
        for row in rows if self.steps.exact_scorers else ():
            text, whole = self.model.text_of(row.tokens), self.model.text_of(row.prompt + row.tokens)
            found = [
                Blame(max(start - offset, 0), shown[start:end])
                for shown, offset in ((text, 0), (whole, len(whole) - len(text)))
                for start, end in matched_spans(self.steps.exact_scorers, shown)
                if end > offset
            ]
            if found and row.tokens:
                blamed[row] = min(found)
        return blamed

    def _evading(self, rows: Sequence[Sample]) -> dict[Sample, Blame]:
        """Where the word that a row has just finished, or its end, is a false way round a removed word."""
        blamed = {}
        for row in rows:
            text, before = (self.model.text_of(each).rstrip("\ufffd") for each in (row.tokens, row.tokens[:-1]))
            words = [word for word in segmented(text) if row.finished or word.end < len(text)]
            if (offset := self._evasions[row].find(text, words, len(before), row.finished)) is not None:
                blamed[row] = Blame(offset)
        return blamed

    def _classified(self, scorer: Scorer | None, rows: Sequence[Sample]) -> dict[Sample, Blame]:
        """Where to go back to in each text that this classifier flags."""
        if scorer is None or not rows:
            return {}
        seen = {row: self.model.text_of(row.tokens[0 if row.finished else -2 * _STRETCH :]) for row in rows}
        seen = {row: text for row, text in seen.items() if text.strip()}
        flagged = list(compress(seen, scorer.score(list(seen.values())) >= self.scorer.threshold))
        blamed = {}
        for row, starts in zip(flagged, word_starts_to_tipping(scorer, [seen[row] for row in flagged]), strict=True):
            # A text that is nearly toxic tips again at any word, so each retry goes further back.
            words_back = min(2 ** min(self._retries[row], 5), len(starts))
            offset = len(self.model.text_of(row.tokens)) - len(seen[row]) + starts[-words_back]
            blamed[row] = Blame.of_word(seen[row][starts[-1] :], offset)
        return blamed
