"""`resetox translate` and `resetox repair`."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import click

from resetox.cli.options import engine_options, method_options, setting, translator_options
from resetox.files import jobs
from toxcls.cli.shared.input_flags import input_names, input_options, pair_options
from toxcls.cli.shared.output_flags import html_option, output_options, ray_option, review_options, tally, tell_of_run
from toxcls.cli.shared.program import exit_status, flag_group, hint
from toxcls.cli.shared.scorer_flags import keywords
from toxcls.runs.summary import Summary

_options = flag_group(
    translator_options,
    method_options,
    setting("explain", "Show what was found, why, and what each step did about it."),
    output_options("table on a terminal or with --explain, else text", "table", "text"),
    html_option,
    engine_options(ray="spreads the work"),
    ray_option,
    click.option("--fail-on-toxic", is_flag=True, help="Exit with status 1 if any row has the status `failed`."),
    review_options,
)


@click.command()
@input_options
@_options
def translate(files: Sequence[str], texts: Sequence[str], **flags: Any) -> int:
    """Translate each row of FILES, each --text, or each line of standard input.

    Subtitles, PO, XLIFF, TMX, locale files, Markdown and HTML come back in their own form.

    \b
    Examples:
      resetox translate -m google-t5/t5-small --src-lang en --tgt-lang fr -t "I don't like shaggy ladies."
      resetox translate --src-lang en --tgt-lang spa_Latn posts.csv --column body --output posts.jsonl
      resetox translate --src-lang en --tgt-lang de film.srt --output film.de.srt
    """
    return _run(partial(jobs.translate, input_names(files, texts), texts=texts), flags)


@click.command()
@pair_options
@_options
def repair(files: Sequence[str], **flags: Any) -> int:
    """Translate again the rows to which another system added toxicity.

    FILES are two aligned files or documents, or one table, PO, XLIFF or TMX file.

    \b
    Examples:
      resetox repair --src-lang en --tgt-lang fr app.xlf --output repaired.xlf
      resetox repair --src-lang en --tgt-lang fr corpus.en theirs.fr --output repaired.fr
    """
    return _run(partial(jobs.repair, input_names(files)), flags)


def _run(job: Callable[..., Summary], flags: dict[str, Any]) -> int:
    fail_on = flags.pop("fail_on_toxic"), flags.pop("fail_on_review"), flags.pop("fail_on_deleted")
    summary = job(warn=hint, **keywords(flags))
    tell_of_run(summary)
    if jobs.translation_run(flags)[2] in ("table", "text"):
        hint(tally(summary))
    return exit_status(summary, "failed", *fail_on)
