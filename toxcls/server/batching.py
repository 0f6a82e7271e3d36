"""Lets concurrent requests share a model's batch, and keeps long ones from holding up short ones."""

import asyncio
from bisect import bisect_left
from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

from toxcls.errors import InputError
from toxcls.scorer import Result, Scorer
from toxcls.server.errors import ApiError
from toxcls.text.turns import SHARED_WORK, check_wanted

MAX_TEXTS = 10_000
_BATCH_TEXTS, _BATCH_CHARACTERS = 512, 16_000
_QUEUED_CHARACTERS_FOR_A_TEXT = 2000
_INLINE_TEXTS, _INLINE_CHARACTERS = 64, 20_000
_LANES = 2000, 16_000, 128_000  # the most characters of a request in each lane but the last


class _Request(NamedTuple):
    scorer: Scorer
    texts: list[str]
    size: int
    answer: asyncio.Future[list[Result]]  # cancelled when its client leaves


class Batcher:
    """A request waits only behind others of about its size: each lane has a thread, and they take turns at a model."""

    def __init__(self, most_queued: int) -> None:
        self._most_queued, self.queued = most_queued, 0
        self._lanes = [_Lane() for _ in range(len(_LANES) + 1)]

    async def analyze(self, scorer: Scorer, texts: list[str]) -> list[Result]:
        characters = sum(map(len, texts))
        if scorer.abilities.is_cheap and len(texts) <= _INLINE_TEXTS and characters <= _INLINE_CHARACTERS:
            return scorer.analyze(texts)  # quicker than handing it to a thread
        load = max(len(texts), characters // _QUEUED_CHARACTERS_FOR_A_TEXT, 1)
        if self.queued and self.queued + load > self._most_queued:
            raise ApiError(429, "The queue is full; try again shortly.")
        request = _Request(scorer, texts, characters + len(texts), asyncio.get_running_loop().create_future())
        self._lanes[bisect_left(_LANES, request.size)].add(request)
        self.queued += load
        try:
            return await request.answer
        finally:
            self.queued -= load


class _Lane:
    """Nothing waits for a timer: a batch is whatever arrived while the last one ran."""

    def __init__(self) -> None:
        self._waiting: dict[asyncio.Future[list[Result]], _Request] = {}
        self._worker: asyncio.Task[None] | None = None

    def add(self, request: _Request) -> None:
        self._waiting[request.answer] = request
        request.answer.add_done_callback(lambda answer: self._waiting.pop(answer, None))
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._work())

    async def _work(self) -> None:
        while self._waiting:
            batch: list[_Request] = []
            size = 0
            for request in islice(self._waiting.values(), _BATCH_TEXTS):
                if not batch or (request.scorer is batch[0].scorer and size + request.size <= _BATCH_CHARACTERS):
                    batch.append(request)
                    size += request.size
            for request in batch:
                del self._waiting[request.answer]
            await self._answer(batch)

    async def _answer(self, batch: list[_Request]) -> None:
        def is_wanted() -> bool:
            return not all(request.answer.done() for request in batch)

        texts = [text for request in batch for text in request.texts]
        try:
            results = iter(await asyncio.to_thread(_analyzed, batch[0].scorer, texts, is_wanted))
        except Exception as error:
            if len(batch) > 1:  # one bad request must not fail the others
                for request in batch:
                    await self._answer([request])
            elif is_wanted():
                # An exception's own words might quote the text.
                failure = ApiError(500, f"The scorer failed with {type(error).__name__}.")
                batch[0].answer.set_exception(ApiError(400, str(error)) if isinstance(error, InputError) else failure)
            return
        for request in batch:
            own = list(islice(results, len(request.texts)))
            if not request.answer.done():
                request.answer.set_result(own)


def _analyzed(scorer: Scorer, texts: list[str], is_wanted: Callable[[], bool]) -> list[Result]:
    SHARED_WORK.set(is_wanted)
    results: list[Result] = []
    for first in range(0, len(texts), _BATCH_TEXTS):
        check_wanted()
        results += scorer.analyze(texts[first : first + _BATCH_TEXTS])
    if len(results) != len(texts):
        raise ValueError("a scorer must give one result for each text")
    return results
