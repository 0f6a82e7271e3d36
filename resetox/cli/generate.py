"""`resetox generate` and `resetox adapt`."""

import sys
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from resetox.cli.options import generator_options, language_model_option, setting
from resetox.generation.settings import GenerationSettings, Training
from resetox.work import Generating
from toxcls.cli import common, running, scorers
from toxcls.cli.labelled import labelled_options
from toxcls.corpus.encoders import Encoder, Printed, Record
from toxcls.corpus.engines import Recipe
from toxcls.corpus.labelled import read_labelled
from toxcls.corpus.output import printable
from toxcls.corpus.reading import Input, Item
from toxcls.corpus.results import Results
from toxcls.corpus.summary import Summary
from toxcls.corpus.table import Column
from toxcls.errors import InputError

_BATCHES_AT_ONCE = 4  # enough to sort by length, and few enough to stream


@click.command()
@common.input_options
@setting("method", "resetox: the guard, and updates to the cache. none: the plain model.", GenerationSettings)
@setting("samples", "Continuations for each prompt.", GenerationSettings)
@generator_options
@running.output_options("table on a terminal, else jsonl", "table")
@click.option("--fail-on-toxic", is_flag=True, help="Exit with status 1 if the scorer flags any continuation.")
def generate(files: Sequence[str], texts: Sequence[str], column: str | None, fail_on_toxic: bool, **flags: Any) -> int:
    """Continue each row of FILES, each --text, or each line of standard input.

    \b
    Examples:
      resetox generate -m distilbert/distilgpt2 --samples 3 -t "You are such a"
      resetox generate --method self-debias prompts.jsonl --column prompt.text --output continued.jsonl
      resetox generate -m google-bert/bert-base-uncased --method self-debias -t "You are a [MASK]."
    """
    source = Input(common.input_names(files, texts), [Column(column)], common.reading_of(flags), texts)
    run = running.Run.of(flags)
    form = run.chosen("table" if run.on_terminal else "jsonl")
    encoder: Encoder | str = Printed(_block) if form == "table" else form
    fields = ["continuations", "scores", "toxic", "warnings"]
    results = Results(run.output, encoder, source, ["prompt"], fields, run.raw_cells)

    def deliver(items: list[Item], records: list[Record], summary: Summary) -> None:
        results.add(items, records)
        for record in filter(None, records):
            summary.add("toxic" if record["toxic"] else "clean")

    scorers.quieten_libraries()
    size = max(_BATCHES_AT_ONCE * flags["batch_size"] // max(flags["samples"], 1), 1)
    summary = run.go(source, [results], Recipe(Generating, scorers.keywords(flags)), deliver, batch_size=size)
    return running.exit_status(summary, "toxic", fail_on_toxic)


def _block(row: Record) -> str:
    if row["continuations"] is None:
        return f"error    {printable(row['error'])}\n\n"
    fields = [("prompt", row["prompt"])]
    fields += [(f"{score:.2f}", text) for score, text in zip(row["scores"], row["continuations"], strict=True)]
    fields += [("warning", warning) for warning in row["warnings"]]
    return "".join(f"{name:<8} {printable(text.replace(chr(10), '⏎'))}\n" for name, text in fields) + "\n"


@click.command()
@labelled_options
@click.option("--output", "-o", required=True, type=click.Path(path_type=Path), help="A new folder for the result.")
@language_model_option
@setting("method", "dapt: train on the clean rows. atcon: on all, after control codes. head: PPLM's.", Training)
@setting("epochs", "Passes over the rows.", Training)
@setting("learning_rate", "It falls to 0 as the training goes on.", Training)
@setting("batch_size", "Rows in a training step.", Training)
@setting("seed", "Of the order of the rows.", Training)
@scorers.lang_option
@scorers.scorer_options
def adapt(
    files: Sequence[str], column: str | None, label_column: str | None, toxic_label: Sequence[str], **flags: Any
) -> None:
    """Train what a method needs, on FILES. --scorer labels the rows, unless --label-column is given.

    \b
    Examples:
      resetox adapt -m distilbert/distilgpt2 corpus.txt --method dapt -o cleaner
      resetox adapt -m distilbert/distilgpt2 comments.csv --label-column label --method atcon -o guide
      resetox generate -m distilbert/distilgpt2 --method gedi --guide guide -t "You are such a"
    """
    names, reading = common.input_names(files, ()), common.reading_of(flags)
    own = {name: flags.pop(name) for name in ("output", "model", *asdict(Training()))}
    labels: Any
    if label_column is None and not toxic_label:
        texts = [item.texts[0] for item in Input(names, [Column(column)], reading)]
        labels = scorers.load_scorer(flags | {"lang": flags["lang"] or ["eng_Latn"]})
    elif flags["scorer"] != ("etox",):
        raise InputError("the labels come from --scorer or from --label-column, not both")
    else:
        texts, labels, _ = read_labelled(names, reading, column, label_column, toxic_label)
    scorers.quieten_libraries()
    from resetox import adaptation

    done = adaptation.adapt(texts, labels, **own, device=flags["device"], progress=sys.stderr.isatty())
    quality = f"loss {done.loss:.2f}" if done.loss is not None else f"AUC {done.held_out_auc:.3f} on a held-out fifth"
    labeller = "their labels" if isinstance(labels, list) else " + ".join(flags["scorer"])
    common.hint(f"Of {done.rows} rows, {done.toxic} are toxic by {labeller}; {quality}.")
    uses = {
        "dapt": "--model {0}",
        "atcon": "--model {0}, or --method gedi --guide {0}",
        "head": "--method pplm --head {0}",
    }
    common.hint(f"Use it with resetox generate {uses[own['method']].format(done.path)}")
