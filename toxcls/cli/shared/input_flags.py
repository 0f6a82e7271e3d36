"""The flags that say what to read, and how."""

import sys
from collections.abc import Sequence
from typing import Any

import click

from toxcls.cli.shared.program import flag_group
from toxcls.cli.shared.scorer_flags import loader_for
from toxcls.errors import InputError
from toxcls.formats.names import DOCUMENTS, FORMATS
from toxcls.formats.table import Column, Reading
from toxcls.runs.inputs import Input
from toxcls.runs.labelled import Labelled, read_labelled

column_option = click.option("--column", "-c", help="The column of texts: a name, a number from 1, or a.nested.key.")
reading_options = flag_group(
    click.option(
        "--input-format",
        type=click.Choice([*FORMATS, *DOCUMENTS], case_sensitive=False),
        help="[default: by the file's name]",
    ),
    click.option("--encoding", help="The encoding of the files.  [default: tell from them]"),
    click.option("--sheet", help="Which sheet of a workbook."),
    click.option("--separator", help="Between the cells of CSV.  [default: tell from the file]"),
    click.option("--header/--no-header", default=None, help="Whether a table has one.  [default: tell from it]"),
    click.option("--quoting/--no-quoting", default=None, help="Whether quotes enclose cells.  [default: tell from it]"),
)
input_options = flag_group(
    click.argument("files", nargs=-1),
    click.option("--text", "-t", "texts", multiple=True, help="A text, in place of a file. Repeatable."),
    column_option,
    reading_options,
)
pair_options = flag_group(
    click.argument("files", nargs=-1),
    click.option("--source-column", help="The column of sources: a name, a number from 1, or a.nested.key."),
    click.option("--target-column", help="The column of translations."),
    reading_options,
)


def input_names(files: Sequence[str], texts: Sequence[str] = ()) -> Sequence[str]:
    if not files and not texts and sys.stdin.isatty():
        raise InputError("there is no input; give --text or a file, or `-` to type lines")
    return files or ([] if texts else ["-"])


labelled_options = flag_group(
    click.argument("files", nargs=-1),
    column_option,
    click.option("--label-column", help="The column of labels: 0 to 1, yes or no, toxic or clean.  [default: label]"),
    click.option("--toxic-label", multiple=True, help="A label that means toxic; all others are clean. Repeatable."),
    reading_options,
)


def labelled_rows(flags: dict[str, Any], group: str | None = None) -> Labelled:
    columns = flags["column"], flags["label_column"]
    return read_labelled(input_names(flags["files"]), Reading.of(flags), *columns, flags["toxic_label"], group)


def training_data(flags: dict[str, Any], has_teacher: bool, progress: bool = True) -> tuple[list[str], Any]:
    """The texts, and their labels or else the scorer that is to give them."""
    if not has_teacher:
        return labelled_rows(flags)[:2]
    source = Input(input_names(flags["files"]), [Column(flags["column"])], Reading.of(flags))
    return [item.texts[0] for item in source], loader_for(flags, progress).load()
