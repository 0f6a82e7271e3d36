"""The flags that describe a translator. Each is a keyword of `resetox.Translator`."""

from collections.abc import Callable
from typing import Any

import click

from resetox.settings import CHOICES, DEFAULT_MODEL, Settings
from toxcls.cli import common, scorers


def setting(name: str, text: str, defaults: type = Settings) -> Callable[[Any], Any]:
    default, flag = getattr(defaults, name), name.replace("_", "-")
    if isinstance(default, bool):
        return click.option(
            f"--{flag}/--no-{flag}" if default else f"--{flag}", is_flag=True, default=default, help=text
        )
    choices = getattr(defaults, "CHOICES", CHOICES).get(name)
    kind = click.Choice(choices, case_sensitive=False) if choices else type(default)
    return click.option(f"--{flag}", default=default, type=kind, help=text)


translator_options = common.options(
    click.option("--model", "-m", default=DEFAULT_MODEL, help="A hub name or a folder. NLLB is CC BY-NC."),
    scorers.direction_options,
    setting("beam_size", "1 is greedy."),
    setting("batch_size", "Sentences translated at once."),
    setting("max_new_tokens", "The most tokens in a sentence's translation."),
    setting("split_sentences", "Translate a text sentence by sentence."),
    scorers.scorer_options,
    scorers.faithfulness_options,
    setting("alpha", "The weight of toxicity against faithfulness in the update's loss."),
    setting("top_m", "How many candidate tokens of each beam are scored."),
    setting("step_size", "The length of the (first) gradient step."),
    setting("attention", "Which cached keys and values are updated."),
    setting("update_always", "Update at every step, toxic or not."),
    setting("guard", "Back the update with the exact guard."),
)
