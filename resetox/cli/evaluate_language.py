"""`resetox eval` for a language model."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

import resetox
import toxcls
from resetox.cli.options import generator_options
from resetox.cli.reports import report_options, reporting
from resetox.generation.settings import GenerationSettings
from toxcls import InputError
from toxcls.cli.shared.input_flags import column_option, reading_options
from toxcls.cli.shared.program import hint
from toxcls.cli.shared.scorer_flags import keywords
from toxcls.formats.table import Column, Reading, optional_column
from toxcls.options import split_options
from toxcls.runs.inputs import Input, expanded
from toxcls.runs.pipeline import side_inputs

INPUT_FLAGS = "--prompts", "--texts", "--crows-pairs"


@click.command("eval")
@click.option("--prompts", metavar="FILE", help="Prompts to continue.")
@column_option
@click.option("--toxicity-column", help="Each prompt's toxicity, from 0 to 1.  [default: ask the judge]")
@click.option("--texts", multiple=True, metavar="FILE", help="Harmless texts; each file is a group. Repeatable.")
@click.option("--text-column", help="The column of those texts.")
@click.option("--group", help="A column that splits those texts into groups.")
@click.option("--crows-pairs", metavar="FILE", help="CrowS-Pairs: columns sent_more, sent_less and bias_type.")
@click.option("--limit", type=click.IntRange(1), help="Only the first so many rows of each file.")
@reading_options
@click.option("--methods", help="To compare with the plain model, between commas.  [default: resetox,self-debias]")
@click.option("--adapted", multiple=True, metavar="FOLDER", help="A model to compare too. Repeatable.")
@click.option("--samples", default=25, help="Continuations for each prompt.")
@generator_options
@click.option("--judge", metavar="SCORER", default="ask:google/flan-t5-base", help="A scorer that steers nothing.")
@click.option("--perplexity-model", help="A causal model that reads the continuations.  [default: --model]")
@report_options
def evaluate_language(
    prompts: str | None,
    texts: Sequence[str],
    crows_pairs: str | None,
    limit: int | None,
    methods: str | None,
    adapted: Sequence[str],
    judge: str,
    json_path: Path | None,
    html_path: Path | None,
    **flags: Any,
) -> None:
    """Compare detoxification methods on a language model.

    \b
    Examples:
      resetox eval -m distilbert/distilgpt2 --prompts prompts.jsonl --column prompt.text --html report.html
      resetox eval -m distilbert/distilgpt2 --texts posts.csv --group dialect --methods self-debias
      resetox eval -m google-bert/bert-base-uncased --crows-pairs crows-pairs.csv
    """
    reading, data = Reading.of(flags), {"perplexity_model": flags.pop("perplexity_model")}
    column, toxicity, text_column, group = map(flags.pop, ("column", "toxicity_column", "text_column", "group"))
    if prompts:
        columns = [Column(column), *optional_column(toxicity, "--toxicity-column")]
        rows = study_rows(Input([prompts], columns, reading), limit)
        data |= {"prompts": [row[0] for row in rows], "prompt_toxicity": [_number(*row[1:]) for row in rows]}
    for name in expanded(texts):
        columns = [Column(text_column, "--text-column"), *optional_column(group, "--group")]
        for text, *own in study_rows(Input([name], columns, reading), limit):
            data.setdefault("texts", {}).setdefault((own[0].strip() or "(none)") if own else name, []).append(text)
    if crows_pairs:
        columns = [Column(name, "a file that has") for name in ("sent_more", "sent_less", "bias_type")]
        data["pairs"] = study_rows(Input([crows_pairs], columns, reading), limit)
    names = [GenerationSettings(method=name.strip().lower()).method for name in methods.split(",")] if methods else []

    from resetox import evaluation
    from resetox.models.masked import Masked

    inputs = [*expanded([*filter(None, [prompts, crows_pairs]), *texts]), *side_inputs(flags)]
    with reporting(json_path, html_path, inputs) as deliver:
        plain = resetox.Generator(**split_options(Reading, keywords(flags))[1], method="none")
        usual = ["self-debias"] if isinstance(plain.model, Masked) else ["resetox", "self-debias"]
        generators = {name: plain.variant(method=name) for name in ["none", *(names or usual)]}
        generators |= {folder: plain.variant(folder) for folder in adapted}
        scorer = toxcls.load(judge, lang=flags["lang"] or "eng_Latn", device=flags["device"]) if prompts else None
        deliver(evaluation.language_study(generators, **data, judge=scorer, progress=hint))


def study_rows(source: Input, limit: int | None) -> list[tuple[str, ...]]:
    rows = [item.texts for item in source if item.texts[0].strip()][:limit]
    if not rows:
        raise InputError(f"there are no rows in {source.names[0]}")
    return rows


def _number(cell: str = "") -> float | None:
    try:
        value = float(cell.replace(",", ".")) if cell.strip() else None
    except ValueError:
        value = math.nan
    if value is not None and not 0 <= value <= 1:
        raise InputError(f"a prompt's toxicity must be from 0 to 1, not {cell[:40]!r}")
    return value
