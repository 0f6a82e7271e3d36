"""Lets concurrent requests share a model's batch."""

import asyncio
from collections import deque

from toxcls.errors import InputError
from toxcls.scorer import Result, Scorer
from toxcls.server.errors import ApiError

_BATCH_TEXTS = 512
_QUEUED_CHARACTERS_FOR_A_TEXT = 2000
_INLINE_TEXTS, _INLINE_CHARACTERS = 64, 20_000


class Batcher:
    """Nothing waits for a timer: a batch is whatever arrived while the last one ran."""

    def __init__(self, scorer: Scorer, most_queued: int) -> None:
        self.scorer, self._most_queued, self.queued = scorer, most_queued, 0
        self._waiting: deque[tuple[list[str], asyncio.Future[list[Result]]]] = deque()
        self._worker: asyncio.Task[None] | None = None

    async def analyze(self, texts: list[str]) -> list[Result]:
        characters = sum(map(len, texts))
        if self.scorer.abilities.is_cheap and len(texts) <= _INLINE_TEXTS and characters <= _INLINE_CHARACTERS:
            return self.scorer.analyze(texts)  # quicker than handing it to a thread
        load = max(len(texts), characters // _QUEUED_CHARACTERS_FOR_A_TEXT, 1)
        if self.queued and self.queued + load > self._most_queued:
            raise ApiError(429, "The queue is full; try again shortly.")
        future: asyncio.Future[list[Result]] = asyncio.get_running_loop().create_future()
        self._waiting.append((texts, future))
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._work())
        self.queued += load
        try:
            return await future
        finally:
            self.queued -= load

    async def _work(self) -> None:
        while self._waiting:
            batch, size = [], 0
            while self._waiting and size < _BATCH_TEXTS:
                batch.append(self._waiting.popleft())
                size += len(batch[-1][0])
            await self._answer(batch)

    async def _answer(self, batch: list[tuple[list[str], asyncio.Future[list[Result]]]]) -> None:
        try:
            results = iter(await asyncio.to_thread(self.scorer.analyze, [text for texts, _ in batch for text in texts]))
        except Exception as error:
            if len(batch) > 1:  # one bad request must not fail the others
                for request in batch:
                    await self._answer([request])
            elif not batch[0][1].done():
                # An exception's own words might quote the text.
                failure = ApiError(500, f"The scorer failed with {type(error).__name__}.")
                batch[0][1].set_exception(ApiError(400, str(error)) if isinstance(error, InputError) else failure)
            return
        for texts, future in batch:
            own = [next(results) for _ in texts]
            if not future.done():
                future.set_result(own)
