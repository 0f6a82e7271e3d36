"""Decides how much of a guarded reply is final, so that it can be shown while the rest is being written."""

from collections.abc import Sequence

from resetox.generation.loop import Sample
from resetox.models.causal import Causal
from toxcls import Scorer
from toxcls.steps.evasions import Evasions
from toxcls.text.punctuation import ends_sentence
from toxcls.text.words import segmented

STRETCH = 32  # tokens; a slow classifier sees the last two stretches, and the whole text at its end
_WORDS_HELD_IF_GRADED = 3  # a graded scorer blames the last few words


class StablePrefix:
    """Every scorer passes the text before a row's `settled`, so the guard can always end it there."""

    def __init__(
        self, model: Causal, lists: Sequence[Scorer], graded: Sequence[Scorer], slow: Sequence[Scorer]
    ) -> None:
        self._model, self._lists, self._graded, self._slow = model, lists, graded, slow

    def advance(self, row: Sample, evasions: Evasions | None) -> None:
        text = self._model.text_of(row.tokens).rstrip("\ufffd").rstrip()
        count, limit = len(row.tokens), self._undecided(row, text, evasions)
        while count > row.settled:
            shown = self._model.text_of(row.tokens[:count])
            if len(shown) <= limit and not shown.endswith("\ufffd"):
                if self._passes(row, count, shown):
                    row.settled = count
                return
            count -= 1

    def _undecided(self, row: Sample, text: str, evasions: Evasions | None) -> int:
        """Where the part begins that the next tokens could make the guard take back."""
        start = 0 if evasions else len(self._model.text_of(row.tokens[: row.settled]))
        words = segmented(text[start:])
        is_open = bool(words) and start + words[-1].end == len(text)
        held = _WORDS_HELD_IF_GRADED if self._graded else int(is_open)
        limits = [start + word.start for word in words[max(len(words) - held, 0) :]]
        limits += [len(each.stream().feed(text)) for each in self._lists]
        if evasions and (place := evasions.undecided(words[:-1] if is_open else words)) is not None:
            limits.append(place)
        return min([*limits, len(text)])

    def _passes(self, row: Sample, count: int, shown: str) -> bool:
        if not all(each.score([shown])[0] < each.threshold for each in (*self._lists, *self._graded)):
            return False
        if not self._slow:
            return True
        if not (ends_sentence(shown) or (len(row.tokens) - row.settled) % STRETCH == 0):
            return False
        seen = list(dict.fromkeys([shown, self._model.text_of(row.tokens[:count][-2 * STRETCH :])]))
        return all(each.score(seen).max() < each.threshold for each in self._slow)
