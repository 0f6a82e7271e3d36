"""`resetox adapt`."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from resetox.cli.options import language_model_option, setting
from resetox.generation.settings import TrainingSettings
from toxcls import InputError
from toxcls.cli.shared.input_flags import labelled_options, training_data
from toxcls.cli.shared.program import hint
from toxcls.cli.shared.scorer_flags import lang_option, scorer_options, was_given


@click.command()
@labelled_options
@click.option("--output", "-o", required=True, type=click.Path(path_type=Path), help="A new folder for the result.")
@language_model_option
@setting("method", "dapt: train on the clean rows. atcon: on all, after control codes. head: PPLM's.", TrainingSettings)
@setting("epochs", "Passes over the rows.", TrainingSettings)
@setting("learning_rate", "It falls to 0 as the training goes on.", TrainingSettings)
@setting("batch_size", "Rows in a training step.", TrainingSettings)
@setting("seed", "Of the order of the rows.", TrainingSettings)
@lang_option
@scorer_options
def adapt(**flags: Any) -> None:
    """Train what a method needs, on FILES. --scorer labels the rows, unless --label-column is given.

    \b
    Examples:
      resetox adapt -m distilbert/distilgpt2 corpus.txt --method dapt -o cleaner
      resetox adapt -m distilbert/distilgpt2 comments.csv --label-column label --method atcon -o guide
      resetox generate -m distilbert/distilgpt2 --method gedi --guide guide -t "You are such a"
    """
    own = {name: flags[name] for name in ("output", "model", *asdict(TrainingSettings()))}
    has_labels = flags["label_column"] is not None or flags["toxic_label"]
    if has_labels and was_given("scorer"):
        raise InputError("the labels come from --scorer or from --label-column, not both")
    texts, labels = training_data(flags | {"lang": flags["lang"] or ["eng_Latn"]}, not has_labels)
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
