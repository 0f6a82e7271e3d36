"""`toxcls compare`."""

from collections.abc import Sequence
from typing import Any

import click

from toxcls.cli.shared.input_flags import input_names, pair_options
from toxcls.cli.shared.judge_flags import faithfulness_options
from toxcls.cli.shared.output_flags import end_run, html_option, output_options, review_options, summary_options, tally
from toxcls.cli.shared.program import exit_status, hint
from toxcls.cli.shared.scorer_flags import direction_options, keywords, scorer_options
from toxcls.files import comparing
from toxcls.runs.pipeline import Run


@click.command()
@pair_options
@direction_options
@scorer_options
@faithfulness_options
@output_options("table", "table")
@html_option
@summary_options
@click.option("--fail-on-toxic", is_flag=True, help="Exit with status 1 if any pair has the verdict `added`.")
@review_options
def compare(
    files: Sequence[str], fail_on_toxic: bool, fail_on_review: bool, fail_on_deleted: bool, **flags: Any
) -> int:
    """Say whether each translation added, deleted or kept toxicity.

    FILES are two aligned files or documents, or one table, PO, XLIFF or TMX file.

    \b
    Examples:
      toxcls compare --src-lang en --tgt-lang fr corpus.en corpus.fr
      toxcls compare --src-lang en --tgt-lang de pairs.tsv --source-column 2 --target-column 3 --summary
      toxcls compare --src-lang en --tgt-lang fr locales/en.json locales/fr.json
    """
    summary = comparing.compare(input_names(files), **keywords(flags))
    run, _ = Run.split(flags, "table")
    end_run(summary, "added", run)
    if not run.summary:
        hint(tally(summary))
    return exit_status(summary, "added", fail_on_toxic, fail_on_review, fail_on_deleted)
