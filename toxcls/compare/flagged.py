"""A translation with listed words, as the faithfulness check is given it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from toxcls.compare.weights import TranslatorSignals
from toxcls.scorer import Match
from toxcls.text.words import Span

Introspect = Callable[[Span, Span], TranslatorSignals]
"""From a match in a translation, and its partner in the source, to what the translator knows of them."""


class Flagged(NamedTuple):
    source: str
    toxic: Sequence[Match]  # the source's own matches
    target: str
    matches: Sequence[Match]
    introspect: Introspect | None = None
