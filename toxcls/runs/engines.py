"""Where a pool's processes come from: this machine's cores, or Ray."""

import logging
import os
import socket
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, closing, contextmanager, redirect_stdout, suppress
from functools import partial
from pathlib import Path
from typing import Any

from toxcls.errors import InputError, missing_extra
from toxcls.runs.pool import Pool
from toxcls.runs.task import Job

_CPUS_FOR_A_MODEL = 4


def local_pool(worker: Any, size: int | None, most: int) -> closing[Pool]:
    """With no `size`, a process for each core."""
    # Unlike the standard pools, loky neither forks a process with threads nor runs the user's script again.
    from loky import ProcessPoolExecutor, cpu_count

    size = min(size or cpu_count(), most)
    threads = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], str(max(cpu_count() // size, 1)))
    spawn = partial(ProcessPoolExecutor, 1, initializer=_end_with, initargs=[os.getpid()], env=threads)
    return closing(Pool(worker, spawn, size, worker.signature, works_here=True))


def _end_with(parent: int) -> None:
    """A killed run must leave no worker behind, to write beside the next run's."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def ray_pool(worker: Any, job: Job, address: str | None, size: int | None, signature: str = "") -> Iterator[Pool]:
    """Joins a cluster, or starts one here. The actors end with the connection."""
    # Ray reads these as it is imported.
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    if not address:
        os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # on any system, this keeps to loopback
    try:
        import ray
    except ImportError:
        raise missing_extra("--engine ray", "ray") from None
    with ExitStack() as stack:
        stack.enter_context(redirect_stdout(sys.stderr))  # Ray prints its notices where our rows go
        proxies = {} if address else stack.enter_context(_without_plain_http())
        here = {} if address else {"include_dashboard": False}
        ray.init(address or "local", logging_level=logging.ERROR, log_to_driver=False, **here)
        stack.callback(ray.shutdown)
        size, needs = _ray_plan(job, size)
        actor = partial(ray.remote(scheduling_strategy="SPREAD", **needs)(_Actor).remote, Path.cwd(), proxies)
        yield Pool(worker, lambda: _RayProcess(actor()), size, signature, works_here=False)


@contextmanager
def _without_plain_http() -> Iterator[dict[str, str]]:
    """Ray asks cloud metadata addresses as it starts, and has no setting against it. Gives the user's own proxies."""
    usual = {name: os.environ.get(name, os.environ.get(name.upper(), "")) for name in ("http_proxy", "no_proxy")}
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))  # held, but not listening
        os.environ.update(
            http_proxy=f"http://127.0.0.1:{refusing.getsockname()[1]}", no_proxy="localhost,127.0.0.1,::1"
        )
        try:
            yield usual
        finally:
            os.environ.update(usual)


def _ray_plan(job: Job, size: int | None) -> tuple[int, dict[str, int]]:
    """How many actors, and what each takes."""
    import ray

    nodes = [node["Resources"] for node in ray.nodes() if node["Alive"] and node["Resources"].get("CPU", 0) >= 1]
    cores, gpus = [int(node["CPU"]) for node in nodes], sum(int(node.get("GPU", 0)) for node in nodes)
    cpus, device = sum(cores), str(job.options.get("device") or "auto")
    if not job.uses_models:
        return size or max(cpus, 1), {"num_cpus": 1}
    if device.startswith("cuda") or (device == "auto" and gpus):
        if not gpus:
            raise InputError(f"--device {device} needs a GPU, and Ray has none; start a node with one, or leave it out")
        if device not in ("auto", "cuda", "cuda:0"):
            raise InputError(f"Ray chooses each worker's GPU, so give --device cuda, not {device}")
        return min(size or gpus, gpus), {"num_cpus": 1, "num_gpus": 1}
    share = max(min(_CPUS_FOR_A_MODEL, cpus // (size or 1), *cores), 1)
    return size or max(sum(each // share for each in cores), 1), {"num_cpus": share}


class _Actor:
    def __init__(self, folder: Path, proxies: dict[str, str]) -> None:
        os.environ.update(proxies)
        with suppress(OSError):
            os.chdir(folder)  # for the relative names of lists and models

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        return function(*arguments)


class _RayProcess:
    def __init__(self, actor: Any) -> None:
        self._actor = actor

    def submit(self, function: Callable[..., Any], /, *arguments: Any) -> Future[Any]:
        future: Future[Any] = self._actor.call.remote(function, *arguments).future()
        return future

    def shutdown(self, *, wait: bool, kill_workers: bool) -> None:
        import ray

        ray.kill(self._actor)
