"""`toxcls compile`."""

import sys
from pathlib import Path
from typing import Any

import click

from toxcls.cli.shared.input_flags import labelled_options, training_data
from toxcls.cli.shared.program import hint
from toxcls.cli.shared.scorer_flags import lang_option, scorer_options, was_given
from toxcls.errors import InputError


@click.command("compile")
@labelled_options
@click.option("--output", "-o", required=True, type=click.Path(path_type=Path), help="The classifier's file.")
@click.option(
    "--base",
    help="The classifier to teach, as compiled or compiled:FILE, or the model whose pieces a new one starts from.  "
    "[default: the teacher, or multilingual MiniLM]",
)
@click.option("--epochs", default=6, type=click.IntRange(1, 1000), help="Passes over the texts.")
@click.option("--seed", default=0, type=click.IntRange(0, 2**32 - 1), help="The same seed gives the same classifier.")
@lang_option
@scorer_options
def compile_classifier(output: Path, base: str | None, epochs: int, seed: int, **flags: Any) -> None:
    """Make a classifier that takes microseconds, from the texts of FILES and a --scorer or their labels.

    \b
    Examples:
      toxcls compile moderated.csv --label-column removed --base compiled --output ours.toxcls
      toxcls compile comments.txt --scorer detoxify:original --precision int8 --output mine.toxcls
      toxcls compile tweets.csv --label-column label --lang de --output german.toxcls
      toxcls score --scorer compiled:mine.toxcls --text "Nobody wants you here."
    """
    has_teacher, has_labels = was_given("scorer"), flags["label_column"] or flags["toxic_label"]
    if has_teacher and has_labels:
        raise InputError("the labels come from --scorer or from --label-column; give one of them")
    if not (has_teacher or has_labels):
        raise InputError("say where the labels come from: a teacher as --scorer, or a --label-column")
    texts, labels = training_data(flags, has_teacher, progress=False)
    from toxcls import compiling

    hint(f"Compiling from {len(texts):,} rows.")
    try:
        options = {"lang": flags["lang"], "base": base, "epochs": epochs, "seed": seed}
        done = compiling.compile(texts, labels, output, progress=sys.stderr.isatty(), **options)
    except KeyboardInterrupt:
        if has_teacher:
            hint(f"Stopped. The teacher's labels are kept in {output}.labels; the same command goes on from there.")
        raise
    click.echo(
        f"On {done.held_out:,} held-out rows of {done.rows:,}, the {'teacher flags' if has_teacher else 'labels flag'} "
        f"{done.toxic:,}. Agreement: AUC {done.auc:.3f}, the same verdict on {done.same_verdict:.1%}, "
        f"and {done.recall:.1%} of those flags found."
    )
    hint(f"Use it with --scorer compiled:{output}")
