"""The `toxcls` command."""

from collections import UserDict
from pkgutil import resolve_name
from typing import Any

import click

from toxcls.cli.shared.program import SETTINGS, run_program
from toxcls.version import __version__

_COMMANDS = {
    "calibrate": "calibrate:calibrate",
    "compare": "compare:compare",
    "compile": "compile:compile_classifier",
    "eval": "evaluate:evaluate",
    "filter": "filter:filter_rows",
    "lists": "lists:lists",
    "score": "score:score",
    "serve": "serve:serve",
    "train": "train:train",
}


class _Commands(UserDict[str, Any]):
    """Imports a command when it is asked for."""

    def __getitem__(self, name: str) -> Any:
        return resolve_name(f"{__name__}.{self.data[name]}")


@click.group("toxcls", commands=_Commands(_COMMANDS), context_settings=SETTINGS)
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
