"""Which swear word of a source may stand behind which of its translation."""

from bisect import bisect_right
from collections.abc import Sequence

from toxcls.compare.encoder import Encoder
from toxcls.text.words import Span, segmented

_TRANSLATED = 0.76  # a similarity at which one word surely translates another
_RELATED = 0.6  # swear words translate loosely: two need be no closer, and less still if they stand near
_NEAR = 0.35  # of the sentence's length
_RIVALS = 8  # of a text's many swear words, only so many around a match are tried for it


def pairings(
    source: str,
    theirs: Sequence[Span],
    target: str,
    ours: Sequence[Span],
    taken: Sequence[Span],
    encoder: Encoder | None,
) -> list[tuple[Span, int]]:
    """Pairs of one of `theirs`, which are in order, and a place in `ours`; the likeliest first.

    The parts `taken` of the target stand for other source words, and so translate none of `theirs`.
    """
    places = [sum(span) / 2 / len(source) for span in theirs]
    distances = {}
    for place, span in enumerate(ours):
        middle = bisect_right(places, own := sum(span) / 2 / len(target))
        for at in range(max(middle - _RIVALS // 2, 0), min(middle + _RIVALS // 2, len(theirs))):
            distances[theirs[at], place] = abs(places[at] - own)
    if encoder is None or not distances:
        return sorted(distances, key=distances.__getitem__)

    covered = {at for start, end in taken for at in range(start, end)}
    free = (target[start:end] for _, start, end in segmented(target) if start not in covered)
    words = encoder.meaning.vectors(list(dict.fromkeys(free)) or [target])
    closeness = {}
    for (span, place), distance in distances.items():
        swearing, match = encoder.meaning.vectors([source[slice(*span)].lower(), target[slice(*ours[place])]])
        similarity = float(swearing @ match)
        is_translated_elsewhere = (words @ swearing).max() >= max(_TRANSLATED, similarity + 0.05)
        if not is_translated_elsewhere and (similarity >= _RELATED or distance <= _NEAR):
            closeness[span, place] = similarity - distance / 4
    return sorted(closeness, key=closeness.__getitem__, reverse=True)
