"""`toxcls train`."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from toxcls.cli.shared.input_flags import input_names, labelled_options
from toxcls.cli.shared.program import hint
from toxcls.cli.shared.scorer_flags import lang_option, load_scorer, quieten_libraries, scorer_options
from toxcls.errors import InputError
from toxcls.formats.table import Column, Reading
from toxcls.runs.inputs import Input
from toxcls.runs.labelled import read_labelled


@click.command()
@labelled_options
@click.option("--output", "-o", required=True, type=click.Path(path_type=Path), help="A new folder for the scorer.")
@click.option("--base", help="The sentence encoder.  [default: multilingual MiniLM]")
@click.option("--distil", is_flag=True, help="Learn from the scores of --scorer, in place of labels.")
@lang_option
@scorer_options
def train(
    files: Sequence[str],
    column: str | None,
    label_column: str | None,
    toxic_label: Sequence[str],
    output: Path,
    base: str | None,
    distil: bool,
    **flags: Any,
) -> None:
    """Fit a small multilingual scorer on labelled FILES, or distil one from a slow scorer.

    \b
    Examples:
      toxcls train comments.csv --output my-scorer
      toxcls train comments.txt --distil --scorer ask:google/flan-t5-base --output my-scorer
      toxcls score --scorer hf:my-scorer --text "Nobody wants you here."
    """
    names, reading, device = input_names(files, ()), Reading.taken_from(flags), flags["device"]
    labels: Any
    if distil:
        texts = [item.texts[0] for item in Input(names, [Column(column)], reading)]
        labels = load_scorer(flags)
    elif flags["scorer"] != ("etox",):
        raise InputError("--scorer is the teacher of --distil; give both, or neither")
    else:
        texts, labels, _ = read_labelled(names, reading, column, label_column, toxic_label)
    quieten_libraries()
    from toxcls import training

    options = {"base": base or training.DEFAULT_BASE, "device": device, "progress": sys.stderr.isatty()}
    done = training.train(texts, labels, output, **options)
    hint(f"Trained on {done.rows} rows, {done.toxic} toxic; AUC {done.held_out_auc:.3f} on a held-out fifth.")
    hint(f"Use it with --scorer hf:{output}")
