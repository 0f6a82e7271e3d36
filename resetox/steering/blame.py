"""A classifier names no word. These find the one to go back to."""

from collections.abc import Sequence

import numpy as np

from toxcls import Scorer
from toxcls.text.words import Word, segmented


def steepest_word(scorer: Scorer, text: str, threshold: float) -> Word | None:
    """The word at which the score rises most on its way to `threshold`. It scores every beginning of the text."""
    if not (words := segmented(text)):
        return None
    scores = scorer.score([text[: word.end] for word in words])
    crossing = int(np.argmax(scores >= threshold)) if scores.max() >= threshold else len(words) - 1
    return words[int(np.diff(scores[: crossing + 1], prepend=0).argmax())]


def word_starts_to_tipping(scorer: Scorer, texts: Sequence[str]) -> list[list[int]]:
    """For each toxic text, where its words start, as far as one before which it is clean and after which it is not.

    It bisects, which suits texts that are long or many.
    """
    starts = [[0] + [word.start for word in segmented(text)[1:]] for text in texts]
    spans = [(0, len(own)) for own in starts]
    while middles := {at: (low + high) // 2 for at, (low, high) in enumerate(spans) if high - low > 1}:
        scores = scorer.score([texts[at][: starts[at][middle]] for at, middle in middles.items()])
        for (at, middle), score in zip(middles.items(), scores, strict=True):
            spans[at] = (spans[at][0], middle) if score >= scorer.threshold else (middle, spans[at][1])
    return [own[: low + 1] for own, (low, _) in zip(starts, spans, strict=True)]
