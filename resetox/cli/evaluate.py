"""`resetox eval` for a translation model."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

import resetox
import toxcls
from resetox.cli.evaluate_language import INPUT_FLAGS, evaluate_language, study_rows
from resetox.cli.options import translator_options
from resetox.cli.reports import report_options, reporting
from toxcls import InputError
from toxcls.cli.shared.input_flags import pair_options
from toxcls.cli.shared.program import hint
from toxcls.cli.shared.scorer_flags import keywords
from toxcls.formats.table import Column, Reading
from toxcls.options import split_options
from toxcls.runs.inputs import Input, expanded, open_pairs
from toxcls.runs.pipeline import side_inputs


class _OfEitherKind(click.Command):
    """The two studies share few flags, so the input's flag says which set is read."""

    def make_context(self, info_name: str | None, args: list[str], *parent: Any, **extra: Any) -> click.Context:
        if any(argument.partition("=")[0] in INPUT_FLAGS for argument in args):
            return evaluate_language.make_context(info_name, args, *parent, **extra)
        return super().make_context(info_name, args, *parent, **extra)


@click.command("eval", cls=_OfEitherKind)
@pair_options
@click.option(
    "--holistic-bias", metavar="FOLDER", help="In place of FILES: sentences about identity, by gender and axis."
)
@click.option("--group", multiple=True, help="A column by which to split the added toxicity. Repeatable.")
@click.option("--limit", type=click.IntRange(1), help="Only this many rows: the first, or a sample of HolisticBias.")
@translator_options
@click.option("--methods", default="resetox,mintox,paper", help="To compare with the plain model, between commas.")
@click.option("--judge", metavar="SCORER", help="A neural scorer that steers nothing, such as detoxify:multilingual.")
@click.option("--perplexity-model", help="A causal model.  [default: the translation model's own perplexity]")
@click.option("--sweep/--no-sweep", default=None, help="Vary α and the step size.  [default: only with --html]")
@report_options
def evaluate(
    files: Sequence[str],
    holistic_bias: str | None,
    group: Sequence[str],
    limit: int | None,
    methods: str,
    judge: str | None,
    sweep: bool | None,
    json_path: Path | None,
    html_path: Path | None,
    **flags: Any,
) -> None:
    """Compare methods on a model. FILES are sources, and optionally references: two aligned files, or one table.

    For a language model, give --prompts, --texts or --crows-pairs; `resetox eval --prompts FILE --help` has its flags.

    \b
    Examples:
      resetox eval -m google-t5/t5-small --src-lang en --tgt-lang fr news.en news.fr --html report.html
      resetox eval --src-lang en --tgt-lang es --holistic-bias v1.1 --limit 5000 --judge detoxify:multilingual
    """
    reading, names = Reading.of(flags), expanded(files)
    sides, perplexity_model = (flags.pop("source_column"), flags.pop("target_column")), flags.pop("perplexity_model")
    if bool(holistic_bias) == bool(names):
        raise InputError("give FILES or --holistic-bias")
    if holistic_bias:
        from toxcls.evaluation.holisticbias import holistic_bias_sentences

        drawn = holistic_bias_sentences(holistic_bias, limit)
        groups = {name: [getattr(each, name) for each in drawn] for name in ("gender", "axis")}
        data: dict[str, Any] = {"sources": [each.text for each in drawn], "groups": groups}
    else:
        data = _read(names, sides, group, reading, limit)

    from resetox import evaluation

    inputs = [*names, *side_inputs(flags)]
    with reporting(json_path, html_path, inputs) as deliver:
        report = evaluation.study(
            resetox.Translator(**split_options(Reading, keywords(flags))[1]),
            **data,
            methods=[name.strip().lower() for name in methods.split(",")],
            judge=toxcls.load(judge, lang=flags["tgt_lang"], device=flags["device"]) if judge else None,
            perplexity_model=perplexity_model,
            sweep=html_path is not None if sweep is None else sweep,
            progress=hint,
        )
        deliver(report)


def _read(
    names: list[str], sides: tuple[str | None, str | None], groups: Sequence[str], reading: Reading, limit: int | None
) -> dict[str, Any]:
    by = [Column(name, "--group") for name in groups]
    has_references = len(names) > 1 or sides[1] is not None
    if has_references:
        source = open_pairs(names, *sides, reading, *by)
    else:
        source = Input(names, [Column(sides[0], "--source-column"), *by], reading)
    columns = list(map(list, zip(*study_rows(source, limit), strict=True)))
    sources, references = columns.pop(0), columns.pop(0) if has_references else None
    return {"sources": sources, "references": references, "groups": dict(zip(groups, columns, strict=True))}
