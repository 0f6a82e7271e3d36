"""`toxcls train` and `toxcls eval`."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from toxcls.cli import common, scorers
from toxcls.corpus.output import open_output, printable, refuse_to_overwrite, replacing
from toxcls.corpus.reading import expanded
from toxcls.corpus.table import Column
from toxcls.errors import InputError

if TYPE_CHECKING:
    from toxcls.evaluation import Report

labelled_options = common.options(
    click.argument("files", nargs=-1),
    common.column_option,
    click.option("--label-column", help="The column of labels: 0 to 1, yes or no, toxic or clean.  [default: label]"),
    click.option("--toxic-label", multiple=True, help="A label that means toxic; all others are clean. Repeatable."),
    common.reading_options,
)


@click.command()
@labelled_options
@click.option("--output", "-o", required=True, type=click.Path(path_type=Path), help="A new folder for the scorer.")
@click.option("--base", help="The sentence encoder.  [default: multilingual MiniLM]")
@click.option("--distil", is_flag=True, help="Learn from the scores of --scorer, in place of labels.")
@scorers.lang_option
@scorers.scorer_options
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
    from toxcls.corpus.labelled import read_labelled
    from toxcls.corpus.reading import Input

    names, reading, device = common.input_names(files, ()), common.reading_of(flags), flags["device"]
    labels: Any
    if distil:
        texts = [item.texts[0] for item in Input(names, [Column(column)], reading)]
        labels = scorers.load_scorer(flags)
    elif flags["scorer"] != ("etox",):
        raise InputError("--scorer is the teacher of --distil; give both, or neither")
    else:
        texts, labels, _ = read_labelled(names, reading, column, label_column, toxic_label)
    scorers.quieten_libraries()
    from toxcls import training

    options = {"base": base or training.DEFAULT_BASE, "device": device, "progress": sys.stderr.isatty()}
    done = training.train(texts, labels, output, **options)
    common.hint(f"Trained on {done.rows} rows, {done.toxic} toxic; AUC {done.held_out_auc:.3f} on a held-out fifth.")
    common.hint(f"Use it with --scorer hf:{output}")


@click.command("eval")
@labelled_options
@click.option("--group", help="A column by which to split the false alarms.")
@click.option("--holistic-bias", metavar="FOLDER", help="In place of FILES: clean sentences about identity, by axis.")
@click.option("--limit", default=20_000, type=click.IntRange(0), help="HolisticBias sentences to draw; 0 for all.")
@scorers.lang_option
@scorers.scorer_options
@click.option("--format", "-f", "form", type=click.Choice(["table", "json"]), help="[default: table; json for .json]")
@common.output_option
@click.option("--plot", type=click.Path(path_type=Path), help="Draw the curves and groups: a .png, .svg or .pdf file.")
def evaluate(
    files: Sequence[str],
    column: str | None,
    label_column: str | None,
    toxic_label: Sequence[str],
    group: str | None,
    holistic_bias: str | None,
    limit: int,
    form: str | None,
    output: Path | None,
    plot: Path | None,
    **flags: Any,
) -> None:
    """Measure a scorer against labelled FILES, with 95% intervals.

    \b
    Examples:
      toxcls eval comments.csv --scorer hf:my-scorer --plot curves.png
      toxcls eval hatecheck.csv --column test_case --group target_ident --lang en
    """
    from toxcls import evaluation, holisticbias, statistics
    from toxcls.corpus.labelled import Labelled, read_labelled

    reading = common.reading_of(flags)
    if plot and plot.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise InputError(f"the plot must be a .png, .svg or .pdf file, not {plot}")
    if holistic_bias:
        if files:
            raise InputError("give FILES or --holistic-bias, not both")
        drawn = holisticbias.sentences(holistic_bias, limit)
        data = Labelled([each.text for each in drawn], [0] * len(drawn), [each.axis for each in drawn])
    else:
        data = read_labelled(common.input_names(files, ()), reading, column, label_column, toxic_label, group)
    inputs = [*expanded(files), *map(str, [*flags["lists"], *flags["allow"]])]
    with open_output(output, inputs) as out:
        report = evaluation.evaluate(scorers.load_scorer(flags), data.texts, data.labels, groups=data.groups)
        if form == "json" or (form is None and output and output.suffix.lower() == ".json"):
            out.write(json.dumps(statistics.as_json(report)) + "\n")
        else:
            out.writelines(printable(line) + "\n" for line in _table(report))
    if plot:
        refuse_to_overwrite(plot, inputs)
        with replacing(plot) as draft:
            evaluation.plot(report, draft, form=plot.suffix[1:].lower())


def _table(report: "Report") -> list[str]:
    names = {"auc": "AUC", "precision": "precision", "recall": "recall", "f1": "F1", "false_alarms": "false alarms"}
    lines = [f"{report.rows} rows, {report.toxic} toxic; threshold {report.threshold:g}; 95% intervals", ""]
    lines += [f"{name:<13} {found.shown()}" for key, name in names.items() if (found := getattr(report, key))]
    if report.suggested_threshold:
        lines += [
            "",
            f"best F1 on these rows: {report.suggested_f1:.3f}, at --threshold {report.suggested_threshold:.4g}",
        ]
    if report.groups:
        rows = [
            [name, clean, alarms.shown(".1%") if alarms else "-", toxic, recall.shown(".1%") if recall else "-"]
            for name, clean, toxic, alarms, recall in report.groups
        ]
        lines += ["", *common.aligned([["group", "clean", "false alarms", "toxic", "recall"], *rows])]
    return [*lines, "", report.signature]
