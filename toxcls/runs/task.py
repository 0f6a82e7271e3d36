"""What the pipeline runs: anything that gives a result for each of a batch of rows."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, Protocol

from toxcls.formats.table import Record
from toxcls.runs.inputs import Item

Texts = tuple[str, ...]
DoneBatches = Iterator[tuple[list[Item], list[Record]]]


class RowTask(Protocol):
    @property
    def signature(self) -> str: ...

    def __call__(self, rows: Sequence[Texts]) -> list[Record]:
        """A row's result, or {"error": why} if that row alone is bad."""

    def flags(self, texts: list[str]) -> list[bool]:
        """Which of these texts are toxic. They are no rows, but what a reader's guess left out."""


class Recipe(NamedTuple):
    """How to make a task. It travels to a worker in place of a model."""

    task_class: Callable[..., RowTask]
    options: dict[str, Any]
    uses_models: bool = True  # so that a worker needs several cores, or a GPU

    def make(self) -> RowTask:
        return self.task_class(**self.options)
