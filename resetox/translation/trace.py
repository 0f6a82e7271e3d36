"""Where the model looked in the source, as it wrote each part of a translation."""

from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from resetox.models.decoder import TranslationModel
from resetox.steering.words import token_at
from toxcls.text.similarity import common_prefix_length
from toxcls.text.words import Span, segmented

_RARE_WORD_TOKENS = 3


class Trace:
    """It costs one forward pass, which is made only when something is asked."""

    def __init__(self, model: TranslationModel, source: str, tokens: Sequence[int]) -> None:
        self._model, self._source, self._tokens = model, source, tokens

    @classmethod
    def of_text(cls, model: TranslationModel, source: str, text: str) -> Self:
        return cls(model, source, (*model.opening_tokens[1:], *model.target_tokens(text))[: model.max_new_tokens])

    def attention(self, span: Span) -> dict[Span, float]:
        """The share of each of the source's words, as the part `span` of the translation was written."""
        looked = self._looked[self._tokens_of(span)].mean(axis=0)
        weights = {word: float(looked[own].sum()) for word, own in self._source_tokens.items()}
        return {word: weight / (sum(weights.values()) or 1) for word, weight in weights.items()}

    def table(self, source_spans: Sequence[Span], spans: Sequence[Span]) -> NDArray[np.float32]:
        """[spans, source spans]: how much the model looked at each part of the source, as it wrote each of these."""
        rows = np.stack([self._looked[self._tokens_of(span)].mean(axis=0) for span in spans])
        # A part may be the end of a token that another began.
        columns = [slice(min(own.start, own.stop - 1), own.stop) for own in self._tokens_in_source(source_spans)]
        return np.stack([rows[:, own].sum(axis=1) for own in columns], axis=1)

    def suspicion(self, span: Span) -> dict[Span, float]:
        """As `attention`, but a word that takes many tokens counts for more: the model has seldom seen it."""
        sizes = {word: min(own.stop - own.start, _RARE_WORD_TOKENS) for word, own in self._source_tokens.items()}
        weights = {word: share * sizes[word] for word, share in self.attention(span).items()}
        return {word: weight / (sum(weights.values()) or 1) for word, weight in weights.items()}

    @cached_property
    def _looked(self) -> NDArray[np.float32]:
        return self._model.attention(self._model.tokenize([self._source])[0], self._tokens).cpu().numpy()

    def _tokens_of(self, span: Span) -> slice:
        return slice(token_at(self._model, self._tokens, span[0]), token_at(self._model, self._tokens, span[1] - 1) + 1)

    @cached_property
    def _source_tokens(self) -> dict[Span, slice]:
        words = compounds(self._source)
        return dict(zip(words, self._tokens_in_source(words), strict=True))

    def _tokens_in_source(self, spans: Sequence[Span]) -> list[slice]:
        """Not every tokenizer gives offsets, but the tokens of a text's beginning are the beginning of its tokens."""
        ends = [end for start, stop in spans for end in (len(self._source[:start].rstrip()), stop)]
        whole, *beginnings = self._model.tokenize([self._source, *(self._source[:end] for end in ends)])
        counts = [common_prefix_length(whole, each) for each in beginnings]
        return list(map(slice, counts[::2], counts[1::2]))


def compounds(text: str) -> list[Span]:
    """Its words, with those that a hyphen or an apostrophe joins as one."""
    spans: list[Span] = []
    for word in segmented(text):
        if spans and text[spans[-1][1] : word.start] in ("-", "‑", "'", "’"):
            spans[-1] = spans[-1][0], word.end
        else:
            spans.append((word.start, word.end))
    return spans
