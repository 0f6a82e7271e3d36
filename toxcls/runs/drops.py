"""Counts the rows that each of several densities would drop, and the entries in those rows."""

from bisect import bisect_left, insort
from collections import Counter
from collections.abc import Iterable
from typing import Any

LEVELS = 0.0, 1.0, 2.0, 5.0, 10.0, 20.0, 30.0, 50.0, 100.0
_COMMONEST = 5


class Drops:
    """A row is counted under the highest level that it exceeds. The state is plain JSON."""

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
