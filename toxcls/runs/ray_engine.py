"""Does a task's batches on Ray."""

import logging
import os
import socket
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from typing import Any

from toxcls.errors import InputError, first_line, missing_extra
from toxcls.formats.table import Record
from toxcls.runs.inputs import Item
from toxcls.runs.task import DoneBatches, Recipe, RowTask
from toxcls.scorer import uses_models
from toxcls.text.batches import batches

_BATCHES_FOR_EACH_CPU = 4


@contextmanager
def ray_running(address: str | None) -> Iterator[dict[str, str]]:
    """Joins a cluster, or starts one here. Gives the proxies that its workers are to use."""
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
        yield proxies


def on_ray(recipe: Recipe, signature: str, pending: Iterable[list[Item]], address: str | None) -> DoneBatches:
    """Reading, writing and resuming stay here, so the rows are those of the local engine, in its order."""
    with ray_running(address) as proxies:
        try:
            import ray.data
            from ray import cloudpickle
        except ImportError:
            raise missing_extra("--engine ray", "ray") from None
        logging.getLogger("ray.data").setLevel(logging.CRITICAL)
        ray.data.DataContext.get_current().enable_progress_bars = False
        resources = ray.cluster_resources()
        uses_model = "model" in recipe.options or uses_models(recipe.options.get("scorer", ()))
        gpus = int(uses_model and resources.get("GPU", 0) >= 1 and recipe.options.get("device") != "cpu")
        arguments = cloudpickle.dumps(recipe), signature, proxies
        for wave in batches(pending, _BATCHES_FOR_EACH_CPU * int(resources["CPU"]), lambda _: 0):  # a bad row ends one
            tasks = [
                {"at": at, "rows": cloudpickle.dumps([item.texts for item in each])} for at, each in enumerate(wave)
            ]
            dataset = ray.data.from_items(tasks, override_num_blocks=len(tasks))
            # Tasks, not actors: Ray runs one again if its worker dies, and workers outlive a wave.
            done = dataset.map(_on_a_worker, fn_args=arguments, num_cpus=1, num_gpus=gpus, max_calls=0).take_all()
            for batch, row in zip(wave, sorted(done, key=lambda row: row["at"]), strict=True):
                if isinstance(results := cloudpickle.loads(row["results"]), Exception):
                    raise results
                yield batch, results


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


_loaded: dict[str, RowTask] = {}  # in each worker


def _on_a_worker(batch: dict[str, Any], recipe: bytes, signature: str, proxies: dict[str, str]) -> dict[str, Any]:
    from ray import cloudpickle

    os.environ.update(proxies)
    results: list[Record] | Exception
    try:
        if signature not in _loaded:
            task = cloudpickle.loads(recipe).make()
            if task.signature != signature:
                raise InputError(
                    f"a Ray worker has other lists, models or --precision than this machine: {task.signature}"
                )
            _loaded.clear()
            _loaded[signature] = task
        results = _loaded[signature](cloudpickle.loads(batch["rows"]))
    except Exception as error:
        results = error if isinstance(error, InputError) else RuntimeError(f"on a Ray worker: {first_line(error)}")
    return {"at": batch["at"], "results": cloudpickle.dumps(results)}
