"""Tokenises texts. One that the model cannot read whole becomes overlapping windows, so that none of it is lost."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

from toxcls._native import PieceTable
from toxcls.compiled import stored
from toxcls.compiled.scorer import SHIPPED
from toxcls.errors import InputError
from toxcls.text.turns import check_wanted

_UNSTATED_LIMIT = 512
_DROPPED = "\N{WORD JOINER}"


@cache
def shipped_vocabulary() -> PieceTable:
    """So that every classifier sees through the same disguises."""
    model = stored.read(SHIPPED)
    model.classifier(table := model.table())  # which tells the table the rude pieces
    return table


class Window(NamedTuple):
    text: int
    span: tuple[int, int]
    prompts: list[list[int]]


class Windows:
    def __init__(self, tokenizer: Any, config: Any, size: int, prompts: Callable[[str], list[str]]) -> None:
        if not getattr(tokenizer, "is_fast", False):
            raise InputError(f"{type(tokenizer).__name__} cannot say where its tokens lie in a text")
        self._tokenizer, self._prompts = tokenizer.backend_tokenizer, prompts
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        positions = getattr(config, "max_position_embeddings", None) or _UNSTATED_LIMIT
        if "roberta" in config.model_type or config.model_type in ("camembert", "mpnet"):
            positions -= 2  # these count positions from after the padding token
        self._limit, self._size = min(tokenizer.model_max_length, positions), size

    def of(self, texts: Sequence[str]) -> list[Window]:
        # A lone surrogate becomes one "?", so offsets hold.
        texts = [text if text.isascii() else text.encode(errors="replace").decode() for text in texts]
        texts = list(map(shipped_vocabulary().undisguised, texts))
        pending, found, size = [(at, (0, len(text))) for at, text in enumerate(texts)], [], self._size
        while pending:
            check_wanted()
            prompts = [self._prompts(texts[at][start:end].replace(_DROPPED, "")) for at, (start, end) in pending]
            encoded = iter(self._tokenizer.encode_batch_fast([each for group in prompts for each in group]))
            too_long = []
            for (at, span), group in zip(pending, prompts, strict=True):
                ids = [next(encoded).ids for _ in group]
                if max(map(len, ids)) <= self._limit:
                    found.append(Window(at, span, ids))
                else:
                    too_long += [(at, part) for part in self._split(texts[at], span, size)]
            pending, size = too_long, size // 2
        return found

    def _split(self, text: str, span: tuple[int, int], size: int) -> list[tuple[int, int]]:
        """Windows are much shorter than the model's limit, as one insult among 500 friendly tokens goes unnoticed."""
        if size < 2:
            raise InputError(f"the model reads {self._limit} tokens, which leaves no room for the text")
        start, end = span
        # Unlike `encode`, this lets other threads run.
        offsets = self._tokenizer.encode_batch([text[start:end]], add_special_tokens=False)[0].offsets
        overlap = size // 4
        firsts = range(0, max(len(offsets) - overlap, 1), size - overlap)
        lasts = (min(first + size, len(offsets)) - 1 for first in firsts)
        spans = [(start + offsets[a][0], start + offsets[b][1]) for a, b in zip(firsts, lasts, strict=True) if b >= 0]
        return spans or [span]
