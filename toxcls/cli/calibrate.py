"""`toxcls calibrate`."""

import sys
from collections.abc import Sequence
from typing import Any

import click

from toxcls.cli.shared.input_flags import input_names, labelled_options
from toxcls.cli.shared.program import hint
from toxcls.cli.shared.scorer_flags import keywords, lang_option, standard_scorer_options
from toxcls.files import calibrating


def _by_label(_: click.Context, __: click.Parameter, values: Sequence[str]) -> dict[str, str]:
    return {label or "toxicity": name for label, _, name in (value.rpartition("=") for value in values)}


@click.command()
@labelled_options
@click.option(
    "--score-column",
    multiple=True,
    metavar="LABEL=NAME",
    callback=_by_label,
    help="The column of a label's old scores. Repeatable.  [default: those named as the labels are]",
)
@lang_option
@standard_scorer_options
@click.option("--output", "-o", required=True, metavar="FILE", help="Where to save the maps, as JSON.")
def calibrate(files: Sequence[str], **flags: Any) -> None:
    """Fit a scorer to the old scores or the labels in FILES, so that your thresholds keep their meaning.

    \b
    Examples:
      toxcls calibrate scored.csv --lang en --output mine.json
      toxcls serve --lang en --calibration mine.json
    """
    rows = calibrating.calibrate(input_names(files), progress=sys.stderr.isatty(), **keywords(flags))
    fitted = ", ".join(f"{label} ({count:,} rows)" for label, count in rows.items())
    hint(f"Fitted {fitted}. Use it with --calibration {flags['output']}")
