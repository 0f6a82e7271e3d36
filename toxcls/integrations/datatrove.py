"""A filter step for datatrove."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from datatrove.data import Document
from datatrove.pipeline.filters.base_filter import BaseFilter

from toxcls.errors import InputError
from toxcls.files.density import cheapest_task, check_density, is_too_toxic
from toxcls.files.tasks import Scoring
from toxcls.formats.table import Record


class ToxicityFilter(BaseFilter):  # type: ignore[misc]
    """Drops what `toxcls filter` would. `lang_column` is a key of the metadata, and `options` are those of `load`.

    A document that no scorer reads stops the pipeline, or with `on_error="mark"` is dropped as "unread".
    """

    name = "toxcls"

    def __init__(
        self,
        scorer: str | Sequence[str] | None = None,
        *,
        max_density: float | None = None,
        lang_column: str | None = None,
        on_error: str = "stop",
        exclusion_writer: Any = None,
        batch_size: int = 256,
        **options: Any,
    ) -> None:
        super().__init__(exclusion_writer, batch_size)
        if on_error not in ("stop", "mark"):
            raise InputError(f"on_error must be stop or mark, not {on_error!r}")
        self.max_density, self.lang_column, self.on_error = check_density(max_density), lang_column, on_error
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
        records = self._task([(doc.text, self._language_of(doc)) for doc in batch])
        return list(map(self._verdict, batch, records))

    def _language_of(self, doc: Document) -> str:
        """datatrove's own detector puts the script beside the language, as `language_script`."""
        language, script = doc.metadata.get(self.lang_column), doc.metadata.get(f"{self.lang_column}_script")
        return f"{language}_{script}" if language and script else str(language or "")

    def _verdict(self, doc: Document, record: Record) -> bool | tuple[bool, str]:
        if "error" in record:
            if self.on_error == "stop":
                raise InputError(f'document {doc.id}: {record["error"]}; on_error="mark" drops such documents')
            return False, "unread"
        if not is_too_toxic(record, self.max_density):
            return True
        if self.exclusion_writer:
            doc.metadata["toxcls_entries"] = sorted({each["entry"] for each in record["matches"] if each["entry"]})
        return False, "toxic"
