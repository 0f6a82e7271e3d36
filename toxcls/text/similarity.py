"""How alike two spellings, or two sequences of words or tokens, are."""

from collections.abc import Hashable, Iterable, Sequence


def spelling_similarity(one: Sequence[Hashable], other: Sequence[Hashable]) -> float:
    """From 0 to 1: the share of their letters that both have, in the same order."""
    from rapidfuzz.distance import Indel  # here, as most commands never need it

    return Indel.normalized_similarity(one, other)


def closest(word: str, choices: Iterable[str], least: float) -> str | None:
    """The choice that is spelt most like it, if their similarity is at least `least`."""
    score, best = max(((spelling_similarity(word, each), each) for each in choices), default=(0, None))
    return best if score >= least else None


def common_prefix_length(*sequences: Sequence[Hashable]) -> int:
    from rapidfuzz.distance import Prefix

    return min(Prefix.similarity(sequences[0], each) for each in sequences)
