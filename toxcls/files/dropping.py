"""Which rows `filter` drops, and its quick way through plain text."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from toxcls.files.density import DensityScoring, is_too_toxic
from toxcls.files.tasks import Scoring, unread_error
from toxcls.formats.read.text_file import ENCODING_HINT
from toxcls.formats.table import BadRowError, Record
from toxcls.runs.blocks import Block, read_blocks
from toxcls.runs.checkpoints import ResumableWriter
from toxcls.runs.inputs import Input
from toxcls.runs.output import Output
from toxcls.runs.pipeline import progress
from toxcls.runs.summary import Summary
from toxcls.text.threads import in_order


class Rule(NamedTuple):
    keep: str
    max_difference: int | None
    max_density: float | None

    def fault(self, record: Record) -> str | None:
        if self.max_difference is not None:
            source, target = _count(record["source_matches"]), _count(record["target_matches"])
            differs = abs(source - target) > self.max_difference
            return f"{source} matches in the source, {target} in the target" if differs else None
        if not is_too_toxic(record, self.max_density):
            return None
        return "toxic" if self.max_density is None else f"{record['density']:.1f} matches in 1,000 words"

    def add_row(self, summary: Summary, record: Record, has_density: bool, group: str = "") -> str | None:
        """Counts it, and gives its fault."""
        entries = [each["entry"] for key in record if key.endswith("matches") for each in record[key]]
        summary.add("toxic" if (fault := self.fault(record)) else "clean", entries, group)
        if has_density:
            summary.drops.include(self.max_density)
            summary.drops.add(record.get("density", 0.0), record.get("entries", ()))
        return fault


def _count(matches: list[Record]) -> int:
    """A classifier's windows say only that there is a match."""
    return sum(each["entry"] is not None for each in matches) or min(len(matches), 1)


def filter_blocks(
    source: Input, task: Scoring, rule: Rule, output: Output, writer: ResumableWriter, is_quiet: bool
) -> Summary:
    """Many times quicker than row by row. Only for their density do the lines with a match become rows."""
    summary = Summary(writer.state, task.signature)
    with progress(writer.rows_done, hidden=is_quiet) as advance:
        for block, toxic in _scored(read_blocks(source, skip=writer.rows_done), task.scorer):
            flagged = np.flatnonzero(toxic).tolist()
            summary.add("clean", count=len(toxic) - len(flagged))
            if isinstance(task, DensityScoring):
                summary.drops.add_clean(len(toxic) - len(flagged))
                for at, record in zip(flagged, task([(block.line(at),) for at in flagged]), strict=True):
                    toxic[at] = bool(rule.add_row(summary, record, has_density=True))
            else:
                summary.add("toxic", count=len(flagged))
            output.write_bytes(block.selected(toxic == (rule.keep == "toxic")))
            writer.advance(len(toxic), summary.state)
            advance(len(toxic))
    return summary


def _scored(blocks: Iterable[Block], scorer: Any) -> Iterator[tuple[Block, NDArray[np.bool_]]]:
    """Which lines are toxic, as far as the first bad one."""
    for block, toxic, error in in_order(partial(_scored_block, scorer), blocks):
        yield block._replace(edges=block.edges[: len(toxic) + 1]), toxic
        if error:
            raise error


def _scored_block(scorer: Any, block: Block) -> tuple[Block, NDArray[np.bool_], BadRowError | None]:
    foreign = np.zeros(len(block.edges) - 1, np.bool_)
    try:
        toxic = scorer.score_utf8(block.data, block.edges, foreign) >= scorer.threshold
    except UnicodeError:
        _, toxic, error = _scored_block(scorer, block.valid_start())
        return block, toxic, error or block.error(len(toxic), f"not valid in its encoding; {ENCODING_HINT}")
    if not (unread := foreign & ~toxic).any():
        return block, toxic, None
    at = int(unread.argmax())
    return block, toxic[:at], block.error(at, unread_error(scorer, block.line(at)))
