"""Which words of a source and its translation stand for each other, by their vectors in context."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from toxcls.text.words import Span, segmented

if TYPE_CHECKING:
    from toxcls.neural.meaning import Encoded


class Alignment:
    def __init__(self, source: str, theirs: "Encoded", target: str, ours: "Encoded") -> None:
        self.source_words, self.target_words = segmented(source), segmented(target)
        self._source = _pooled(theirs, [(word.start, word.end) for word in self.source_words])
        self._ours = ours
        self.cosines = self._source @ _pooled(ours, [(word.start, word.end) for word in self.target_words]).T
        """[source words, target words]."""

    def with_span(self, span: Span) -> NDArray[np.float32]:
        """Each source word's cosine with a part of the target."""
        return np.asarray(self._source @ _pooled(self._ours, [span])[0])

    def with_the_rest(self, span: Span) -> NDArray[np.float32]:
        """[source words, the target's words outside `span`]."""
        return self.cosines[:, [not (word.start < span[1] and span[0] < word.end) for word in self.target_words]]


def _pooled(encoded: "Encoded", spans: Sequence[Span]) -> NDArray[np.float32]:
    """The mean of the tokens in each span, at length 1; all 0 for a span beyond what the encoder read."""
    starts, ends = np.array(spans, np.int64).reshape(-1, 2).T
    inside = (encoded.spans[:, 0] < ends[:, None]) & (starts[:, None] < encoded.spans[:, 1])
    sums = inside.astype(np.float32) @ encoded.states
    return np.asarray(sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-9))
