"""Where batches are worked on: in this process, or on Ray."""

import logging
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, redirect_stdout
from itertools import islice
from typing import Any, NamedTuple, Protocol

from toxcls.corpus.encoders import Record
from toxcls.corpus.reading import Item
from toxcls.errors import InputError, first_line

Texts = tuple[str, ...]
Done = Iterator[tuple[list[Item], list[Record]]]

_BATCHES_FOR_EACH_CPU = 4


class Work(Protocol):
    @property
    def signature(self) -> str: ...

    def __call__(self, rows: Sequence[Texts]) -> list[Record]:
        """A row's result, or {"error": why} if that row alone is bad."""


class Recipe(NamedTuple):
    """Travels to a worker in place of a model."""

    make: Callable[..., Work]
    options: dict[str, Any]


def locally(work: Work, batches: Iterable[list[Item]]) -> Done:
    return ((batch, work([item.texts for item in batch])) for batch in batches)


def on_ray(
    recipe: Recipe, signature: str, batches: Iterable[list[Item]], address: str | None, uses_model: bool
) -> Done:
    """Reading, writing and resuming stay here, so the rows are those of the local engine, in its order."""
    try:
        import ray.data
        from ray import cloudpickle
    except ImportError:
        raise InputError("--engine ray needs the `ray` extra; in a checkout: pip install '.[ray]'") from None
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    if not address:
        os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # on any system, this keeps to loopback
    with ExitStack() as stack:
        stack.enter_context(redirect_stdout(sys.stderr))  # Ray prints its notices where our rows go
        here = {} if address else {"include_dashboard": False}
        ray.init(address or "local", logging_level=logging.ERROR, log_to_driver=False, **here)
        stack.callback(ray.shutdown)
        logging.getLogger("ray.data").setLevel(logging.CRITICAL)
        ray.data.DataContext.get_current().enable_progress_bars = False
        resources, pending = ray.cluster_resources(), iter(batches)
        gpus = int(uses_model and resources.get("GPU", 0) >= 1 and recipe.options.get("device") != "cpu")
        arguments = cloudpickle.dumps(recipe), signature
        while wave := list(islice(pending, _BATCHES_FOR_EACH_CPU * int(resources["CPU"]))):
            tasks = [
                {"at": at, "rows": cloudpickle.dumps([item.texts for item in each])} for at, each in enumerate(wave)
            ]
            dataset = ray.data.from_items(tasks, override_num_blocks=len(tasks))
            # Tasks, not actors: Ray runs one again if its worker dies, and workers outlive a wave.
            done = dataset.map(_work, fn_args=arguments, num_cpus=1, num_gpus=gpus, max_calls=0).take_all()
            for batch, row in zip(wave, sorted(done, key=lambda row: row["at"]), strict=True):
                if isinstance(results := cloudpickle.loads(row["results"]), Exception):
                    raise results
                yield batch, results


_loaded: dict[str, Work] = {}  # in each worker


def _work(task: dict[str, Any], recipe: bytes, signature: str) -> dict[str, Any]:
    from ray import cloudpickle

    results: list[Record] | Exception
    try:
        if signature not in _loaded:
            make, options = cloudpickle.loads(recipe)
            work = make(**options)
            if work.signature != signature:
                raise InputError(
                    f"a Ray worker has other lists, models or --precision than this machine: {work.signature}"
                )
            _loaded.clear()
            _loaded[signature] = work
        results = _loaded[signature](cloudpickle.loads(task["rows"]))
    except Exception as error:
        results = error if isinstance(error, InputError) else RuntimeError(f"on a Ray worker: {first_line(error)}")
    return {"at": task["at"], "results": cloudpickle.dumps(results)}
