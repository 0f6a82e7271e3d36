"""`toxcls eval`."""

import json
from pathlib import Path
from typing import Any

import click

from toxcls.cli.shared.input_flags import labelled_options, labelled_rows
from toxcls.cli.shared.output_flags import output_option
from toxcls.cli.shared.scorer_flags import any_lang_options, loader_for, standard_scorer_options
from toxcls.errors import InputError
from toxcls.runs.inputs import expanded
from toxcls.runs.labelled import Labelled
from toxcls.runs.output import open_output, refuse_to_overwrite
from toxcls.runs.pipeline import side_inputs
from toxcls.storage import replacing
from toxcls.text.display import printable


@click.command("eval")
@labelled_options
@click.option("--group", help="A column by which to split the false alarms.")
@click.option("--holistic-bias", metavar="FOLDER", help="In place of FILES: clean sentences about identity, by axis.")
@click.option("--limit", default=20_000, type=click.IntRange(0), help="HolisticBias sentences to draw; 0 for all.")
@any_lang_options
@standard_scorer_options
@click.option("--format", "-f", "form", type=click.Choice(["table", "json"]), help="[default: table; json for .json]")
@output_option
@click.option("--plot", type=click.Path(path_type=Path), help="Draw the curves and groups: a .png, .svg or .pdf file.")
def evaluate(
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
    from toxcls import evaluation
    from toxcls.evaluation.holisticbias import holistic_bias_sentences
    from toxcls.reports.report import as_json

    if plot and plot.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise InputError(f"the plot must be a .png, .svg or .pdf file, not {plot}")
    if holistic_bias:
        if flags["files"]:
            raise InputError("give FILES or --holistic-bias, not both")
        drawn = holistic_bias_sentences(holistic_bias, limit)
        data = Labelled([each.text for each in drawn], [0] * len(drawn), [each.axis for each in drawn])
    else:
        data = labelled_rows(flags, group)
    inputs = [*expanded(flags["files"]), *side_inputs(flags)]
    with open_output(output, inputs) as out:
        report = evaluation.evaluate(loader_for(flags).load(), data.texts, data.labels, groups=data.groups)
        if form == "json" or (form is None and output and output.suffix.lower() == ".json"):
            out.write(json.dumps(as_json(report)) + "\n")
        else:
            out.write(report.as_report().as_text() + printable(report.signature) + "\n")
    if plot:
        refuse_to_overwrite(plot, inputs)
        with replacing(plot) as draft:
            evaluation.plot(report, draft, form=plot.suffix[1:].lower())
