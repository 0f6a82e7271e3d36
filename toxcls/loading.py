"""Makes a scorer from its name."""

import inspect
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any

from toxcls import combining
from toxcls.errors import InputError, check_threshold
from toxcls.scorer import Scorer

ENTRY_POINTS = "toxcls.scorers"

_NEURAL_OPTIONS = {"lang", "threshold", "device", "precision", "batch_tokens", "window", "progress"}
_BUILT_IN = {
    "etox": ("toxcls.wordlist.loading", "load_word_list"),
    "detoxify": ("toxcls.neural.detoxify", "load_detoxify"),
    "hf": ("toxcls.neural.classifier", "load_classifier"),
    "ask": ("toxcls.neural.ask", "load_diagnosis"),
}
_HARMLESS_UNUSED = {"lang", "progress", "device", "threshold"}


def load(name: str | Sequence[str] = "etox", **options: Any) -> Scorer:
    """Loads a scorer by name; docs/scorers.md lists the options, and each scorer takes those that it knows.

    Of several names the highest score wins; with `cascade=(low, high)`, each is asked only about the texts that
    the one before it scored within that band.

    >>> load("etox", words=["frak"]).score(["Frak!", "Fraktur"]).tolist()
    [1.0, 0.0]
    """
    cascade = options.pop("cascade", None)
    names = [name] if isinstance(name, str) else list(name)
    if len(names) < (2 if cascade else 1):
        raise InputError("a cascade needs two scorers, the cheap one first" if cascade else "name a scorer")
    plans = [_plan(each, options) for each in names]
    if unused := options.keys() - _HARMLESS_UNUSED - {key for *_, known in plans for key in known}:
        raise InputError(f"{' + '.join(names)} has no option {min(unused)!r}")

    scorers: list[Scorer] = []
    for factory, arguments, known in plans:
        made = factory(*arguments, **known)
        scorers.append(made if isinstance(made, Scorer) else combining.from_function(made, name=names[len(scorers)]))
        if "threshold" in options and "threshold" not in known:
            scorers[-1].threshold = check_threshold(options["threshold"])
    if not cascade:
        return combining.highest(*scorers)
    scorer = scorers.pop()
    while scorers:
        scorer = combining.cascade(scorers.pop(), scorer, low=cascade[0], high=cascade[1])
    return scorer


def _plan(name: str, options: dict[str, Any]) -> tuple[Callable[..., Any], list[str], dict[str, Any]]:
    kind, _, argument = name.partition(":")
    factory, arguments = _factory(kind), [argument] if argument else []
    signature = inspect.signature(factory)
    try:
        signature.bind(*arguments)
    except TypeError:
        advice = f"write it as {kind} alone" if argument else f"write it as {kind}:MODEL"
        raise InputError(f"cannot use the scorer {name!r}; {advice}") from None
    known = set(signature.parameters)
    if any(each.kind is each.VAR_KEYWORD for each in signature.parameters.values()):
        known |= _NEURAL_OPTIONS if kind in _BUILT_IN else options.keys()
    return factory, arguments, {key: value for key, value in options.items() if key in known}


def _factory(kind: str) -> Any:
    if kind in _BUILT_IN:
        module, function = _BUILT_IN[kind]
        return getattr(import_module(module), function)
    from importlib.metadata import entry_points

    plug_ins = entry_points(group=ENTRY_POINTS)
    if kind not in plug_ins.names:
        known = ", ".join(["etox", "detoxify:NAME", "hf:MODEL", "ask:MODEL", *sorted(plug_ins.names)])
        raise InputError(f"unknown scorer {kind!r}; there are {known}")
    return plug_ins[kind].load()
