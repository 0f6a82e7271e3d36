"""What the commands of both tools share: options, input, and the meaning of the exit status."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NoReturn, TypeVar

import click

from toxcls.corpus.lines import read_lines
from toxcls.corpus.output import printable
from toxcls.corpus.reading import FORMATS
from toxcls.corpus.table import Reading
from toxcls.errors import InputError, first_line
from toxcls.scorer import Match

Command = TypeVar("Command", bound=Callable[..., Any])

TOXIC, BAD_INPUT, FAILURE, INTERRUPTED = 1, 2, 3, 130
SETTINGS = {"help_option_names": ["-h", "--help"], "max_content_width": 100, "show_default": True}


def run(command: click.Command) -> NoReturn:
    """Click's own entry point would exit with 1, which here means that something toxic was found."""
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
        closed = isinstance(error, BrokenPipeError)
        status = FAILURE if closed else _report(command, first_line(error), FAILURE)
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


def options(*decorators: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def apply(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


column_option = click.option("--column", "-c", help="The column of texts: a name, a number from 1, or a.nested.key.")
reading_options = options(
    click.option(
        "--input-format", type=click.Choice(FORMATS, case_sensitive=False), help="[default: by the file's name]"
    ),
    click.option("--encoding", help="The encoding of the files.  [default: utf-8]"),
    click.option("--separator", help="Between the cells of CSV.  [default: tell from the file]"),
    click.option("--header/--no-header", default=None, help="Whether a table has one.  [default: tell from it]"),
    click.option("--quoting/--no-quoting", default=None, help="Whether quotes enclose cells.  [default: tell from it]"),
)
input_options = options(
    click.argument("files", nargs=-1),
    click.option("--text", "-t", "texts", multiple=True, help="A text, in place of a file. Repeatable."),
    click.option("--encoding", default="utf-8", help="The encoding of the files."),
)
output_option = click.option(
    "--output",
    "-o",
    type=click.Path(path_type=Path),
    help="Write to this file, which appears only when whole.",
)


def format_option(*formats: str) -> Callable[[Command], Command]:
    choices = click.Choice([*formats, "jsonl"], case_sensitive=False)
    return click.option(
        "--format", "-f", "form", type=choices, help=f"[default: {formats[0]}; jsonl for a .jsonl file]"
    )


def chosen_format(form: str | None, output: Path | None, default: str) -> str:
    return form or ("jsonl" if output and output.suffix.lower() == ".jsonl" else default)


def reading_of(flags: dict[str, Any]) -> Reading:
    """Takes the reading flags out of `flags`."""
    return Reading(**{name: flags.pop(name) for name in Reading.__dataclass_fields__ if name in flags})


def aligned(rows: Sequence[Sequence[object]]) -> list[str]:
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, map(str, row), widths)).rstrip() for row in rows]


def input_names(files: Sequence[str], texts: Sequence[str]) -> Sequence[str]:
    if not files and not texts and sys.stdin.isatty():
        raise InputError("there is no input; give --text or a file, or `-` to type lines")
    return files or ([] if texts else ["-"])


def input_lines(names: Sequence[str], texts: Sequence[str], encoding: str) -> Iterator[tuple[str, str]]:
    """Each text with the line end that followed it."""
    for text in texts:
        if any("\ud800" <= char <= "\udfff" for char in text):
            raise InputError("a --text is not valid UTF-8")
        yield text, "\n"
    for name in names:
        for line in read_lines(name, encoding):
            text = line.rstrip("\r\n")
            yield text, line[len(text) :] or "\n"


def highlighted(text: str, matches: Sequence[Match], colour: bool) -> str:
    if not colour:
        return printable(text)
    parts, done = [], 0
    for match in matches:
        start = max(match.start, done)
        parts += [
            printable(text[done:start]),
            click.style(printable(text[start : match.end]), fg="red", bold=True),
        ]
        done = max(match.end, done)
    return "".join(parts) + printable(text[done:])


def wants_colour(is_terminal: bool) -> bool:
    return is_terminal and not os.environ.get("NO_COLOR")
