"""Finds the scorers for both sides of a pair of languages."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from toxcls.combining import highest, with_stages_changed
from toxcls.compare.opinion import classifier
from toxcls.loading import Loader, load
from toxcls.scorer import Abilities, Scorer
from toxcls.wordlist.sources import MissingListError

_LIST_OPTIONS = "lists", "words", "allow", "look_alikes", "wildcards"


class NoList(Scorer):
    """For a language that has none. The second opinion reads it all the same."""

    abilities, signature = Abilities(names_words=True, is_cheap=True), "no list"

    def __init__(self, languages: tuple[str, ...] = ()) -> None:
        self.languages = languages

    def score(self, texts: Iterable[str]) -> NDArray[np.float32]:
        return np.zeros(len(list(texts)), np.float32)


def target_scorer(loader: Loader, target: str, has_second_opinion: bool) -> Scorer:
    try:
        return loader.load(target)
    except MissingListError:
        if has_second_opinion and loader.has_only_word_lists and target in classifier().languages:
            return NoList((target,))
        raise


def source_scorers_for(members: Sequence[Scorer], source: str, options: Mapping[str, Any]) -> list[Scorer]:
    """Each member itself if it reads the language `source`, else that language's word list, loaded with `options`."""

    def reads_source(each: Scorer) -> bool:
        return not isinstance(each, NoList) and (not each.languages or source in each.languages)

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
    return not isinstance(source_scorer, NoList) and (
        scorer.abilities.names_words or not source_scorer.abilities.names_words
    )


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
