"""`standard`: a language's word list and the compiled classifier as one scorer."""

from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from toxcls.combining import Highest, highest
from toxcls.compiled.scorer import CompiledScorer
from toxcls.compiled.titles import TitleWatcher
from toxcls.scorer import Scorer
from toxcls.streams.stream import StreamPlan
from toxcls.text.languages import check_languages, resolve_languages
from toxcls.text.scripts import Scripts
from toxcls.wordlist.loading import load_word_list, names_a_list
from toxcls.wordlist.sources import STARTER, MissingListError


class Standard(Highest):
    """The last part is the classifier. It alone says what was read, as a list knows scripts and not languages."""

    name = "standard"

    def __init__(self, parts: Sequence[Scorer], classifier: CompiledScorer) -> None:
        super().__init__(parts)
        self._classifier = classifier

    @cached_property
    def scripts(self) -> Scripts:
        return self.parts[-1].scripts

    def stream_plan(self) -> StreamPlan:
        plan = super().stream_plan()
        return plan._replace(watchers=[TitleWatcher(each, self._classifier.doubt_after) for each in plan.watchers])

    def _is_unread(self, marks: Sequence[Any]) -> Any:
        return marks[-1]


def pairs_in(classifier: CompiledScorer, code: str) -> bool:
    """Whether the classifier has a say beside this language's list."""
    return code in (classifier.languages or [code]) and code not in classifier.model.description.list_decides


def standard(
    classifier: CompiledScorer,
    lang: str | None,
    options: dict[str, Any],
    finished: Callable[[Scorer], Scorer],
    is_guessed: bool,
) -> Scorer:
    """`lang` takes the place of that in the list's `options`. `finished` adds a calibration and an allow-list.

    Where the language is only guessed, a word may be an everyday one of any other.
    """
    stated = resolve_languages(options.get("lang"))
    codes = resolve_languages(lang) or stated
    claimed = classifier.languages or codes
    alone = _list_for([code for code in codes if not pairs_in(classifier, code)], claimed, options)
    # A file of one's own serves any language, but it stands in for the classifier only in one that it was given for.
    if alone and alone.is_all_custom and not set(codes) <= set(stated):
        alone = None
    paired = [code for code in codes if not (alone and code in alone.languages)]
    if alone and not paired:
        return alone  # type: ignore[no-any-return]
    check_languages("standard", paired, claimed)
    if codes:
        listed = _list_for(paired, claimed, options)
    else:
        listed = load_word_list(**options if names_a_list(options) else options | {"lists": STARTER})
    unmistakable = None
    if listed:
        possible = [None] if is_guessed or not paired else paired
        everyday = np.any([classifier.everyday(listed.texts, code) for code in possible], axis=0)
        unmistakable = listed.only(~everyday)
        classifier = classifier.with_suspects(listed.only(everyday)) if everyday.any() else classifier
    pair = Standard([*filter(None, [unmistakable]), finished(classifier)], classifier)
    scorer = highest(pair, alone) if alone else pair
    scorer.languages = tuple(codes) or classifier.languages
    return scorer


def _list_for(codes: list[str], optional: Collection[str], options: dict[str, Any]) -> Any:
    """One list for those of the languages that have one, or None. Only the `optional` ones may lack it."""
    options = options | {"lang": codes}
    try:
        return load_word_list(**options) if codes else None
    except MissingListError as error:
        if error.code not in optional:
            raise
        if rest := [code for code in codes if code != error.code]:
            return _list_for(rest, optional, options)
        return _list_for(codes, optional, options | {"lists": None}) if options.get("words") else None
