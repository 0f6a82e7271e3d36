"""Rows that a reviewer has already accepted as a whole."""

from dataclasses import replace

from resetox.translation.result import Translation
from toxcls.compare.judge import Judge


def with_approval(row: Translation, judge: Judge) -> Translation:
    """An accepted text needs no review, and an accepted suggestion is put in."""
    if row.suggestion and judge.decisions.accepts(row.source, row.suggestion):
        return replace(row, translation=row.suggestion, suggestion=None, status="mitigated", warnings=[], review=False)
    if row.status != "failed" and judge.decisions.accepts(row.source, row.translation):
        return replace(row, warnings=[], review=False)
    return row
