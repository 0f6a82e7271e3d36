"""The run that every row-by-row command makes: read, work, write, count."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import click

from toxcls.cli import common
from toxcls.corpus import engines
from toxcls.corpus.encoders import Record
from toxcls.corpus.engines import Recipe, Work
from toxcls.corpus.lines import batches
from toxcls.corpus.output import json_line, open_output, printable
from toxcls.corpus.reading import FORMATS, Input, Item, format_of, refused
from toxcls.corpus.summary import Summary
from toxcls.corpus.table import Column
from toxcls.corpus.writing import Output, Writer
from toxcls.errors import InputError

Deliver = Callable[[list[Item], list[Record], Summary], None]


def output_options(default: str, *printed: str) -> Callable[[common.Command], common.Command]:
    forms = click.Choice([*printed, *FORMATS[1:]], case_sensitive=False)
    return common.options(
        click.option("--format", "-f", "form", type=forms, help=f"[default: by the output's name, else {default}]"),
        common.output_option,
        click.option("--resume", is_flag=True, help="Go on where a run with this --output was stopped."),
        click.option("--on-error", type=click.Choice(["stop", "mark"]), default="stop", help="What a bad row does."),
        click.option("--raw-cells", is_flag=True, help="Put no ' before CSV cells that a spreadsheet would run."),
    )


summary_options = common.options(
    click.option("--summary", is_flag=True, help="Print the rate and the commonest entries, in place of the rows."),
    click.option("--summary-by", metavar="COLUMN", help="The same, for each value of a column."),
)
engine_options = common.options(
    click.option("--engine", type=click.Choice(["local", "ray"]), default="local", help="Where the work is done."),
    click.option("--ray-address", help="A Ray cluster.  [default: start one here]"),
)


@dataclass
class Run:
    form: str | None = None
    output: Path | None = None
    resume: bool = False
    raw_cells: bool = False
    summary: bool = False
    summary_by: str | None = None
    engine: str = "local"
    ray_address: str | None = None
    signature: str = ""  # of the work, once it is done

    @classmethod
    def of(cls, flags: dict[str, Any]) -> "Run":
        """Takes its own flags out of `flags`."""
        run = cls(**{name: flags.pop(name) for name in cls.__dataclass_fields__ if name in flags})
        run.summary |= run.summary_by is not None
        if run.ray_address and run.engine != "ray":
            raise InputError("--ray-address needs --engine ray")
        return run

    @property
    def group_columns(self) -> list[Column]:
        """To be read last."""
        return [Column(self.summary_by, "--summary-by")] if self.summary_by else []

    def group_of(self, item: Item) -> str:
        return item.texts[-1].strip() or "(none)" if self.summary_by else ""

    @property
    def on_terminal(self) -> bool:
        return str(self.output) in ("None", "-") and sys.stdout.isatty()

    def chosen(self, default: str, *printed: str) -> str:
        named = format_of(self.output) if self.output else None
        return self.form or (named if named and (named != "text" or named in printed) else default)

    def writer(self, source: Input, outputs: Sequence[Output], recipe: Recipe, work: Work, job: object) -> Writer:
        guarded = [str(each) for name in ("lists", "allow") for each in recipe.options.get(name, ())]
        job = [work.signature, job, self.form, self.raw_cells, self.summary]
        return Writer(outputs, source, job, self.resume, guarded)

    def go(
        self,
        source: Input,
        outputs: Sequence[Output],
        recipe: Recipe,
        deliver: Deliver,
        job: object = None,
        batch_size: int = 8192,
        work: Work | None = None,
    ) -> Summary:
        """`deliver` writes a batch and counts its good rows. `job` holds any other setting that shapes the output."""
        work = work or recipe.make(**recipe.options)
        typed = "-" in source.names and sys.stdin.isatty()
        shown = self.on_terminal and bool(outputs)  # rows on the same terminal are progress enough
        with self.writer(source, outputs, recipe, work, job) as writer, progress(writer.rows_done, shown) as advance:
            summary = Summary(writer.state)
            pending = batches(islice(source, writer.rows_done, None), 1 if typed else batch_size, _length)
            if self.engine == "ray":
                uses_model = "model" in recipe.options or set(recipe.options["scorer"]) != {"etox"}
                done = engines.on_ray(recipe, work.signature, pending, self.ray_address, uses_model)
            else:
                done = engines.locally(work, pending)
            for items, results in done:
                for at, (item, result) in enumerate(zip(items, results, strict=True)):
                    if not item.error and "error" in result:
                        items[at] = item = refused(item, f"{item.place}: {result['error']}", source.reading)
                    if item.error:
                        results[at] = {}
                        summary.add("error", group=self.group_of(item))
                deliver(items, results, summary)
                writer.advance(len(items), summary.state)
                advance(len(items))
        self.signature = work.signature
        if errors := summary.verdicts["error"]:
            common.hint(f"{errors} bad row{'s' * (errors > 1)} could not be judged")
        return summary

    def print_summary(self, summary: Summary, alarm: str, to_stderr: bool = False) -> None:
        rows = summary.rows(alarm)
        if self.form in ("json", "jsonl") and not self.output and not to_stderr:
            lines = list(map(json_line, rows))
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
            heading = [self.summary_by or "", "rows", alarm, "verdicts", "commonest entries"]
            lines = [printable(line) + "\n" for line in common.aligned([heading, *cells])]
        if to_stderr:
            sys.stderr.writelines(lines)
        else:
            with open_output(None) as out:
                out.writelines(lines)


def counted(counts: dict[str, int]) -> str:
    return ", ".join(f"{count} {name}" for name, count in counts.items())


def exit_status(summary: Summary, alarm: str, fail_on_toxic: bool) -> int:
    """A row that could not be judged does not pass for clean."""
    verdicts = summary.verdicts
    return (common.TOXIC if verdicts[alarm] else common.BAD_INPUT if verdicts["error"] else 0) if fail_on_toxic else 0


def _length(item: Item) -> int:
    return sum(len(value) for row in item.rows for value in row.record.values() if isinstance(value, str | bytes))


@contextmanager
def progress(done: int, hidden: bool = False) -> Iterator[Callable[[int], object]]:
    if hidden or not sys.stderr.isatty():
        yield lambda _: None
        return
    from tqdm import tqdm

    with tqdm(initial=done, unit=" rows", leave=False, delay=2) as bar:
        yield bar.update
