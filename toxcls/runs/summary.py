"""Counts verdicts and entries as a run goes, by group. The state is plain JSON, so that a run can be resumed."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from toxcls.errors import InputError
from toxcls.runs.drops import Drops

MAX_GROUPS = 100_000
_COMMONEST = 5
_DROPS = " drops"  # no group's name starts with a space


class Summary:
    def __init__(self, state: dict[str, Any] | None, signature: str, to_review: int = 0) -> None:
        self.signature, self.to_review = signature, to_review
        self._groups: dict[str, tuple[Counter[str], Counter[str]]] = {}
        self.drops = Drops()
        self.shards: Counter[str] = Counter()  # of a folder: "done" by this run, and "skipped" as finished before
        self.merge(state or {})
        self.resumed = self.verdicts.total()  # the rows that an earlier run had saved

    @property
    def state(self) -> dict[str, Any]:
        return {**self._groups, _DROPS: self.drops.state} if self.drops.state["rows"] else self._groups

    def merge(self, state: dict[str, Any]) -> None:
        for group, counts in state.items():
            if group == _DROPS:
                self.drops.merge(counts)
            else:
                for total, more in zip(self._group(group), counts, strict=True):
                    total.update(more)

    def add(self, verdict: str, entries: Iterable[str | None] = (), group: str = "", count: int = 1) -> None:
        verdicts, met = self._group(group)
        verdicts[verdict] += count
        for entry in filter(None, entries):
            met[entry] += 1

    def _group(self, group: str) -> tuple[Counter[str], Counter[str]]:
        if group not in self._groups:
            if len(self._groups) == MAX_GROUPS:
                raise InputError(f"--summary-by has met more than {MAX_GROUPS:,} groups; choose a coarser column")
            self._groups[group] = Counter(), Counter()
        return self._groups[group]

    @property
    def verdicts(self) -> Counter[str]:
        return self._total(0)

    def _total(self, part: int) -> Counter[str]:
        total: Counter[str] = Counter()
        for counts in self._groups.values():
            total.update(counts[part])
        return total

    def rows(self, alarm: str) -> list[dict[str, Any]]:
        """The whole, whose group is None, and then each group. `rate` is the share with the verdict `alarm`."""
        groups = sorted(self._groups.items()) if set(self._groups) - {""} else []
        return [
            {
                "group": group,
                "rows": verdicts.total(),
                "rate": verdicts[alarm] / max(verdicts.total() - verdicts["error"], 1),
                "verdicts": dict(verdicts),
                "entries": dict(entries.most_common(_COMMONEST)),
            }
            for group, (verdicts, entries) in [(None, (self._total(0), self._total(1))), *groups]
        ]
