"""Shares shards among the cores of this machine."""

import os
import threading
import time
from collections.abc import Generator, Sequence
from concurrent.futures import as_completed

from toxcls.runs.shards.worker import Job, Outcome, Shard, Worker
from toxcls.scorer import uses_models

_BYTES_WORTH_A_POOL = 16 << 20  # its processes take about a second to start
_worker: Worker  # in each process of the pool


class Cores:
    def __init__(self, job: Job, count: int | None) -> None:
        self._job, self._count, self._here = job, count, Worker(job)
        self.signature, self.flags = self._here.signature(), self._here.flags

    def do(self, shards: Sequence[Shard]) -> Generator[Outcome, None, None]:
        # Unlike the standard pools, loky neither forks a process with threads nor runs the user's script again.
        from loky import ProcessPoolExecutor, cpu_count

        one_is_enough = uses_models(self._job.recipe.options.get("scorer", ()))  # torch takes all cores itself
        one_is_enough |= sum(each.stamp.size for each in shards) < _BYTES_WORTH_A_POOL
        count = min(self._count or (1 if one_is_enough else cpu_count()), len(shards))
        if count < 2:
            yield from map(self._here.do, shards)
            return
        threads = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], str(max(cpu_count() // count, 1)))
        arguments = self._job, self.signature, os.getpid()
        pool, is_done = ProcessPoolExecutor(count, initializer=_start, initargs=arguments, env=threads), False
        try:
            yield from (each.result() for each in as_completed([pool.submit(_do, shard) for shard in shards]))
            is_done = True
        finally:
            pool.shutdown(kill_workers=not is_done)


def _start(job: Job, signature: str, parent: int) -> None:
    global _worker
    threading.Thread(target=_end_with, args=[parent], daemon=True).start()
    _worker = Worker(job)
    if _worker.signature() != signature:
        raise RuntimeError("the lists or models changed while the run started")


def _end_with(parent: int) -> None:
    """A killed run must leave no worker behind, to write beside the next run's."""
    while os.getppid() == parent:
        time.sleep(0.1)
    os._exit(1)


def _do(shard: Shard) -> Outcome:
    return _worker.do(shard)
