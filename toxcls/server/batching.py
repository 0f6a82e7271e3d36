"""Lets concurrent requests share a model's batch, and keeps long ones from holding up short ones."""

import asyncio
import time
from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from toxcls.errors import InputError
from toxcls.scorer import Result, Scorer
from toxcls.server.errors import ApiError
from toxcls.streams.stream import Stream
from toxcls.text.turns import SHARED_WORK, check_wanted

MAX_TEXTS = 10_000
_BATCH_TEXTS, _BATCH_CHARACTERS = 512, 16_000
_QUEUED_CHARACTERS_FOR_A_TEXT = 2000
_INLINE_TEXTS, _INLINE_CHARACTERS = 64, 20_000
_LANES = 2000, 16_000, 128_000  # the most characters of a request in each lane but the last
_PAUSE_SHARE, _SHORTEST_PAUSE, _LONGEST_PAUSE = 0.02, 0.002, 0.1  # of a batch's time; seconds

Item = TypeVar("Item")
Answer = TypeVar("Answer")
Work = Callable[[list[Item]], Sequence[Answer]]
"""It gives an answer for each item. Requests share a batch where their work is equal."""


class _Request(NamedTuple):
    work: Work[Any, Any]
    items: list[Any]
    size: int
    answer: asyncio.Future[list[Any]]  # cancelled when its client leaves


class Batcher:
    """A request waits only behind others of about its size: each lane has a thread, and they take turns at a model."""

    def __init__(self, most_queued: int) -> None:
        self._most_queued, self.queued = most_queued, 0
        self._lanes: dict[tuple[str, int], _Lane] = {}

    async def analyze(self, scorer: Scorer, texts: list[str]) -> list[Result]:
        return await self._read(scorer, scorer.analyze, texts)

    async def censor(self, scorer: Scorer, texts: list[str], mask: str) -> list[str]:
        return await self._read(scorer, partial(scorer.censor, mask=mask), texts)

    async def _read(self, scorer: Scorer, work: Callable[[list[str]], list[Answer]], texts: list[str]) -> list[Answer]:
        characters = sum(map(len, texts))
        if scorer.abilities.is_cheap and len(texts) <= _INLINE_TEXTS and characters <= _INLINE_CHARACTERS:
            return work(texts)  # quicker than handing it to a thread
        return await self.queue("scorer", work, texts, characters)

    async def feed(self, stream: Stream, chunk: str, is_last: bool) -> str:
        """As `feed` or `close` of the stream, whose sentences join the other requests' batches."""
        sentences = stream.take(chunk, is_last)
        costly, size = stream.plan.costly if sentences else (), sum(map(len, sentences))
        return stream.release([await self.queue("scorer", ask, sentences, size) for ask in costly])

    async def queue(self, worker: str, work: Work[Item, Answer], items: list[Item], characters: int) -> list[Answer]:
        """Each `worker`, such as "translator", has lanes of its own, and is named if it fails."""
        load = max(len(items), characters // _QUEUED_CHARACTERS_FOR_A_TEXT, 1)
        if self.queued and self.queued + load > self._most_queued:
            raise ApiError(429, "The queue is full; try again shortly.")
        request = _Request(work, items, characters + len(items), asyncio.get_running_loop().create_future())
        if (lane := (worker, bisect_left(_LANES, request.size))) not in self._lanes:
            self._lanes[lane] = _Lane(worker)
        self._lanes[lane].add(request)
        self.queued += load
        try:
            return await request.answer
        finally:
            self.queued -= load


class _Lane:
    """A batch is whatever arrived while the last one ran. A lone client never waits for a timer.

    After a slow batch among several clients, it pauses for those that it has just answered. They would otherwise miss
    the next batch by a moment, and for ever run in two groups.
    """

    def __init__(self, name: str) -> None:
        self._name = name
        self._waiting: dict[asyncio.Future[list[Any]], _Request] = {}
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
                if not batch or (request.work == batch[0].work and size + request.size <= _BATCH_CHARACTERS):
                    batch.append(request)
                    size += request.size
            for request in batch:
                del self._waiting[request.answer]
            start = time.monotonic()
            await self._answer(batch)
            pause = min(_PAUSE_SHARE * (time.monotonic() - start), _LONGEST_PAUSE)
            if pause >= _SHORTEST_PAUSE and (len(batch) > 1 or self._waiting):
                await asyncio.sleep(pause)

    async def _answer(self, batch: list[_Request]) -> None:
        def is_wanted() -> bool:
            return not all(request.answer.done() for request in batch)

        items = [item for request in batch for item in request.items]
        try:
            results = iter(await asyncio.to_thread(_done, batch[0].work, items, is_wanted))
        except Exception as error:
            if len(batch) > 1:  # one bad request must not fail the others
                for request in batch:
                    await self._answer([request])
            elif is_wanted():
                # An exception's own words might quote the text.
                failure = ApiError(500, f"The {self._name} failed with {type(error).__name__}.")
                batch[0].answer.set_exception(ApiError(400, str(error)) if isinstance(error, InputError) else failure)
            return
        for request in batch:
            own = list(islice(results, len(request.items)))
            if not request.answer.done():
                request.answer.set_result(own)


def _done(work: Work[Item, Answer], items: list[Item], is_wanted: Callable[[], bool]) -> list[Answer]:
    SHARED_WORK.set(is_wanted)
    answers: list[Answer] = []
    for first in range(0, len(items), _BATCH_TEXTS):
        check_wanted()
        answers += work(items[first : first + _BATCH_TEXTS])
    if len(answers) != len(items):
        raise ValueError("there must be one result for each text")
    return answers
