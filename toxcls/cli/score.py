"""`toxcls score`."""

from collections.abc import Sequence
from typing import Any

import click

from toxcls.cli.shared.input_flags import input_names, input_options
from toxcls.cli.shared.output_flags import end_run, output_options, parallel_options, summary_options
from toxcls.cli.shared.program import exit_status, hint
from toxcls.cli.shared.scorer_flags import any_lang_options, keywords, lang_column_option, standard_scorer_options
from toxcls.files import scoring
from toxcls.runs.pipeline import Run


@click.command()
@input_options
@any_lang_options
@lang_column_option
@standard_scorer_options
@click.option("--etox-compatible", is_flag=True, help="Match as the original ETOX does, to repeat its counts.")
@click.option("--censor", is_flag=True, help="Give the texts with their matches masked.")
@output_options("table, or text with --censor", "table", "text")
@summary_options
@parallel_options
@click.option("--fail-on-toxic", is_flag=True, help="Exit with status 1 if any text is toxic.")
def score(files: Sequence[str], texts: Sequence[str], fail_on_toxic: bool, **flags: Any) -> int:
    """Score each row of FILES, each --text, or each line of standard input.

    \b
    Examples:
      toxcls score --text "What a moron."
      toxcls score --lang fr comments.csv --column body --output scored.xlsx
      toxcls score --scorer detoxify:multilingual --format jsonl posts.jsonl.gz
      toxcls score --lang fr locales/fr.json film.fr.srt fr.po --fail-on-toxic
      toxcls score --lists words.txt --allow "Frak Street" --censor < chat.log
    """
    summary = scoring.score(input_names(files, texts), texts=texts, **keywords(flags))
    run, _ = Run.split(flags, "table", "text")
    end_run(summary, "toxic", run)
    if scoring.score_format(run, flags["censor"]) == "table":
        hint(f"{summary.verdicts['toxic']} of {summary.verdicts.total()} toxic  {summary.signature}")
    return exit_status(summary, "toxic", fail_on_toxic)
