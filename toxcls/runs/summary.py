"""Counts verdicts and entries as a run goes, by group. The state is plain JSON, so that a run can be resumed."""

from bisect import bisect_left, insort
from collections import Counter
from collections.abc import Iterable
from typing import Any

from toxcls.errors import InputError

MAX_GROUPS = 100_000
LEVELS = 0.0, 1.0, 2.0, 5.0, 10.0, 20.0, 30.0, 50.0, 100.0
_COMMONEST = 5
_DROPS, _DELETED = " drops", " deleted"  # no group's name starts with a space


class Drops:
    """The rows that each of several densities would drop. A row is counted under the highest level that it exceeds."""

    def __init__(self) -> None:
        self.state: dict[str, Any] = {"rows": 0, "above": {}}
        self._levels = list(LEVELS)

    def include(self, level: float | None) -> None:
        """Before any row is added."""
        if level and level not in self._levels:
            insort(self._levels, level)

    def add_clean(self, count: int) -> None:
        self.state["rows"] += count

    def add(self, density: float, entries: Iterable[str]) -> None:
        self.state["rows"] += 1
        if density:
            self._count(str(self._levels[bisect_left(self._levels, density) - 1]), 1, dict.fromkeys(entries, 1))

    def merge(self, state: dict[str, Any]) -> None:
        self.state["rows"] += state["rows"]
        for level, (rows, entries) in state["above"].items():
            self._count(level, rows, entries)

    def _count(self, level: str, rows: int, entries: dict[str, int]) -> None:
        counts = self.state["above"].setdefault(level, [0, Counter()])
        counts[0] += rows
        counts[1].update(entries)

    def rows(self) -> list[dict[str, Any]]:
        """For each level from the lowest: the rows above it, and in how many of them the commonest entries stand."""
        table, dropped, met = [], 0, Counter[str]()
        for level in sorted({*self._levels, *map(float, self.state["above"])}, reverse=True):
            rows, entries = self.state["above"].get(str(level), (0, {}))
            dropped += rows
            met.update(entries)
            commonest = dict(sorted(met.items(), key=lambda each: (-each[1], each[0]))[:_COMMONEST])
            rate = dropped / max(self.state["rows"], 1)
            table.append({"max_density": level, "dropped": dropped, "rate": rate, "entries": commonest})
        return table[::-1] if self.state["rows"] else []


class Summary:
    def __init__(self, state: dict[str, Any] | None, signature: str, to_review: int = 0) -> None:
        self.signature, self.to_review = signature, to_review
        self._groups: dict[str, tuple[Counter[str], Counter[str]]] = {}
        self.drops, self.deleted = Drops(), 0  # the rows that lost or softened their source's swearing
        self.shards: Counter[str] = Counter()  # of a folder: "done" by this run, and "skipped" as finished before
        self.merge(state or {})
        self.resumed = self.verdicts.total()  # the rows that an earlier run had saved

    @property
    def state(self) -> dict[str, Any]:
        others = {_DROPS: self.drops.state["rows"] and self.drops.state, _DELETED: self.deleted}
        return self._groups | {name: each for name, each in others.items() if each}

    def merge(self, state: dict[str, Any]) -> None:
        for group, counts in state.items():
            if group == _DROPS:
                self.drops.merge(counts)
            elif group == _DELETED:
                self.deleted += counts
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
