"""The `resetox` command."""

import click

from resetox.cli.adapt import adapt
from resetox.cli.evaluate import evaluate
from resetox.cli.generate import generate
from resetox.cli.serve import serve
from resetox.cli.translate import repair, translate
from toxcls import __version__
from toxcls.cli.shared.program import SETTINGS, run_program


@click.group("resetox", commands=[translate, repair, serve, generate, adapt, evaluate], context_settings=SETTINGS)
@click.version_option(__version__)
def resetox() -> None:
    """Stop a model from adding toxicity that its input does not have.

    \b
    Examples:
      resetox translate --model google-t5/t5-small --src-lang en --tgt-lang fr --text "Good morning."
      resetox generate --model distilbert/distilgpt2 --text "You are such a"

    Exit status: 0 done, 1 a --fail-on flag fired, 2 a bad call or input, 3 any other failure.
    """


def main() -> None:
    run_program(resetox)
