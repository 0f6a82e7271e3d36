"""The flags that say what to write and where the work is done, and the summary that ends a run."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from toxcls.cli.shared.program import Command, flag_group, hint
from toxcls.formats.names import FORMATS
from toxcls.formats.write.json import json_line
from toxcls.runs.output import open_output
from toxcls.runs.pipeline import Run
from toxcls.runs.summary import Summary
from toxcls.text.display import aligned, counted, printable

FILE = click.Path(path_type=Path)
output_option = click.option("--output", "-o", type=FILE, help="Write to this file, which appears only when whole.")
ray_option = click.option("--ray-address", help="A Ray cluster.  [default: start one here]")


def output_options(default: str, *printed: str) -> Callable[[Command], Command]:
    forms = click.Choice([*printed, *FORMATS[1:]], case_sensitive=False)
    return flag_group(
        click.option("--format", "-f", type=forms, help=f"[default: by the output's name, else {default}]"),
        output_option,
        click.option("--resume", is_flag=True, help="Not needed: the same job goes on by itself."),
        click.option("--restart", is_flag=True, help="Discard the work that is saved for --output, and start anew."),
        click.option("--on-error", type=click.Choice(["stop", "mark"]), default="stop", help="What a bad row does."),
        click.option("--raw-cells", is_flag=True, help="Put no ' before CSV cells that a spreadsheet would run."),
    )


summary_options = flag_group(
    click.option("--summary", is_flag=True, help="Print the rate and the commonest entries, in place of the rows."),
    click.option("--summary-by", metavar="COLUMN", help="The same, for each value of a column."),
)
review_options = flag_group(
    click.option("--fail-on-review", is_flag=True, help="Exit with status 1 if a person should look at any row."),
    click.option("--fail-on-deleted", is_flag=True, help="Exit with status 1 if any swearing was lost or softened."),
)
html_option = click.option("--html", type=FILE, metavar="FILE", help="Also write a page for a reviewer here.")
parallel_options = flag_group(
    click.option("--engine", type=click.Choice(["local", "ray"]), default="local", help="Where the work is done."),
    ray_option,
    click.option("--include", metavar="PATTERN", help="In a folder, read only the shards whose paths match."),
    click.option("--workers", type=int, metavar="N", help="How many shards to do at once.  [default: all cores]"),
)


def end_run(summary: Summary, alarm: str, run: Run, to_stderr: bool = False) -> None:
    """Tells how it went, and prints the summary if the run asks for it. `alarm` is the verdict whose rate is given."""
    tell_of_run(summary)
    if not run.summary:
        return
    rows, drops = summary.rows(alarm), summary.drops.rows()
    if run.format in ("json", "jsonl") and not run.output and not to_stderr:
        lines = list(map(json_line, rows + drops))
    else:
        cells = [
            [
                row["group"] or "(all)",
                row["rows"],
                f"{row['rate']:.2%}",
                counted(row["verdicts"]),
                counted(row["entries"]),
            ]
            for row in rows
        ]
        heading = [run.summary_by or "", "rows", alarm, "verdicts", "commonest entries"]
        lines = [printable(line) + "\n" for line in [*aligned([heading, *cells]), *_table_of_drops(drops)]]
    if to_stderr:
        sys.stderr.writelines(lines)
    else:
        with open_output(None) as out:
            out.writelines(lines)


def _table_of_drops(drops: list[dict[str, Any]]) -> list[str]:
    cells = [
        [f"{row['max_density']:g}", row["dropped"], f"{row['rate']:.2%}", counted(row["entries"])] for row in drops
    ]
    heading = ["--max-density", "toxic", "share", "entries in the most of those rows"]
    return ["", *aligned([heading, *cells])] if drops else []


def tell_of_run(summary: Summary) -> None:
    if summary.resumed:
        hint(f"went on after the {summary.resumed} rows that were saved")
    if errors := summary.verdicts["error"]:
        hint(f"{errors} bad {'row' if errors == 1 else 'rows'} could not be judged")
    if total := summary.shards.total():
        hint(f"{summary.shards['done']} of {total} shards done now, and {summary.shards['skipped']} before")


def tally(summary: Summary) -> str:
    return (counted(summary.verdicts) or "no rows") + (f"; {summary.to_review} to review" if summary.to_review else "")
