"""Shares shards among Ray actors. Only names and counts pass through the driver, which loads no model."""

import os
from collections import Counter, deque
from collections.abc import Generator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from toxcls.errors import InputError, first_line
from toxcls.runs.shards.folders import OnDisk
from toxcls.runs.shards.ledger import on_any_device
from toxcls.runs.shards.worker import Job, Outcome, Shard, Worker
from toxcls.scorer import uses_models

_TRIES = 3
_CPUS_FOR_A_MODEL = 4


class _Actor:
    def start(self, job: Job, folder: Path, proxies: dict[str, str]) -> str:
        os.environ.update(proxies)
        with suppress(OSError):
            os.chdir(folder)  # for the relative names of lists and models
        self._worker = Worker(job)
        self._needed = [each.folder.drafts for each in job.mirrors if isinstance(each.folder, OnDisk)]
        self._needed += [job.source.path] if isinstance(job.source, OnDisk) else []
        return self._worker.signature()

    def flags(self, texts: list[str]) -> list[bool]:
        return self._worker.flags(texts)

    def do(self, shard: Shard) -> Outcome:
        if missing := [path for path in self._needed if not path.is_dir()]:
            raise InputError(f"it cannot see {missing[0]}; use a folder that all nodes share, or an object store")
        return self._worker.do(shard)


class Cluster:
    """Ray must be running. An actor gets a shard only when it is ready and free, so none waits on a lost node."""

    def __init__(self, job: Job, count: int | None, proxies: dict[str, str]) -> None:
        import ray

        self._count, needs = _plan(job, count)
        self._class = ray.remote(scheduling_strategy="SPREAD", **needs)(_Actor)
        self._arguments = ray.put(job), Path.cwd(), proxies
        self._calls: dict[Any, tuple[Any, Shard | None]] = {}  # with no shard, the actor is starting
        self._false_starts = 0
        self._hire()
        while not (first := self._next())[2]:
            pass
        self._free, self.signature = [first[0]], first[2]

    def flags(self, texts: list[str]) -> list[bool]:
        import ray

        return list(ray.get(self._free[0].flags.remote(texts)))

    def do(self, shards: Sequence[Shard]) -> Generator[Outcome, None, None]:
        waiting, free, left, deaths = deque(shards), self._free, len(shards), Counter[str]()
        for _ in range(min(self._count, left) - len(free) - len(self._calls)):
            self._hire()
        while left:
            while waiting and free:
                actor, due = free.pop(), waiting.popleft()
                self._calls[actor.do.remote(due)] = actor, due
            actor, shard, answer = self._next()
            if answer:
                free.append(actor)
            if shard is None:
                if answer and on_any_device(answer) != on_any_device(self.signature):
                    raise InputError(f"Ray workers have different lists or models: {answer} and {self.signature}")
            elif answer or deaths[shard.name] == _TRIES - 1:
                left -= 1
                death = RuntimeError(f"{shard.name}: {_TRIES} Ray workers died over it")
                yield answer or Outcome(shard.name, {}, [], death)
            else:
                deaths[shard.name] += 1
                waiting.appendleft(shard)

    def _hire(self) -> None:
        actor = self._class.remote()
        self._calls[actor.start.remote(*self._arguments)] = actor, None

    def _next(self) -> tuple[Any, Shard | None, Any]:
        """The next call to end. Its answer is None if the actor died, and another is then on its way."""
        import ray
        from ray.exceptions import RayActorError, RayTaskError

        [call], _ = ray.wait(list(self._calls))
        actor, shard = self._calls.pop(call)
        try:
            answer = ray.get(call)
        except RayTaskError as error:
            kind = InputError if isinstance(error.cause, InputError) else RuntimeError
            raise kind(f"on a Ray worker: {first_line(error.cause)}") from None
        except (RayActorError, ray.exceptions.OutOfMemoryError) as error:
            self._false_starts += shard is None
            if self._false_starts >= _TRIES * self._count:
                raise RuntimeError(f"Ray's workers die as they start: {first_line(error)}") from None
            ray.kill(actor)  # it may only be out of reach
            self._hire()
            return actor, shard, None
        return actor, shard, answer


def _plan(job: Job, count: int | None) -> tuple[int, dict[str, int]]:
    """How many actors, and what each takes."""
    import ray

    resources, options = ray.cluster_resources(), job.recipe.options
    cpus, gpus = int(resources.get("CPU", 0)), int(resources.get("GPU", 0))
    if not uses_models(options.get("scorer", ())):
        return count or max(cpus, 1), {"num_cpus": 1}
    device = options.get("device") or ("cuda" if gpus else "cpu")
    if str(device).startswith("cuda"):
        return count or max(gpus, 1), {"num_cpus": 1, "num_gpus": 1}
    sizes = [int(node["Resources"].get("CPU", 0)) for node in ray.nodes() if node["Alive"]]
    share = max(min(_CPUS_FOR_A_MODEL, cpus // (count or 1), *filter(None, sizes)), 1)
    return count or max(sum(size // share for size in sizes), 1), {"num_cpus": share}
