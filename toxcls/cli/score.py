"""`toxcls score`."""

from collections.abc import Sequence
from itertools import count
from typing import Any

import click

from toxcls.cli import common, running, scorers
from toxcls.corpus.encoders import Encoder, Printed, Record
from toxcls.corpus.engines import Recipe
from toxcls.corpus.output import printable
from toxcls.corpus.reading import Input, Item
from toxcls.corpus.results import Results
from toxcls.corpus.summary import Summary
from toxcls.corpus.table import Column
from toxcls.corpus.work import Scoring
from toxcls.errors import InputError

_TABLE_ROW = "{:>6}  {:>5}  {:<7}  {}\n"


@click.command()
@common.input_options
@scorers.lang_option
@scorers.lang_column_option
@scorers.scorer_options
@click.option("--etox-compatible", is_flag=True, help="Match as the original ETOX does, to repeat its counts.")
@click.option("--censor", is_flag=True, help="Give the texts with their matches masked.")
@running.output_options("table, or text with --censor", "table", "text")
@running.summary_options
@running.engine_options
@click.option("--fail-on-toxic", is_flag=True, help="Exit with status 1 if any text is toxic.")
def score(
    files: Sequence[str],
    texts: Sequence[str],
    column: str | None,
    lang_column: str | None,
    censor: bool,
    fail_on_toxic: bool,
    **flags: Any,
) -> int:
    """Score each row of FILES, each --text, or each line of standard input.

    \b
    Examples:
      toxcls score --lang en --text "What a moron."
      toxcls score --lang fr comments.csv --column body --output scored.xlsx
      toxcls score --scorer detoxify:multilingual --format jsonl posts.jsonl.gz
      toxcls score --lists words.txt --allow "Frak Street" --censor < chat.log
    """
    run, reading = running.Run.of(flags), common.reading_of(flags)
    recipe = Recipe(Scoring, scorers.keywords(flags) | {"by_language": bool(lang_column), "censor": censor})
    columns = [Column(column), *([Column(lang_column, "--lang-column")] if lang_column else []), *run.group_columns]
    source = Input(common.input_names(files, texts), columns, reading, texts)
    form = run.chosen("text", "text") if censor else run.chosen("table")
    if form == "text" and not censor:
        raise InputError("--format text gives the censored texts, so it needs --censor")
    printers: dict[str, Encoder] = {
        "table": _table(run.on_terminal),
        "text": common.lines_of("censored", run.on_terminal),
    }
    fields = ["score", "toxic", "labels", "matches", *["censored"] * censor]
    results = Results(run.output, printers.get(form, form), source, ["text"], fields, run.raw_cells)
    outputs = [] if run.summary and not run.output else [results]

    def deliver(items: list[Item], records: list[Record], summary: Summary) -> None:
        for item, record in zip(items, records, strict=True):
            if record:
                entries = [match["entry"] for match in record["matches"]]
                summary.add("toxic" if record["toxic"] else "clean", entries, run.group_of(item))
        for output in outputs:
            output.add(items, records)

    summary = run.go(source, outputs, recipe, deliver, job=censor)
    if run.summary:
        run.print_summary(summary, "toxic")
    if form == "table":
        common.hint(f"{summary.verdicts['toxic']} of {summary.verdicts.total()} toxic  {run.signature}")
    return running.exit_status(summary, "toxic", fail_on_toxic)


def _table(terminal: bool) -> Printed:
    numbers = count(1)

    def line(row: Record) -> str:
        if row["score"] is None:
            return _TABLE_ROW.format(next(numbers), "-", "error", printable(row["error"]))
        shown = common.highlighted(row["censored" if "censored" in row else "text"], row["matches"], terminal)
        entries = dict.fromkeys(match["entry"] for match in row["matches"] if match["entry"])
        if entries and "censored" not in row:
            shown += printable(f"  [{', '.join(entries)}]")
        return _TABLE_ROW.format(next(numbers), f"{row['score']:.2f}", "toxic" if row["toxic"] else "clean", shown)

    return Printed(line, _TABLE_ROW.format("row", "score", "verdict", "text"))
