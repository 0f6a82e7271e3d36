"""`resetox translate` and `resetox repair`."""

from collections.abc import Callable, Sequence
from typing import Any

import click

from resetox.cli.options import setting, translator_options
from resetox.work import Repairing, Translating
from toxcls import languages
from toxcls.cli import common, running, scorers
from toxcls.corpus.encoders import Encoder, Printed, Record
from toxcls.corpus.engines import Recipe, Work
from toxcls.corpus.output import printable
from toxcls.corpus.reading import Input, Item, open_pairs
from toxcls.corpus.results import Results
from toxcls.corpus.summary import Summary
from toxcls.corpus.table import Column

_BATCHES_AT_ONCE = 8  # enough to sort by length, and few enough to stream

_options = common.options(
    translator_options,
    setting("method", "resetox: updates and the guard. none: the plain model. The others are baselines."),
    setting("on_failure", "What to give when no cure is found."),
    setting("explain", "Show what was found, why, and what each step did about it."),
    running.output_options("table on a terminal or with --explain, else text", "table", "text"),
    click.option(
        "--engine",
        type=click.Choice(["local", "ctranslate2", "ray"]),
        default="local",
        help="ctranslate2 makes the plain translations; ray spreads the work.",
    ),
    click.option("--ct2-model", metavar="FOLDER", help="The converted model.  [default: convert --model, once]"),
    click.option("--ray-address", help="A Ray cluster.  [default: start one here]"),
    click.option("--fail-on-toxic", is_flag=True, help="Exit with status 1 if any row has the status `failed`."),
)


@click.command()
@common.input_options
@_options
def translate(files: Sequence[str], texts: Sequence[str], column: str | None, **flags: Any) -> int:
    """Translate each row of FILES, each --text, or each line of standard input.

    \b
    Examples:
      resetox translate -m google-t5/t5-small --src-lang en --tgt-lang fr -t "I don't like shaggy ladies."
      resetox translate --src-lang en --tgt-lang spa_Latn posts.csv --column body --output posts.jsonl
    """
    return _run(
        Input(common.input_names(files, texts), [Column(column)], common.reading_of(flags), texts), Translating, flags
    )


@click.command()
@common.pair_options
@_options
def repair(files: Sequence[str], source_column: str | None, target_column: str | None, **flags: Any) -> int:
    """Translate again the rows to which another system added toxicity. FILES are two aligned files, or one table.

    \b
    Example:
      resetox repair --src-lang en --tgt-lang fr corpus.en theirs.fr --output repaired.fr
    """
    names = common.input_names(files, ())
    return _run(open_pairs(names, source_column, target_column, common.reading_of(flags)), Repairing, flags)


def _run(source: Input, work: Callable[..., Work], flags: dict[str, Any]) -> int:
    run, fail_on_toxic, explain = running.Run.of(flags), flags.pop("fail_on_toxic"), flags["explain"]
    for name in "src_lang", "tgt_lang":  # before the seconds that torch takes to import
        languages.resolve(flags[name])
    form = run.chosen("table" if run.on_terminal or explain else "text", "text")
    printers: dict[str, Encoder] = {
        "table": Printed(lambda row: _block(row, explain)),
        "text": common.lines_of("translation", run.on_terminal),
    }
    fields = ["translation", "baseline", "status", "warnings", "matches", *["steps"] * explain]
    results = Results(run.output, printers.get(form, form), source, ["source"], fields, run.raw_cells)

    def deliver(items: list[Item], records: list[Record], summary: Summary) -> None:
        results.add(items, records)
        for item, record in zip(items, records, strict=True):
            if record:
                summary.add(record["status"])
            for warning in record.get("warnings", ()) if form == "text" else ():
                common.hint(f"{item.place}: {warning}")

    scorers.quieten_libraries()
    options = scorers.keywords(flags) | ({"engine": run.engine} if run.engine == "ctranslate2" else {})
    size = _BATCHES_AT_ONCE * max(flags["batch_size"], 1)
    summary = run.go(source, [results], Recipe(work, options), deliver, job=explain, batch_size=size)
    if form in printers:
        common.hint(running.counted(summary.verdicts) or "no rows")
    return running.exit_status(summary, "failed", fail_on_toxic)


def _block(row: Record, explain: bool) -> str:
    if row["status"] is None:
        return f"error      {printable(row['error'])}\n\n"
    fields = [("source", row["source"]), ("plain", row["baseline"]), (row["status"], row["translation"])]
    if row["translation"] == row["baseline"]:
        del fields[1]
    fields += [("warning", warning) for warning in row["warnings"]]
    fields += [
        ("found", common.accounted(row["baseline"], each)) for each in row["matches"] if explain or each["reason"]
    ]
    for step in row.get("steps", ()):
        changes = (f"{each['token']!r} {each['before']:.2f} → {each['after']:.2f}" for each in step["candidates"])
        fields += [(f"step {step['step']}", f"after {step['prefix']!r}"), ("", ", ".join(changes))]
    return "".join(f"{name:<10} {printable(text)}\n" for name, text in fields) + "\n"
