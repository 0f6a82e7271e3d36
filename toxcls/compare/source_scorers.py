"""Finds, for a scorer of translations, one that reads their sources."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from toxcls.combining import from_function, highest, with_stages_changed
from toxcls.loading import load
from toxcls.scorer import Scorer
from toxcls.wordlist.sources import MissingListError

_LIST_OPTIONS = "lists", "words", "allow", "look_alikes", "wildcards"

NO_LIST = from_function(lambda texts: [0] * len(texts), name="no list")
"""For a source language that has none."""


def source_scorers_for(members: Sequence[Scorer], source: str, options: Mapping[str, Any]) -> list[Scorer]:
    """Each member itself if it reads the language `source`, else that language's word list, loaded with `options`."""

    def reads_source(each: Scorer) -> bool:
        return not each.languages or source in each.languages

    def in_place_of(scorer: Scorer) -> Scorer:
        try:
            return scorer if reads_source(scorer) else _list_in_place_of(scorer, source, options)
        except MissingListError:
            # A classifier that names words finds the source's, as a list would.
            if reader := next((each for each in members if reads_source(each) and each.abilities.names_words), None):
                return reader
            raise

    return [each if reads_source(each) else with_stages_changed(each, in_place_of) for each in members]


def is_comparable(scorer: Scorer, source_scorer: Scorer) -> bool:
    """A list that stands in for a classifier knows no threats, so its score says little of what the source had."""
    return source_scorer is not NO_LIST and (scorer.abilities.names_words or not source_scorer.abilities.names_words)


def _list_in_place_of(scorer: Scorer, source: str, options: Mapping[str, Any]) -> Scorer:
    given: Any = {name: options[name] for name in _LIST_OPTIONS if name in options} | {"threshold": scorer.threshold}
    usual = given | {"lists": None, "words": None}
    try:
        named = load("etox", lang=source, **given)
    except MissingListError:  # a folder of lists need not have the source's language
        return load("etox", lang=source, **usual)
    # A single file, or `words`, was written for the target, and does not know how the source swears.
    if named.abilities.has_custom_entries:
        with suppress(MissingListError):
            return highest(named, load("etox", lang=source, **usual))
    return named
