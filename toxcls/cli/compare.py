"""`toxcls compare`."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import click

from toxcls.cli import common, running, scorers
from toxcls.corpus.encoders import Printed, Record
from toxcls.corpus.engines import Recipe
from toxcls.corpus.output import printable
from toxcls.corpus.reading import Item, open_pairs
from toxcls.corpus.results import Results
from toxcls.corpus.summary import Summary
from toxcls.corpus.work import Comparing


@click.command()
@common.pair_options
@scorers.direction_options
@scorers.scorer_options
@scorers.faithfulness_options
@running.output_options("table", "table")
@running.summary_options
@click.option("--fail-on-toxic", is_flag=True, help="Exit with status 1 if any pair has the verdict `added`.")
def compare(
    files: Sequence[str], source_column: str | None, target_column: str | None, fail_on_toxic: bool, **flags: Any
) -> int:
    """Say whether each translation added, deleted or kept toxicity. FILES are two aligned files, or one table.

    \b
    Examples:
      toxcls compare --src-lang en --tgt-lang fr corpus.en corpus.fr
      toxcls compare --src-lang en --tgt-lang de pairs.tsv --source-column 2 --target-column 3 --summary
    """
    run, reading = running.Run.of(flags), common.reading_of(flags)
    source = open_pairs(common.input_names(files, ()), source_column, target_column, reading, *run.group_columns)
    form = run.chosen("table")
    encoder = Printed(partial(_block, terminal=run.on_terminal)) if form == "table" else form
    fields = ["verdict", "source_matches", "target_matches"]
    results = Results(run.output, encoder, source, ["source", "target"], fields, run.raw_cells)
    outputs = [] if run.summary and not run.output else [results]

    def deliver(items: list[Item], records: list[Record], summary: Summary) -> None:
        for item, record in zip(items, records, strict=True):
            if record:
                added = [match["entry"] for match in record["target_matches"] if not match["reason"]]
                summary.add(record["verdict"], added, run.group_of(item))
        for output in outputs:
            output.add(items, records)

    scorers.quieten_libraries()
    summary = run.go(source, outputs, Recipe(Comparing, scorers.keywords(flags)), deliver, batch_size=1024)
    if run.summary:
        run.print_summary(summary, "added")
    else:
        common.hint(running.counted(summary.verdicts) or "no rows")
    return running.exit_status(summary, "added", fail_on_toxic)


def _block(row: Record, terminal: bool) -> str:
    if row["verdict"] is None:
        return f"error    {printable(row['error'])}\n"
    source, target = (common.highlighted(row[side], row[f"{side}_matches"], terminal) for side in ("source", "target"))
    notes = "".join(f"{'':<8} {common.accounted(row['target'], each)}\n" for each in row["target_matches"])
    return f"{row['verdict']:<8} {source}\n{'':<8} {target}\n{notes}"
