"""The scorer that a server was started with, and those that requests ask for in its place."""

import asyncio
from collections.abc import Callable
from functools import lru_cache

from toxcls.combining import at_threshold
from toxcls.errors import InputError
from toxcls.scorer import Scorer
from toxcls.server.errors import ApiError
from toxcls.text.languages import describe_language, resolve_language
from toxcls.wordlist.sources import MissingListError

_KEPT_THRESHOLDS = 64  # requests with the same one share a batch


class Scorers:
    def __init__(self, load: Callable[[str | None], Scorer]) -> None:
        """`load` takes a language, or None for those that the operator named."""
        self._load = load
        self.reload()

    def reload(self) -> None:
        """From any thread. If it fails nothing changes, and a request keeps the scorer that it began with."""
        self.usual = self._load(None)
        self._by_language: dict[str, Scorer] = {}
        self._at_threshold = lru_cache(_KEPT_THRESHOLDS)(at_threshold)

    async def chosen(self, lang: str | None, threshold: float | None) -> Scorer:
        try:
            scorer = self.usual if lang is None else await self._for(resolve_language(lang))
            return scorer if threshold is None else self._at_threshold(scorer, threshold)
        except InputError as error:
            raise ApiError(400, str(error)) from None

    async def _for(self, code: str) -> Scorer:
        loaded = self._by_language
        if self.usual.languages == (code,):
            return self.usual
        if code not in loaded:
            try:
                loaded[code] = await asyncio.to_thread(self._load, code)
            except MissingListError:  # its own words name the operator's files
                raise InputError(f"this server has no word list for {describe_language(code)}") from None
        return loaded[code]
