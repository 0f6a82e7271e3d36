"""A baseline: delete the words."""

from collections.abc import Sequence


def without(text: str, spans: Sequence[tuple[int, int]]) -> str:
    """Each span goes with the space before it, or with the one after it at the start of the text."""
    for start, end in sorted(spans, reverse=True):
        before, after = text[:start], text[end:]
        spaced = before.endswith(" ") and not after[:1].isalnum()
        text = before[: -1 if spaced else None] + (after if before else after.lstrip())
    return text
