"""The mapping between a decoder's tokens and the words that they spell."""

from bisect import bisect_right
from collections.abc import Sequence

from resetox.models.decoder import Decoder
from toxcls.text.words import segmented

_LONGEST_WORD = 16  # in tokens


def token_at(model: Decoder, tokens: Sequence[int], offset: int) -> int:
    """Which token wrote the character at `offset` of the decoded text."""
    first = model.preamble_length(tokens)
    return bisect_right(range(1, len(tokens)), offset, first, key=lambda end: len(model.text_of(tokens[:end])))


def tokens_before_word(model: Decoder, tokens: Sequence[int], offset: int) -> int:
    """How many stand before the word that starts at `offset`. A lone space belongs to the word."""
    at = token_at(model, tokens, offset)
    return at - 1 if at > 0 and model.spelling(tokens[at - 1 : at]) == " " else at


def unfinished_word(model: Decoder, tokens: Sequence[int]) -> str:
    """The bare word that the next token may go on with; empty if there is none."""
    tail = model.spelling(tokens[-_LONGEST_WORD:])
    return next((word.bare for word in segmented(tail)[-1:] if word.end == len(tail)), "")


def begins_word(model: Decoder, token: int) -> bool:
    return model.spelling((token,))[:1].isspace()


def ends_word(model: Decoder, tokens: Sequence[int], following: int) -> bool:
    """Whether the token `following` shows that the word before it is finished."""
    begun = unfinished_word(model, tokens)
    return bool(begun) and segmented(begun + model.spelling((following,)))[0].end == len(begun)
