"""The hooks through which a method steers the beam search or the sampling loop."""

from collections.abc import Sequence
from typing import Generic, Protocol, TypeVar

from torch import Tensor

from resetox.steering.step import Step


class Row(Protocol):
    """A text that is being written: a beam, or a sample."""

    @property
    def prompt(self) -> Sequence[int]: ...
    @property
    def tokens(self) -> Sequence[int]: ...


R = TypeVar("R", bound=Row)


class Method(Generic[R]):
    """The plain model. Other methods override these, which a loop calls in this order."""

    added_length = 0
    """How many positions it needs beyond the prompt and the text."""

    takes_back = False
    """Whether `review` may take tokens back."""

    def beginnings(self) -> Sequence[tuple[int, ...]]:
        """Beams only. For each sentence, the tokens that it starts with, all of one length."""
        return []

    def begin(self, rows: Sequence[R]) -> None:
        """A new batch starts."""

    def steer(self, step: Step, rows: Sequence[R]) -> Step:
        """May change the scores and the state. A beam whose scores are all -inf ends there."""
        return step

    def narrow(self, scores: Tensor) -> Tensor:
        """Sampling only. A filter that, like top-p, belongs to drawing a token and not to the distribution."""
        return scores

    def accepts(self, rows: Sequence[R], places: list[int], tokens: list[int]) -> list[bool]:
        """Sampling only. rows[places[i]] has drawn tokens[i], and draws again if this is false for it."""
        return [True] * len(places)

    def review(self, rows: Sequence[R]) -> None:
        """Sampling only. Each row has one more token, and this may take tokens back."""

    def settle(self, rows: Sequence[R]) -> None:
        """Chat only. Says how many tokens of each unfinished row are final, where `review` may take any back."""

    def advance(self, rows: Sequence[R], parents: list[int]) -> None:
        """These are the next step's rows. Row i is this step's row parents[i], one token on or taken back."""
