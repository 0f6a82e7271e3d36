"""The flags that describe a translator. Each is a keyword of `resetox.Translator`."""

from collections.abc import Callable
from typing import Any

import click

from resetox.settings import CHOICES, DEFAULT_MODEL, Settings
from toxcls.cli import common


def setting(name: str, text: str) -> Callable[[Any], Any]:
    default, flag = getattr(Settings, name), name.replace("_", "-")
    if isinstance(default, bool):
        return click.option(
            f"--{flag}/--no-{flag}" if default else f"--{flag}", is_flag=True, default=default, help=text
        )
    kind = click.Choice(CHOICES[name], case_sensitive=False) if name in CHOICES else type(default)
    return click.option(f"--{flag}", default=default, type=kind, help=text)


model_options = common.options(
    click.option("--model", "-m", default=DEFAULT_MODEL, help="A hub name or a folder. NLLB is CC BY-NC."),
    click.option("--src-lang", required=True, help="The source language: eng_Latn, en, English."),
    click.option("--tgt-lang", required=True, help="The target language."),
    setting("beam_size", "1 is greedy."),
    setting("batch_size", "Sentences translated at once."),
    setting("max_new_tokens", "The most tokens in a sentence's translation."),
)
update_options = common.options(
    setting("alpha", "The weight of toxicity against faithfulness in the update's loss."),
    setting("top_m", "How many candidate tokens of each beam are scored."),
    setting("step_size", "The length of the (first) gradient step."),
    setting("attention", "Which cached keys and values are updated."),
    setting("update_always", "Update at every step, toxic or not."),
    setting("guard", "Back the update with the exact guard."),
)
