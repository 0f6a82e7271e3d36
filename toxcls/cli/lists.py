"""`toxcls lists`. Its module is imported late, as downloads and zips would slow every other command."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from toxcls.cli.shared.input_flags import input_names, input_options
from toxcls.cli.shared.program import hint
from toxcls.cli.shared.scorer_flags import lang_option, list_options, loader_for
from toxcls.formats.table import Column, Reading
from toxcls.formats.write.json import json_line
from toxcls.runs.inputs import Input
from toxcls.runs.output import open_output
from toxcls.runs.pipeline import side_inputs
from toxcls.text.display import printable


@click.group(invoke_without_command=True)
@click.option("--all", "everything", is_flag=True, help="Also show the languages that have no list.")
@click.option("--format", "-f", "form", type=click.Choice(["table", "jsonl"]), default="table")
@click.pass_context
def lists(context: click.Context, everything: bool, form: str) -> None:
    """Show, install and audit word lists.

    \b
    Examples:
      toxcls lists
      toxcls lists install
      toxcls lists audit --lang ibo news.txt --output allow.txt
    """
    if context.invoked_subcommand:
        return
    from toxcls.lists import available

    rows = [asdict(row) for row in available() if everything or row.entries]
    layout = "{:<9} {:<36} {:<9} {:>7}  {}"
    with open_output(None) as out:
        if form == "jsonl":
            out.writelines(map(json_line, rows))
        else:
            for cells in [("code", "language", "list", "entries", "from"), *(row.values() for row in rows)]:
                out.write(printable(layout.format(*cells)).rstrip() + "\n")


@lists.command()
@click.argument("source", required=False)
@click.option("--rot13/--no-rot13", default=None, help="Whether the lists are in ROT13.  [default: tell from them]")
def install(source: str | None, rot13: bool | None) -> None:
    """Install lists from SOURCE: a URL, a zip, a folder or a file.

    Without SOURCE, fetch Meta's Toxicity-200 (CC BY-SA 4.0), which is full of offensive words.

    \b
    Examples:
      toxcls lists install
      toxcls lists install ~/Downloads/NLLB-200_TWL.zip
    """
    import toxcls.lists

    if source is None:
        hint("Fetching Toxicity-200, by Meta's NLLB team (CC BY-SA 4.0). It holds offensive language.")
    done = toxcls.lists.install(toxcls.lists.PUBLISHER_URL if source is None else source, rot13=rot13)
    count = f"{len(done.languages)} {'list' if len(done.languages) == 1 else 'lists'}"
    hint(f"Installed {count}, read as {'ROT13' if done.rot13 else 'plain text'}, in {done.path}")


@lists.command()
@input_options
@lang_option
@list_options
@click.option("--min-rate", default=0.001, type=click.FloatRange(0, 1), help="Allow entries in this share of lines.")
@click.option("--min-lines", default=2, type=click.IntRange(1), help="And in at least this many.")
@click.option("--output", "-o", type=click.Path(path_type=Path), help="Write the allow-list to this file.")
def audit(
    files: Sequence[str],
    texts: Sequence[str],
    column: str | None,
    min_rate: float,
    min_lines: int,
    output: Path | None,
    **list_flags: Any,
) -> None:
    """Rank the entries that fire on FILES of clean text, and write an allow-list.

    \b
    Example:
      toxcls lists audit --lang ibo news.txt --output allow.txt
      toxcls score --lang ibo --allow allow.txt comments.txt
    """
    import toxcls.lists

    source = Input(input_names(files, texts), [Column(column)], Reading.of(list_flags), texts)
    scorer, lines = loader_for(list_flags, progress=False).load(), (item.texts[0] for item in source)
    report = toxcls.lists.audit(scorer, lines, min_rate=min_rate, min_lines=min_lines)
    if output:
        with open_output(output, [*source.names, *side_inputs(list_flags)]) as out:
            out.write(f"# Entries that fire often on {report.lines} lines of clean text. Review before use.\n")
            out.writelines(f"{entry}\n" for entry in report.allow)
    layout = "{:>7} {:>7}  {:<5}  {:<20}  {}"
    with open_output(None) as out:
        out.write(layout.format("lines", "share", "allow", "entry", "example") + "\n")
        for each in report.findings:
            allowed = "yes" if each.entry in report.allow else "no"
            share = f"{each.lines / report.lines:.2%}"
            out.write(printable(layout.format(each.lines, share, allowed, each.entry, each.example)) + "\n")
    outcome = f"are in {output}" if output else "would be allowed; --output FILE writes them"
    share = f"{report.flagged / report.lines:.1%}"
    hint(f"{report.flagged} of {report.lines} lines flagged ({share}); {len(report.allow)} entries {outcome}")
