"""The model behind the faithfulness check."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from toxcls.compare.weights import Weights, shipped_weights
from toxcls.errors import InputError
from toxcls.pretrained import Pretrained

if TYPE_CHECKING:
    from toxcls.neural.sentence_encoder import SentenceEncoder

MEANING_MODEL = "sentence-transformers/LaBSE"


class Encoder:
    """It is loaded when it is first needed, as most translations are clean. All of one model share its weights."""

    def __init__(self, model: str = MEANING_MODEL, device: str | None = None) -> None:
        self.files, self.device = Pretrained(model), device

    def check(self) -> None:
        """That the model can be had, so that a run does not stop at its first doubtful row. It loads no weights."""
        with _naming_the_switch():
            self.files.check_weights()

    @cached_property
    def meaning(self) -> "SentenceEncoder":
        from toxcls.neural.sentence_encoder import shared_encoder

        with _naming_the_switch():
            return shared_encoder(self.files, self.device)

    @cached_property
    def weights(self) -> Weights | None:
        """None for a model that they were not fitted on."""
        return shipped_weights() if shipped_weights().encoder == self.meaning.shape else None


@contextmanager
def _naming_the_switch() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        off = "--no-faithfulness (faithfulness=False) does without it, and then sees only listed words"
        raise InputError(f"the faithfulness check {error}; {off}") from error
