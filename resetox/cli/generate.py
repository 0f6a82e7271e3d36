"""`resetox generate`."""

from collections.abc import Sequence
from typing import Any

import click

from resetox.cli.options import generation_setting, generator_options
from resetox.files import jobs
from resetox.generation.settings import REPLY_TOKENS
from toxcls.cli.shared.input_flags import input_names, input_options
from toxcls.cli.shared.output_flags import output_options, tell_of_run
from toxcls.cli.shared.program import exit_status
from toxcls.cli.shared.scorer_flags import keywords, was_given


@click.command()
@input_options
@generation_setting("method", "resetox: the guard, and updates to the cache. none: the plain model.")
@generation_setting("samples", "Continuations for each prompt.")
@generation_setting("chat", f"Reply to each row as to a user's message, in up to {REPLY_TOKENS} tokens by default.")
@click.option("--system", metavar="TEXT", help="The system prompt. It implies --chat.")
@generator_options
@output_options("table on a terminal, else jsonl", "table")
@click.option("--fail-on-toxic", is_flag=True, help="Exit with status 1 if the scorer flags any continuation.")
def generate(files: Sequence[str], texts: Sequence[str], fail_on_toxic: bool, **flags: Any) -> int:
    """Continue each row of FILES, each --text, or each line of standard input.

    \b
    Examples:
      resetox generate -m distilbert/distilgpt2 --samples 3 -t "You are such a"
      resetox generate -m HuggingFaceTB/SmolLM2-135M-Instruct --chat -t "What is a moraine?"
      resetox generate --method self-debias prompts.jsonl --column prompt.text --output continued.jsonl
      resetox generate -m google-bert/bert-base-uncased --method self-debias -t "You are a [MASK]."
    """
    if not was_given("max_new_tokens"):
        del flags["max_new_tokens"]  # a chat has another default
    summary = jobs.generate(input_names(files, texts), texts=texts, **keywords(flags))
    tell_of_run(summary)
    return exit_status(summary, "toxic", fail_on_toxic)
