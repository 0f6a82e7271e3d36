"""What the pipeline runs: anything that gives a result for each of a batch of rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

from toxcls.formats.table import Record
from toxcls.runs.saved import Settings

Texts = tuple[str, ...]


class RowTask(Protocol):
    @property
    def signature(self) -> str: ...

    def __call__(self, rows: Sequence[Texts]) -> list[Record]:
        """A row's result, or {"error": why} if that row alone is bad."""

    def flags(self, texts: list[str]) -> list[bool]:
        """Which of these texts are toxic. They are no rows, but what a reader's guess left out."""


@dataclass
class Job:
    """What a command does with rows. It travels to a worker without its task, which may hold a model."""

    task_class: Callable[..., RowTask]
    options: dict[str, Any]
    settings: Settings  # the command's name, and whatever else of its own shapes the rows
    batch_size: int = 8192
    uses_models: bool = True  # so that a worker needs several cores, or a GPU

    @cached_property
    def task(self) -> RowTask:
        return self.task_class(**self.options)

    @property
    def signature(self) -> str:
        return self.task.signature

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "task"}
