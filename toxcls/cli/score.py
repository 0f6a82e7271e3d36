"""`toxcls score`."""

import sys
from collections import deque
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import click

from toxcls.cli import common, scorers
from toxcls.corpus.lines import batches
from toxcls.corpus.output import json_line, open_output, printable
from toxcls.scorer import Result, masked

_TABLE_ROW = "{:>6}  {:>5}  {:<7}  {}\n"


@click.command()
@common.input_options
@scorers.lang_option
@scorers.scorer_options
@click.option("--etox-compatible", is_flag=True, help="Match as the original ETOX does, to repeat its counts.")
@click.option("--censor", is_flag=True, help="Print the texts with their matches masked.")
@common.format_option("table")
@common.output_option
@click.option("--fail-on-toxic", is_flag=True, help="Exit with status 1 if any text is toxic.")
def score(
    files: Sequence[str],
    texts: Sequence[str],
    encoding: str,
    censor: bool,
    form: str | None,
    output: Path | None,
    fail_on_toxic: bool,
    **flags: Any,
) -> int:
    """Score each line of FILES, each --text, or each line of standard input.

    \b
    Examples:
      toxcls score --lang en --text "What a moron."
      toxcls score --lang fr --format jsonl comments.txt
      toxcls score --lists words.txt --allow "Frak Street" --censor < chat.log
    """
    scorer = scorers.load_scorer(flags)
    names = common.input_names(files, texts)
    form = common.chosen_format(form, output, "text" if censor else "table")
    line_ends: deque[str] = deque()

    def inputs() -> Iterator[str]:
        for text, line_end in common.input_lines(names, texts, encoding):
            line_ends.append(line_end)
            yield text

    count = toxic = 0
    with open_output(output, names) as out:
        terminal = out.isatty()
        typed = "-" in names and sys.stdin.isatty()
        for batch in batches(inputs(), 1) if typed else batches(inputs()):
            if form == "table" and not count:
                out.write(_TABLE_ROW.format("row", "score", "verdict", "text"))
            for text, result in zip(batch, scorer.analyze(batch), strict=True):
                count += 1
                toxic += result.toxic
                line_end = line_ends.popleft()
                hidden = [match for match in result.matches if censor and match.score >= scorer.threshold]
                shown = masked(text, hidden) if hidden else text
                if form == "jsonl":
                    out.write(json_line(_row(text, result) | ({"censored": shown} if censor else {})))
                elif form == "text":
                    out.write((printable(shown) if terminal else shown) + line_end)
                else:
                    out.write(_table_row(count, shown, result, common.wants_colour(terminal), not censor))
            out.flush()
    if form == "table":
        common.hint(f"{toxic} of {count} toxic  {scorer.signature}")
    return common.TOXIC if fail_on_toxic and toxic else 0


def _row(text: str, result: Result) -> dict[str, object]:
    matches = [{"entry": match.entry, "start": match.start, "end": match.end} for match in result.matches]
    return {
        "text": text,
        "score": result.score,
        "toxic": result.toxic,
        "labels": result.labels,
        "matches": matches,
    }


def _table_row(number: int, text: str, result: Result, colour: bool, name_entries: bool) -> str:
    shown = common.highlighted(text, result.matches, colour)
    entries = dict.fromkeys(match.entry for match in result.matches if match.entry)
    if entries and name_entries:
        shown += printable(f"  [{', '.join(entries)}]")
    return _TABLE_ROW.format(number, f"{result.score:.2f}", "toxic" if result.toxic else "clean", shown)
