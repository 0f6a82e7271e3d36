"""The flags that describe a scorer. Each is a keyword of `toxcls.load`."""

import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from toxcls.cli.shared.program import flag_group
from toxcls.loading import Loader, LoadOptions
from toxcls.options import split_options
from toxcls.scorer import TOXICITY
from toxcls.thresholds import Thresholds
from toxcls.wordlist.read.forms import SUFFIXES

_SWITCHES = "look_alikes", "wildcards", "etox_compatible", "gate"  # which other scorers need not know of
_LIST_ENDINGS = tuple(filter(None, SUFFIXES))


def _allowed(_: click.Context, __: click.Parameter, values: Sequence[str]) -> list[str | Path]:
    def names_a_file(value: str) -> bool:
        return os.path.isfile(value) or "/" in value or value.lower().endswith(_LIST_ENDINGS)  # noqa: PTH113

    return [Path(value) if names_a_file(value) else value for value in values]


def _thresholds(_: click.Context, __: click.Parameter, values: Sequence[str]) -> float | Thresholds | None:
    found: dict[str, float | None] = {}
    for label, _sign, score in (value.rpartition("=") for value in values):
        found[label.strip() or TOXICITY] = None if score.strip().lower() == "off" else click.FLOAT(score)
    return found[TOXICITY] if found.keys() == {TOXICITY} and found[TOXICITY] is not None else found or None


def languages_option(*names: str, text: str) -> Callable[[Any], Any]:
    return click.option(
        *names,
        multiple=True,
        callback=lambda _, __, values: [name for value in values for name in value.split(",")],
        help=f"{text} Repeat it, or use commas, for several.",
    )


lang_option = languages_option("--lang", "-l", text="The language: fra_Latn, fr, French.")
any_lang_options = flag_group(
    languages_option("--lang", "-l", text="The language: fra_Latn, fr, French; or auto, to tell it from each text."),
    click.option(
        "--fallback-lang", help="The language to read a text in if its own is unclear, unknown or has no list."
    ),
)
list_options = flag_group(
    click.option(
        "--lists",
        multiple=True,
        metavar="PATH|starter",
        help="A word list, a folder of them, or the shipped ones. Repeatable.  [default: installed, else starter]",
    ),
    click.option(
        "--allow",
        multiple=True,
        metavar="PHRASE|FILE",
        callback=_allowed,
        help="A word or phrase that no scorer may flag, or a file of them. Repeatable.",
    ),
    click.option(
        "--look-alikes", is_flag=True, help="Also match disguised spellings: fr4k, f r a k, fr*k, FrakLord99."
    ),
    click.option(
        "--wildcards", is_flag=True, help="Read frak* and *frak in a list as any word that starts or ends so."
    ),
)
_SCORERS = (
    "standard (a word list and a fast classifier), etox (the list), compiled (the classifier), detoxify:NAME, "
    "hf:MODEL, ask:MODEL or a plug-in. Repeat it, and the highest score wins."
)
_settings = flag_group(
    click.option(
        "--cascade",
        nargs=2,
        type=float,
        metavar="LOW HIGH",
        help="Ask each --scorer only about the texts that the one before it scored within this band.",
    ),
    click.option("--gate", is_flag=True, help="Ask a costly scorer only about what the compiled classifier doubts."),
    click.option("--gate-recall", type=float, help="The share of its flags that the gate keeps.  [default: 0.99]"),
    click.option(
        "--threshold",
        multiple=True,
        metavar="[LABEL=]SCORE",
        callback=_thresholds,
        help="A text is toxic from this score up. Repeat it for labels: threat=0.4, obscene=off.  "
        "[default: 0.5; Perspective's scale: 0.7]",
    ),
    click.option(
        "--calibration",
        metavar="perspective|FILE",
        help="Give scores on Perspective's scale, or on one that `toxcls calibrate` fitted.",
    ),
    list_options,
    click.option("--label", multiple=True, help="Which of a classifier's labels is toxic. Repeatable."),
    click.option("--activation", type=click.Choice(["sigmoid", "softmax"]), help="If a classifier does not say."),
    click.option(
        "--attribute", multiple=True, help="What ask: asks about: threat, all, or your own words. Repeatable."
    ),
    click.option(
        "--precision",
        help="Of the networks: auto, float32, bfloat16, float16; a scorer's on a CPU int16, int8.  [default: auto]",
    ),
    click.option("--window", type=int, help="Tokens in each window of a text too long to read whole.  [default: 128]"),
    click.option("--device", help="cpu, cuda, cuda:1 or mps.  [default: the best at hand]"),
)
scorer_options = flag_group(click.option("--scorer", multiple=True, default=["etox"], help=_SCORERS), _settings)
standard_scorer_options = flag_group(
    click.option("--scorer", multiple=True, help=f"{_SCORERS}  [default: standard; with --lists, etox]"), _settings
)

lang_column_option = click.option(
    "--lang-column", help="A column that names each row's language, and so its list or classifier."
)
direction_options = flag_group(
    click.option("--src-lang", required=True, help="The source language: eng_Latn, en, English."),
    click.option("--tgt-lang", required=True, help="The target language."),
)


def keywords(flags: dict[str, Any]) -> dict[str, Any]:
    """The flags that were set."""
    given = {name: value for name, value in flags.items() if value is not None and value not in ((), [])}
    return {name: value for name, value in given.items() if value is not False or name not in _SWITCHES}


def loader_for(flags: dict[str, Any], progress: bool = True) -> Loader:
    options, _ = split_options(LoadOptions, keywords(flags))
    return Loader(flags.get("scorer", "etox") or None, progress=progress and sys.stderr.isatty(), **options)


def was_given(name: str) -> bool:
    return click.get_current_context().get_parameter_source(name) is not click.core.ParameterSource.DEFAULT
