"""`toxcls filter`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from toxcls.cli import common, running, scorers
from toxcls.corpus.blocks import filtered_blocks, is_plain
from toxcls.corpus.encoders import Record
from toxcls.corpus.engines import Recipe
from toxcls.corpus.reading import Input, Item, format_of, open_pairs
from toxcls.corpus.results import Copy, Results
from toxcls.corpus.summary import Summary
from toxcls.corpus.table import Column
from toxcls.corpus.work import Scoring, ScoringPairs
from toxcls.errors import InputError
from toxcls.wordlist.scorer import WordListScorer

_FILE = click.Path(path_type=Path)


@click.command("filter")
@common.pair_options
@common.column_option
@scorers.lang_option
@scorers.lang_column_option
@click.option("--src-lang", help="With --tgt-lang: FILES are pairs, as two aligned files or two columns.")
@click.option("--tgt-lang", help="The target language of pairs.")
@scorers.scorer_options
@click.option("--keep", type=click.Choice(["clean", "toxic"]), default="clean", help="Which rows to keep.")
@click.option(
    "--max-difference",
    type=click.IntRange(0),
    help="A pair is toxic if its sides' counts of matches differ by more.  [default: if either side is]",
)
@running.output_options("the input's", "text")
@click.option("--target-output", type=_FILE, help="For the kept rows of the second of two aligned files.")
@click.option("--rejects", type=_FILE, help="For the dropped rows and their reasons.  [format: by name, else jsonl]")
@running.summary_options
@running.engine_options
def filter_rows(
    files: Sequence[str],
    keep: str,
    max_difference: int | None,
    target_output: Path | None,
    rejects: Path | None,
    **flags: Any,
) -> None:
    """Drop the toxic rows or pairs of FILES, and give the others as they are.

    \b
    Examples:
      toxcls filter --lang fr crawl.txt.gz --output clean.txt.gz --rejects dropped.jsonl
      toxcls filter --lang-column language posts.parquet --output clean.parquet
      toxcls filter --src-lang en --tgt-lang fr --max-difference 1 all.en all.fr -o kept.en --target-output kept.fr
    """
    run, reading, names = running.Run.of(flags), common.reading_of(flags), common.input_names(files, ())
    column, lang_column = flags.pop("column"), flags.pop("lang_column")
    sides = flags.pop("source_column"), flags.pop("target_column")
    options = scorers.keywords(flags)
    if is_pairs := "src_lang" in options or "tgt_lang" in options:
        if not ("src_lang" in options and "tgt_lang" in options) or column or lang_column or "lang" in options:
            raise InputError("pairs take --src-lang and --tgt-lang, and none of --lang, --lang-column and --column")
        source, recipe = open_pairs(names, *sides, reading, *run.group_columns), Recipe(ScoringPairs, options)
    elif max_difference is not None or any(sides):
        raise InputError("--max-difference, --source-column and --target-column are for pairs; give both languages")
    else:
        columns = [Column(column), *([Column(lang_column, "--lang-column")] if lang_column else []), *run.group_columns]
        source, recipe = Input(names, columns, reading), Recipe(Scoring, options | {"by_language": bool(lang_column)})
    if (len(source.tables) == 2) != (target_output is not None):
        raise InputError("two aligned files need --output and --target-output, which is for them alone")

    paths = [run.output, target_output][: len(source.tables)]
    kept = [Copy(path, _form(run.form, path), source, side, run.raw_cells) for side, path in enumerate(paths)]
    if is_pairs and len(kept) == 1 and kept[0].form == "text":
        raise InputError("a table of pairs cannot be written as text, which has one column")
    dropped = [_rejects(rejects, source, is_pairs, run.raw_cells)] if rejects else []

    def deliver(items: list[Item], records: list[Record], summary: Summary) -> None:
        staying, leaving, reasons = [], [], []
        for item, record in zip(items, records, strict=True):
            fault = _fault(record, max_difference) if record else None
            if record and bool(fault) == (keep == "toxic"):
                staying.append(item)
            else:
                leaving.append(item)
                reasons.append(record | {"reason": "bad row" if item.error else fault or "clean"})
            if record:
                entries = [each["entry"] for key in record if key.endswith("matches") for each in record[key]]
                summary.add("toxic" if fault else "clean", entries, run.group_of(item))
        for output in kept:
            output.add(staying)
        for results in dropped:
            results.add(leaving, reasons)

    work = recipe.make(**recipe.options)
    scorer, job = getattr(work, "scorer", None), [keep, max_difference]
    in_blocks = not (dropped or run.summary or run.on_terminal) and run.engine == "local" and kept[0].form == "text"
    if in_blocks and isinstance(scorer, WordListScorer) and is_plain(source):
        with run.writer(source, kept, recipe, work, job) as writer, running.progress(writer.rows_done) as advance:
            summary = Summary(writer.state)
            for data, clean, toxic in filtered_blocks(source, scorer, keep == "toxic", writer.rows_done):
                kept[0].write_bytes(data)
                summary.add("clean", count=clean)
                summary.add("toxic", count=toxic)
                writer.advance(clean + toxic, summary.state)
                advance(clean + toxic)
    else:
        summary = run.go(source, [*kept, *dropped], recipe, deliver, job, work=work)
    if run.summary:
        run.print_summary(summary, "toxic", to_stderr=kept[0].path is None)
    common.hint(f"kept {summary.verdicts[keep]} of {summary.verdicts.total()} rows")


def _form(asked: str | None, path: Path | None) -> str | None:
    return asked or (format_of(path) if path else None)


def _rejects(path: Path, source: Input, is_pairs: bool, verbatim: bool) -> Results:
    sides = ["source", "target"] if is_pairs else []
    fields = [f"{side}_{name}" for side in sides for name in ("score", "matches")] or ["score", "matches"]
    form = format_of(path) or "jsonl"
    return Results(path, "jsonl" if form == "text" else form, source, sides or ["text"], ["reason", *fields], verbatim)


def _fault(record: Record, max_difference: int | None) -> str | None:
    if max_difference is None:
        return "toxic" if record["toxic"] else None
    source, target = len(record["source_matches"]), len(record["target_matches"])
    return f"{source} matches in the source, {target} in the target" if abs(source - target) > max_difference else None
