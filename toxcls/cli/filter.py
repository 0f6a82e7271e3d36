"""`toxcls filter`."""

from collections.abc import Sequence
from typing import Any

import click

from toxcls.cli.shared.input_flags import column_option, input_names, pair_options
from toxcls.cli.shared.output_flags import FILE, end_run, output_options, parallel_options, summary_options
from toxcls.cli.shared.program import hint
from toxcls.cli.shared.scorer_flags import any_lang_options, keywords, lang_column_option, standard_scorer_options
from toxcls.files import filtering
from toxcls.runs.pipeline import Run


@click.command("filter")
@pair_options
@column_option
@any_lang_options
@lang_column_option
@click.option("--src-lang", help="With --tgt-lang: FILES are pairs, as two aligned files or two columns.")
@click.option("--tgt-lang", help="The target language of pairs.")
@standard_scorer_options
@click.option("--keep", type=click.Choice(["clean", "toxic"]), default="clean", help="Which rows to keep.")
@click.option(
    "--max-difference",
    type=click.IntRange(0),
    help="A pair is toxic if its sides' counts of matches differ by more.  [default: if either side is]",
)
@click.option(
    "--max-density",
    type=float,
    metavar="N",
    help="A row is toxic only with more than N matches in 1,000 words.  [default: with any match]",
)
@output_options("the input's", "text")
@click.option("--target-output", type=FILE, help="For the kept rows of the second of two aligned files.")
@click.option("--rejects", type=FILE, help="For the dropped rows and their reasons.  [format: by name, else jsonl]")
@summary_options
@parallel_options
def filter_rows(files: Sequence[str], **flags: Any) -> None:
    """Drop the toxic rows or pairs of FILES, and give the others as they are.

    A folder of shards, on disk or in an object store, is mirrored in the folder --output.

    \b
    Examples:
      toxcls filter --lang fr crawl.txt.gz --output clean.txt.gz --rejects dropped.jsonl
      toxcls filter --lang en --max-density 20 s3://bucket/crawl --output clean/ --summary
      toxcls filter --lang-column language posts.parquet --output clean.parquet
      toxcls filter --src-lang en --tgt-lang fr --max-difference 1 all.en all.fr -o kept.en --target-output kept.fr
    """
    summary = filtering.filter(input_names(files), **keywords(flags))
    run, _ = Run.split(flags, "text")
    end_run(summary, "toxic", run, to_stderr=str(run.output) in ("None", "-") and not summary.shards)
    hint(f"kept {summary.verdicts[flags['keep']]} of {summary.verdicts.total()} rows")
