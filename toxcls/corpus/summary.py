"""Counts verdicts and entries as a run goes, by group. The state is plain JSON, so that a run can be resumed."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from toxcls.errors import InputError

MAX_GROUPS = 100_000
_COMMONEST = 5


class Summary:
    def __init__(self, state: dict[str, Any] | None, signature: str, to_review: int = 0) -> None:
        self.signature, self.to_review = signature, to_review
        self.state: dict[str, tuple[Counter[str], Counter[str]]] = {
            group: (Counter(verdicts), Counter(entries)) for group, (verdicts, entries) in (state or {}).items()
        }

    def add(self, verdict: str, entries: Iterable[str | None] = (), group: str = "", count: int = 1) -> None:
        if group not in self.state:
            if len(self.state) == MAX_GROUPS:
                raise InputError(f"--summary-by has met more than {MAX_GROUPS:,} groups; choose a coarser column")
            self.state[group] = Counter(), Counter()
        self.state[group][0][verdict] += count
        for entry in filter(None, entries):
            self.state[group][1][entry] += 1

    @property
    def verdicts(self) -> Counter[str]:
        return self._total(0)

    def _total(self, part: int) -> Counter[str]:
        total: Counter[str] = Counter()
        for counts in self.state.values():
            total.update(counts[part])
        return total

    def rows(self, alarm: str) -> list[dict[str, Any]]:
        """The whole, whose group is None, and then each group. `rate` is the share with the verdict `alarm`."""
        groups = sorted(self.state.items()) if set(self.state) - {""} else []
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
