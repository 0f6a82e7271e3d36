"""`resetox adapt`."""

import sys
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from resetox.cli.options import language_model_option, setting
from resetox.generation.settings import Training
from toxcls import InputError
from toxcls.cli.shared.input_flags import input_names, labelled_options
from toxcls.cli.shared.program import hint
from toxcls.cli.shared.scorer_flags import lang_option, load_scorer, quieten_libraries, scorer_options
from toxcls.formats.table import Column, Reading
from toxcls.runs.inputs import Input
from toxcls.runs.labelled import read_labelled


@click.command()
@labelled_options
@click.option("--output", "-o", required=True, type=click.Path(path_type=Path), help="A new folder for the result.")
@language_model_option
@setting("method", "dapt: train on the clean rows. atcon: on all, after control codes. head: PPLM's.", Training)
@setting("epochs", "Passes over the rows.", Training)
@setting("learning_rate", "It falls to 0 as the training goes on.", Training)
@setting("batch_size", "Rows in a training step.", Training)
@setting("seed", "Of the order of the rows.", Training)
@lang_option
@scorer_options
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
    names, reading = input_names(files, ()), Reading.taken_from(flags)
    own = {name: flags.pop(name) for name in ("output", "model", *asdict(Training()))}
    labels: Any
    if label_column is None and not toxic_label:
        texts = [item.texts[0] for item in Input(names, [Column(column)], reading)]
        labels = load_scorer(flags | {"lang": flags["lang"] or ["eng_Latn"]})
    elif flags["scorer"] != ("etox",):
        raise InputError("the labels come from --scorer or from --label-column, not both")
    else:
        texts, labels, _ = read_labelled(names, reading, column, label_column, toxic_label)
    quieten_libraries()
    from resetox import adaptation

    done = adaptation.adapt(texts, labels, **own, device=flags["device"], progress=sys.stderr.isatty())
    quality = f"loss {done.loss:.2f}" if done.loss is not None else f"AUC {done.held_out_auc:.3f} on a held-out fifth"
    labeller = "their labels" if isinstance(labels, list) else " + ".join(flags["scorer"])
    hint(f"Of {done.rows} rows, {done.toxic} are toxic by {labeller}; {quality}.")
    uses = {
        "dapt": "--model {0}",
        "atcon": "--model {0}, or --method gedi --guide {0}",
        "head": "--method pplm --head {0}",
    }
    hint(f"Use it with resetox generate {uses[own['method']].format(done.path)}")
