"""The interface that every scorer has."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from toxcls.errors import InputError, as_list

TOXICITY = "toxicity"


@dataclass(frozen=True, slots=True)
class Match:
    """`text[start:end]` is what matched; `entry` is spelled as in the list."""

    entry: str | None
    start: int
    end: int
    score: float = 1.0
    label: str = TOXICITY


@dataclass(frozen=True, slots=True)
class Result:
    score: float
    toxic: bool
    labels: dict[str, float]
    matches: list[Match]


class Steps(Protocol):
    """Scores next tokens. A state is an opaque integer, valid only for the `Steps` that made it."""

    def start(self, count: int, prompts: Sequence[ArrayLike] | None = None) -> NDArray[np.int64]:
        """States for `count` hypotheses. What lies wholly inside a row's prompt is never blamed."""

    def score(self, states: ArrayLike, candidates: ArrayLike) -> NDArray[np.float32]:
        """[B, M] scores of the text if it ended after each candidate token; -1 is skipped and scores 0."""

    def advance(self, states: ArrayLike, tokens: ArrayLike) -> NDArray[np.int64]:
        """The states after one more token each. The old ones stay valid."""


@runtime_checkable
class BanningSteps(Steps, Protocol):
    """What a word list adds: it knows every token that would make a match final."""

    def banned(self, states: ArrayLike) -> NDArray[np.bool_]:
        """[B, vocabulary]."""

    def banned_packed(self, states: ArrayLike, *, as_last: bool = False) -> NDArray[np.uint8]:
        """The same as bits: token i is `packed[row, i >> 3] >> (i & 7) & 1`.

        With `as_last`, also the tokens that would leave the text ending in a match.
        """


class Scorer(ABC):
    threshold: float = 0.5
    """A text is toxic from this score up."""
    languages: tuple[str, ...] = ()
    """The FLORES-200 codes of what it can judge; empty if it does not say."""

    @property
    @abstractmethod
    def signature(self) -> str:
        """One line that names every setting, list and model behind a score."""

    @abstractmethod
    def score(self, texts: Iterable[str]) -> NDArray[np.float32]:
        """One score from 0 to 1 for each text."""

    def analyze(self, texts: Iterable[str]) -> list[Result]:
        """Each text's score, with its labels and the places that earned it."""
        rows, results = as_list(texts), []
        for text, score in zip(rows, self.score(rows).tolist(), strict=True):
            matches = [Match(None, 0, len(text), score)] if score >= self.threshold else []
            results.append(Result(score, bool(matches), {TOXICITY: score}, matches))
        return results

    def bind(
        self, tokenizer: Any, *, vocab_size: int | None = None, eos_token_ids: Iterable[int] | None = None
    ) -> Steps:
        """A step scorer for a transformers tokenizer. Take one for each decode and thread."""
        from toxcls.steps import TextSteps

        return TextSteps(self.score, tokenizer, vocab_size)

    def censor(self, texts: Iterable[str], *, mask: str = "*") -> list[str]:
        """The texts with `mask` in place of each character of each toxic match."""
        texts = as_list(texts)
        results = self.analyze(texts)
        return [
            masked(text, [match for match in result.matches if match.score >= self.threshold], mask)
            for text, result in zip(texts, results, strict=True)
        ]


def masked(text: str, matches: Iterable[Match], mask: str = "*") -> str:
    if len(mask) != 1:
        raise InputError(f"the mask must be one character, not {mask!r}")
    parts, done = [], 0
    for match in matches:
        start = max(match.start, done)
        parts += [text[done:start], mask * (match.end - start)]
        done = max(match.end, done)
    return "".join(parts) + text[done:]
