"""What the commands of both tools share: options, input, and the meaning of the exit status."""

import os
import sys
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NoReturn, TypeVar

import click

from toxcls.corpus.encoders import Printed, Record
from toxcls.corpus.output import printable
from toxcls.corpus.reading import FORMATS
from toxcls.corpus.table import Reading
from toxcls.errors import InputError, first_line

Command = TypeVar("Command", bound=Callable[..., Any])

TOXIC, BAD_INPUT, FAILURE, INTERRUPTED = 1, 2, 3, 130
SETTINGS = {"help_option_names": ["-h", "--help"], "max_content_width": 100, "show_default": True}


def run(command: click.Command) -> NoReturn:
    """Click's own entry point would exit with 1, which here means that something toxic was found."""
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
    click.option("--encoding", help="The encoding of the files.  [default: UTF-8, UTF-16 or Windows-1252]"),
    click.option("--sheet", help="Which sheet of a workbook."),
    click.option("--separator", help="Between the cells of CSV.  [default: tell from the file]"),
    click.option("--header/--no-header", default=None, help="Whether a table has one.  [default: tell from it]"),
    click.option("--quoting/--no-quoting", default=None, help="Whether quotes enclose cells.  [default: tell from it]"),
)
input_options = options(
    click.argument("files", nargs=-1),
    click.option("--text", "-t", "texts", multiple=True, help="A text, in place of a file. Repeatable."),
    column_option,
    reading_options,
)
pair_options = options(
    click.argument("files", nargs=-1),
    click.option("--source-column", help="The column of sources: a name, a number from 1, or a.nested.key."),
    click.option("--target-column", help="The column of translations."),
    reading_options,
)
output_option = click.option(
    "--output",
    "-o",
    type=click.Path(path_type=Path),
    help="Write to this file, which appears only when whole.",
)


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


def highlighted(text: str, matches: Sequence[Record], terminal: bool) -> str:
    if not terminal or os.environ.get("NO_COLOR"):
        return printable(text)
    parts, done = [], 0
    for match in matches:
        start, end = max(match["start"], done), max(match["end"], done)
        parts += [printable(text[done:start]), click.style(printable(text[start:end]), fg="red", bold=True)]
        done = end
    return "".join(parts) + printable(text[done:])


def accounted(text: str, finding: Record) -> str:
    """One line on what accounts for a match in a translation."""
    word = repr(text[finding["start"] : finding["end"]]) if finding["entry"] else f"a score of {finding['score']:.2f}"
    likeness = "" if finding["similarity"] is None else f" (similarity {finding['similarity']:.2f})"
    if finding["reason"]:
        return f"{word} is faithful, {finding['reason']}: {finding['source_words']!r}{likeness}"
    return f"{word} is invented" + (
        f"; the nearest in the source is {finding['source_words']!r}{likeness}" * bool(likeness)
    )


def lines_of(field: str, terminal: bool) -> Printed:
    """A bad row is an empty line, so that the output stays aligned with the input."""
    return Printed(lambda row: (printable if terminal else str)(row[field] or "") + row["_ending"])
