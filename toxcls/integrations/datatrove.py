"""A filter step for datatrove."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from datatrove.data import Document
from datatrove.pipeline.filters.base_filter import BaseFilter

from toxcls.errors import InputError
from toxcls.files.density import cheapest_task, check_density, is_too_toxic
from toxcls.files.tasks import Scoring


class ToxicityFilter(BaseFilter):  # type: ignore[misc]
    """Drops what `toxcls filter` would. `lang_column` is a key of the metadata, and `options` are those of `load`."""

    name = "toxcls"

    def __init__(
        self,
        scorer: str | Sequence[str] = "etox",
        *,
        max_density: float | None = None,
        lang_column: str | None = None,
        exclusion_writer: Any = None,
        batch_size: int = 256,
        **options: Any,
    ) -> None:
        super().__init__(exclusion_writer, batch_size)
        self.max_density, self.lang_column = check_density(max_density), lang_column
        self.options: dict[str, Any] = options | {"scorer": scorer, "by_language": bool(lang_column)}

    @cached_property
    def _task(self) -> Scoring:
        """Made in the worker, so that no model is pickled."""
        task_class = cheapest_task(
            needs_density=self.max_density is not None, needs_matches=bool(self.exclusion_writer)
        )
        return task_class(**self.options)

    def filter(self, doc: Document) -> bool | tuple[bool, str]:
        return self.filter_batch([doc])[0]

    def filter_batch(self, batch: list[Document]) -> list[bool | tuple[bool, str]]:
        rows = [(doc.text, str(doc.metadata.get(self.lang_column) or "")) for doc in batch]
        verdicts: list[bool | tuple[bool, str]] = []
        for doc, record in zip(batch, self._task(rows), strict=True):
            if "error" in record:
                raise InputError(f"document {doc.id}: {record['error']}")
            is_toxic = is_too_toxic(record, self.max_density)
            if is_toxic and self.exclusion_writer:
                doc.metadata["toxcls_entries"] = sorted({each["entry"] for each in record["matches"] if each["entry"]})
            verdicts.append((False, "toxic") if is_toxic else True)
        return verdicts
