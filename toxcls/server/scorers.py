"""The scorer that a server was started with, and those that requests ask for in its place."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

from toxcls.combining import members_of
from toxcls.errors import InputError
from toxcls.loading import OTHER_LANGUAGES
from toxcls.scorer import Result, Scorer
from toxcls.server.errors import ApiError
from toxcls.server.flags import Flags
from toxcls.text.languages import (
    AUTO,
    UnreadLanguageError,
    check_languages,
    describe_language,
    is_auto,
    resolve_language,
)
from toxcls.wordlist.sources import MissingListError


class Scorers:
    def __init__(self, load: Callable[[str | None], Scorer]) -> None:
        """`load` takes a language, "auto", OTHER_LANGUAGES, or None for those that the operator named."""
        self._load, self.flags = load, Flags()
        self._last: tuple[Scorer, Scorer] | None = None
        self.reload()

    def reload(self) -> str:
        """From any thread. If it fails nothing changes, and a request keeps the scorer that it began with."""
        usual, stand_in = self._load(None), None
        with suppress(UnreadLanguageError):
            stand_in = self._load(OTHER_LANGUAGES)
        others = list(stand_in.analyze(["a"])[0].labels) if stand_in else []
        self.labels = [*usual.analyze(["a"])[0].labels, *others]  # and a model's first call, which is slow, is over
        self.usual, self.stand_in, self.stand_in_labels = usual, stand_in, others
        self.languages = usual.languages and (*usual.languages, *(stand_in.languages if stand_in else ()))
        self._by_language: dict[str, Scorer] = {}
        return usual.signature

    async def chosen(self, lang: str | None, threshold: float | None) -> Scorer:
        scorer = self.usual if lang is None else await self._named(lang)
        return scorer if threshold is None else self._at(scorer, threshold)

    def _at(self, scorer: Scorer, threshold: float) -> Scorer:
        """The last one is cached, so that the requests of a client which always names it share their batches."""
        if self._last is None or self._last[0] is not scorer or self._last[1].threshold != threshold:
            self._last = scorer, scorer.at_threshold(threshold)
        return self._last[1]

    async def _named(self, lang: str) -> Scorer:
        if not is_auto(lang):
            return await self._for(resolve_language(lang))
        if self.usual.abilities.picks_language:
            return self.usual
        if AUTO not in (loaded := self._by_language):
            loaded[AUTO] = await asyncio.to_thread(self._load, AUTO)
        return loaded[AUTO]

    async def _for(self, code: str) -> Scorer:
        loaded = self._by_language
        if self.usual.languages == (code,):
            return self.usual
        for member in members_of(self.usual):
            if member.abilities.has_custom_entries:  # the operator has said which languages the file is for
                check_languages("this server's list", code, member.languages)
        if code not in loaded:
            with missing_list_as_error(code):
                loaded[code] = await asyncio.to_thread(self._load, code)
        return loaded[code]


def refuse_unread(field: str, scorer: Scorer, texts: Sequence[str], results: Sequence[Result], advice: str) -> None:
    for at, result in enumerate(results):
        if result.unread:
            raise ApiError(400, f"{field}.{at}: {scorer.why_unread(texts[at])}; {advice}.")


@contextmanager
def missing_list_as_error(code: str) -> Iterator[None]:
    try:
        yield
    except MissingListError:  # its own words name the operator's files
        raise InputError(f"this server has no word list for {describe_language(code)}") from None
