"""`toxcls train`."""

import sys
from pathlib import Path
from typing import Any

import click

from toxcls.cli.shared.input_flags import labelled_options, training_data
from toxcls.cli.shared.program import hint
from toxcls.cli.shared.scorer_flags import lang_option, scorer_options, was_given
from toxcls.errors import InputError
from toxcls.pretrained import MULTILINGUAL_ENCODER


@click.command()
@labelled_options
@click.option("--output", "-o", required=True, type=click.Path(path_type=Path), help="A new folder for the scorer.")
@click.option("--base", help="The sentence encoder.  [default: multilingual MiniLM]")
@click.option("--distil", is_flag=True, help="Learn from the scores of --scorer, in place of labels.")
@lang_option
@scorer_options
def train(output: Path, base: str | None, distil: bool, **flags: Any) -> None:
    """Fit a small multilingual scorer on labelled FILES, or distil one from a slow scorer.

    \b
    Examples:
      toxcls train comments.csv --output my-scorer
      toxcls train comments.txt --distil --scorer ask:google/flan-t5-base --output my-scorer
      toxcls score --scorer hf:my-scorer --text "Nobody wants you here."
    """
    if was_given("scorer") and not distil:
        raise InputError("--scorer is the teacher of --distil; give both, or neither")
    texts, labels = training_data(flags, distil)
    from toxcls import training

    options = {"base": base or MULTILINGUAL_ENCODER, "device": flags["device"], "progress": sys.stderr.isatty()}
    done = training.train(texts, labels, output, **options)
    hint(f"Trained on {done.rows} rows, {done.toxic} toxic; AUC {done.held_out_auc:.3f} on a held-out fifth.")
    hint(f"Use it with --scorer hf:{output}")
