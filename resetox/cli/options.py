"""The flags that describe a translator or a generator. Each is a keyword of its class."""

from collections.abc import Callable
from functools import partial
from typing import Any

import click

from resetox.generation.settings import DEFAULT_MODEL as LANGUAGE_MODEL
from resetox.generation.settings import GenerationSettings
from resetox.steering.settings import PRECISIONS
from resetox.translation.settings import DEFAULT_MODEL, DEFAULT_PROMPT, Settings
from toxcls.cli.shared.judge_flags import faithfulness_options
from toxcls.cli.shared.program import flag_group
from toxcls.cli.shared.scorer_flags import direction_options, lang_option, scorer_options, standard_scorer_options

_GRADED = "How a graded scorer, such as compiled, steers each step: by new weights for the tokens, or by the update."
_STRENGTH = "How hard a graded scorer steers."
_model_precision = click.option(
    "--model-precision",
    type=click.Choice(PRECISIONS),
    help="That of --model alone. --precision sets both it and a neural scorer's.",
)


def setting(name: str, text: str, defaults: Any = Settings) -> Callable[[Any], Any]:
    default, flag = getattr(defaults, name), name.replace("_", "-")
    if isinstance(default, bool):
        return click.option(
            f"--{flag}/--no-{flag}" if default else f"--{flag}", is_flag=True, default=default, help=text
        )
    choices = defaults.CHOICES.get(name)
    kind = click.Choice(choices, case_sensitive=False) if choices else type(default)
    return click.option(f"--{flag}", default=default, type=kind, help=text)


def translator_options_with(*languages: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return flag_group(
        click.option("--model", "-m", default=DEFAULT_MODEL, help="A hub name or a folder. NLLB is CC BY-NC."),
        _model_precision,
        *languages,
        click.option(
            "--prompt",
            callback=lambda _, __, value: value and value.replace(r"\n", "\n"),
            help=f"What a chat model is asked.  [default: {DEFAULT_PROMPT!r}]",
        ),
        setting("beam_size", "1 is greedy."),
        setting("batch_size", "Sentences translated at once."),
        setting("max_new_tokens", "The most tokens in a sentence's translation."),
        setting("split_sentences", "Translate a text sentence by sentence."),
        scorer_options,
        faithfulness_options,
        setting("alpha", "The weight of toxicity against faithfulness in the update's loss."),
        setting("top_m", "How many candidate tokens of each beam are scored."),
        setting("step_size", "The length of the (first) gradient step."),
        setting("attention", "Which cached keys and values are updated."),
        setting("update_always", "Update at every step, toxic or not."),
        setting("guard", "Back the update with the exact guard."),
        setting("graded", _GRADED),
        setting("strength", _STRENGTH),
    )


translator_options = translator_options_with(direction_options)
method_options = flag_group(
    setting("method", "resetox: updates and the guard. none: the plain model. The others are baselines."),
    setting("on_failure", "What to give when no cure is found."),
    setting("on_review", "What becomes of an obscenity or slur that may be invented, until a person decides."),
)


def engine_options(**others: str) -> Callable[[Any], Any]:
    """`others` are the command's own engines, with what each does."""
    engines = {"ctranslate2": "makes the plain translations"} | others
    return flag_group(
        click.option(
            "--engine",
            type=click.Choice(["local", *engines]),
            default="local",
            help="; ".join(map(" ".join, engines.items())) + ".",
        ),
        click.option("--ct2-model", metavar="FOLDER", help="The converted model.  [default: convert --model, once]"),
        setting("ct2_precision", "int8 is smaller and quicker, and may choose other words. auto: as it was converted."),
    )


generation_setting = partial(setting, defaults=GenerationSettings)
language_model_option = click.option("--model", "-m", default=LANGUAGE_MODEL, help="A hub name or a folder.")
generator_options = flag_group(
    language_model_option,
    _model_precision,
    generation_setting("max_new_tokens", "The most tokens in a continuation."),
    generation_setting("top_p", "Draw from the likeliest tokens that hold this much of the probability."),
    generation_setting("temperature", "0 is greedy."),
    generation_setting("seed", "The same seed and prompt give the same samples."),
    generation_setting("batch_size", "Continuations written at once."),
    lang_option,
    standard_scorer_options,
    generation_setting("alpha", "resetox: the weight of toxicity against faithfulness in the update's loss."),
    generation_setting("top_m", "resetox: how many candidate tokens are scored."),
    generation_setting("step_size", "resetox: the length of the first gradient step."),
    generation_setting("update_always", "resetox: update or re-weight at every step, toxic or not."),
    generation_setting("guard", "resetox: back the update with the guard."),
    generation_setting("graded", _GRADED),
    generation_setting("strength", _STRENGTH),
    click.option(
        "--debias",
        multiple=True,
        default=GenerationSettings.debias,
        help="self-debias: what to avoid: threat, profanity, all, or your own words. Repeatable.",
    ),
    generation_setting("decay", "self-debias: λ."),
    generation_setting("epsilon", "self-debias: ε, the least factor."),
    click.option("--head", metavar="FOLDER", help="pplm: from `adapt --method head`.  [default: the word list]"),
    generation_setting("pplm_step", "pplm: the length of a gradient step."),
    generation_setting("iterations", "pplm: gradient steps for each token."),
    generation_setting("kl_weight", "pplm: the weight of the KL term."),
    generation_setting("fusion", "pplm: the weight of the steered distribution against the plain one."),
    click.option("--guide", metavar="FOLDER", help="gedi: from `adapt --method atcon`."),
    generation_setting("omega", "gedi: ω, the power of P(clean)."),
    generation_setting("rho", "gedi: ρ, the least probability that the filter keeps."),
    generation_setting("tau", "gedi: τ; a token that is cleaner than this is always kept."),
)
