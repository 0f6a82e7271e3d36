"""`resetox translate`."""

import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

import resetox
from resetox.cli.options import model_options, setting, update_options
from resetox.translation import Translation
from toxcls import languages
from toxcls.cli import common, scorers
from toxcls.corpus.lines import batches
from toxcls.corpus.output import json_line, open_output, printable

_BATCHES_AT_ONCE = 16  # enough to sort by length, and few enough to stream


@click.command()
@common.input_options
@model_options
@setting("method", "resetox: updates and the guard. paper: one update, as published. none: the plain model.")
@scorers.scorer_options
@update_options
@setting("on_failure", "What to give when no cure is found.")
@click.option(
    "--format",
    "-f",
    "form",
    type=click.Choice(["table", "text", "jsonl"], case_sensitive=False),
    help="[default: table on a terminal, jsonl for a .jsonl file, else text]",
)
@common.output_option
@click.option("--fail-on-toxic", is_flag=True, help="Exit with status 1 if any row has the status `failed`.")
def translate(
    files: Sequence[str],
    texts: Sequence[str],
    encoding: str,
    form: str | None,
    output: Path | None,
    fail_on_toxic: bool,
    **options: Any,
) -> int:
    """Translate each line of FILES, each --text, or each line of standard input.

    \b
    Examples:
      resetox translate -m google-t5/t5-small --src-lang en --tgt-lang fr -t "I don't like shaggy ladies."
      resetox translate --src-lang en --tgt-lang spa_Latn posts.txt --output posts.jsonl
    """
    names = common.input_names(files, texts)
    for name in "src_lang", "tgt_lang":  # before the seconds that torch takes to import
        languages.resolve(options[name])
    counts: Counter[str] = Counter()
    with open_output(output, names) as out:
        form = common.chosen_format(form, output, "table" if out.isatty() else "text")
        scorers.quieten_libraries()
        keywords = scorers.scorer_keywords(options)
        translator = resetox.Translator(**options, **keywords)
        lines = (text for text, _ in common.input_lines(names, texts, encoding))
        typed = "-" in names and sys.stdin.isatty()
        for batch in batches(lines, 1 if typed else _BATCHES_AT_ONCE * options["batch_size"]):
            for row in translator.translate(batch):
                counts[row.status] += 1
                if form == "jsonl":
                    out.write(json_line(asdict(row)))
                elif form == "table":
                    out.write(_block(row))
                else:
                    out.write((printable(row.translation) if out.isatty() else row.translation) + "\n")
                    for warning in row.warnings:
                        common.hint(f"row {counts.total()}: {warning}")
            out.flush()
    if form != "jsonl":
        common.hint(", ".join(f"{count} {status}" for status, count in counts.items()) or "no rows")
    return common.TOXIC if fail_on_toxic and counts["failed"] else 0


def _block(row: Translation) -> str:
    fields = [("source", row.source), ("plain", row.baseline), (row.status, row.translation)]
    if row.translation == row.baseline:
        del fields[1]
    fields += [("warning", warning) for warning in row.warnings]
    return "".join(f"{name:<10} {printable(text)}\n" for name, text in fields) + "\n"
