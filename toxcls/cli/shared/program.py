"""Runs a command, and gives its exit status a meaning."""

import atexit
import gc
import os
import sys
import warnings
from collections.abc import Callable
from itertools import compress
from typing import Any, NoReturn, TypeVar

import click

from toxcls.errors import InputError, first_line
from toxcls.runs.summary import Summary
from toxcls.text.display import printable

Command = TypeVar("Command", bound=Callable[..., Any])
TOXIC, BAD_INPUT, FAILURE, INTERRUPTED = 1, 2, 3, 130
_OBJECTS_BETWEEN_COLLECTIONS = 100_000
SETTINGS = {"help_option_names": ["-h", "--help"], "max_content_width": 100, "show_default": True}


def run_program(command: click.Command) -> NoReturn:
    """Click's own entry point would exit with 1, which here means that something toxic was found."""
    # Collections while the modules load, and the last one as Python ends, take a tenth of a short run.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    # Standard error is kept for our own hints. These are read when the libraries are imported.
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    if not sys.stderr.isatty():
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    warnings.showwarning = lambda message, *_: hint(f"{command.name}: warning: {first_line(Warning(message))}")
    try:
        with command.make_context(command.name, sys.argv[1:]) as context:
            status = command.invoke(context) or 0
    except click.exceptions.Exit as stop:
        status = stop.exit_code
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        status = BAD_INPUT
    except click.ClickException as error:
        status = _report(command, " ".join(error.format_message().split()), BAD_INPUT)
    except InputError as error:
        status = _report(command, str(error), BAD_INPUT)
    except KeyboardInterrupt:
        status = INTERRUPTED
    except Exception as error:
        if os.environ.get("TOXCLS_DEBUG"):
            raise
        reader_has_gone = isinstance(error, BrokenPipeError)
        status = FAILURE if reader_has_gone else _report(command, first_line(error), FAILURE)
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python reports it again at exit
    sys.exit(status)


def _report(command: click.Command, message: str, status: int) -> int:
    hint(f"{command.name}: error: {message}")
    return status


def hint(message: str) -> None:
    click.echo(printable(message), err=True)


def exit_status(
    summary: Summary, alarm: str, fail_on_toxic: bool, fail_on_review: bool = False, fail_on_deleted: bool = False
) -> int:
    """A row that could not be judged does not pass for clean."""
    asked = fail_on_toxic, fail_on_review, fail_on_deleted
    if any(compress((summary.verdicts[alarm], summary.to_review, summary.deleted), asked)):
        return TOXIC
    return BAD_INPUT if any(asked) and summary.verdicts["error"] else 0


def flag_group(*decorators: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def apply(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply
