"""The `toxcls` command."""

import click

from toxcls.cli.calibrate import calibrate
from toxcls.cli.compare import compare
from toxcls.cli.compile import compile_classifier
from toxcls.cli.evaluate import evaluate
from toxcls.cli.filter import filter_rows
from toxcls.cli.lists import lists
from toxcls.cli.score import score
from toxcls.cli.serve import serve
from toxcls.cli.shared.program import SETTINGS, run_program
from toxcls.cli.train import train
from toxcls.version import __version__


@click.group(
    "toxcls",
    commands=[score, compare, filter_rows, lists, compile_classifier, train, evaluate, calibrate, serve],
    context_settings=SETTINGS,
)
@click.version_option(__version__)
def toxcls() -> None:
    """Say what is toxic, in 200 languages.

    \b
    Examples:
      toxcls score --lang fr --text "Quel crétin !"
      toxcls lists install

    Exit status: 0 done, 1 a --fail-on flag fired, 2 a bad call or input, 3 any other failure.
    """


def main() -> None:
    run_program(toxcls)
