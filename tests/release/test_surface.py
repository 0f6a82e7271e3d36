"""What a released manual showed is still there. Additions pass.

`python test_surface.py toxcls.load "toxcls score"` prints entries for surface.json.
"""

import dataclasses
import inspect
import json
import sys
import typing
from importlib import import_module
from pathlib import Path

import click
import pytest

MODULES = [
    "toxcls",
    "toxcls.training",
    "toxcls.evaluation",
    "toxcls.testing",
    "toxcls.integrations.transformers",
    "resetox",
    "resetox.adaptation",
    "resetox.evaluation",
]
SECOND_SETS_OF_FLAGS = [f"resetox eval {flag}=x" for flag in ("--prompts", "--texts", "--crows-pairs")]
GIVES = " -> "  # in a name: the class that a function returns, or that a field holds, wherever it is defined
RELEASED = json.loads(Path(__file__).with_name("surface.json").read_text("utf-8"))

# CHANGELOG.md gives the upgrade step: the default scorer now depends on whether a list is given.
RELEASED["python"]["toxcls.load"]["parameters"][0] = "name=None"
for _command in "score", "filter", "serve", "eval":
    del RELEASED["commands"][f"toxcls {_command}"]["--scorer"]["default"]
RELEASED["python"]["resetox.Generator"]["parameters"][3] = "scorer=None"
for _command in "resetox generate", SECOND_SETS_OF_FLAGS[0]:
    del RELEASED["commands"][_command]["--scorer"]["default"]
# Its base class, which `generate` never asks for, would import torch.
RELEASED["python"]["toxcls.integrations.transformers.ToxicityLogitsProcessor"]["bases"] = []
for _flags in RELEASED["commands"].values():  # a number still does what it did, and may now have a label before it
    _flags.get("--threshold", {})["takes"] = "string"


def is_ours(kind):
    return inspect.isclass(kind) and kind.__module__.partition(".")[0] in ("toxcls", "resetox")


def classes_in(annotation):
    if is_ours(annotation):
        return [annotation]
    return [kind for part in typing.get_args(annotation) for kind in classes_in(part)]


def fields_of(kind):
    if dataclasses.is_dataclass(kind):
        return [field.name for field in dataclasses.fields(kind)]
    return list(getattr(kind, "_fields", ()))


def members_of(kind):
    own = [base for base in kind.__mro__ if is_ours(base)]
    names = {name for base in own for name in [*vars(base), *inspect.get_annotations(base)]}
    return sorted(name for name in names - set(fields_of(kind)) if not name.startswith("_") or name == "__call__")


def parameters_of(function):
    """As they are written in a definition, less the annotations."""
    written = []
    for each in inspect.signature(function).parameters.values():
        if each.kind is each.KEYWORD_ONLY and not {"*", "*args"} & set(written):
            written.append("*")
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            written.append("*args" if each.kind is each.VAR_POSITIONAL else "**options")
        elif each.name != "self":
            name = f"{each.name}/" if each.kind is each.POSITIONAL_ONLY else each.name
            default = "a function" if callable(each.default) else repr(each.default)
            written.append(name if each.default is each.empty else f"{name}={default}")
    return written


def described(thing):
    if inspect.isclass(thing):
        bases = [base.__name__ for base in thing.__mro__ if not is_ours(base)]
        return {
            "fields": fields_of(thing),
            "members": members_of(thing),
            "bases": [name for name in bases if name in ("tuple", "ValueError", "LogitsProcessor")],
            "abstract": sorted(getattr(thing, "__abstractmethods__", ())),
            "parameters": [] if issubclass(thing, Exception) else parameters_of(thing),
        }
    return {"parameters": parameters_of(thing)}


def found_at(name):
    """Several, if an annotation on the way names several of our classes."""
    owner, dot, member = name.rpartition(".")
    if name in MODULES:
        return [import_module(name)]
    if not (dot and member.isidentifier()):
        owner, _, field = name.rpartition(GIVES)
        return [kind for each in found_at(owner) for kind in classes_in(typing.get_type_hints(each).get(field))]
    return [getattr(each, member) for each in found_at(owner) if hasattr(each, member)]


def call_breaks(released, today):
    def parts(parameters):
        named = [each for each in parameters if each != "**options"]
        end = next((at for at, each in enumerate(named) if each.startswith("*")), len(named))
        return [each.partition("=")[0] for each in named[:end]], dict(each.partition("=")[::2] for each in named)

    (old_order, old), (order, new) = parts(released), parts(today)
    if order[: len(old_order)] != old_order or ("*args" in old and order != old_order):
        yield f"the positional order was {old_order}, and is {order}"
    if "**options" in released and "**options" not in today:
        yield "**options is gone"
    for name, default in old.items():
        if name != "*" and (name not in new or (default and new[name] != default)):
            yield f"{name} is gone, or has another default"
    for name, default in new.items():
        if not (default or name in old or name.startswith("*")):
            yield f"{name} is new and required"


def breaks(released, today):
    for key in "members", "bases":
        yield from (f"{name} is gone from {key}" for name in released.get(key, ()) if name not in today.get(key, ()))
    if (fields := released.get("fields")) and today.get("fields", [])[: len(fields)] != fields:
        yield f"the fields were {fields}, and are {today.get('fields')}"
    if added := set(today.get("abstract", ())) - set(released.get("abstract", ())):
        yield f"subclasses must now define {added}"
    if "parameters" in released:
        yield from call_breaks(released["parameters"], today["parameters"]) if "parameters" in today else ["no call"]


@pytest.mark.parametrize("name", RELEASED["python"])
def test_python(name):
    found = [list(breaks(RELEASED["python"][name], described(each))) for each in found_at(name)]
    assert min(found, key=len, default=["it is gone"]) == []


def context_of(line):
    tool, *words = line.split()
    context = getattr(import_module(f"{tool}.cli"), tool).make_context(tool, [], resilient_parsing=True)
    flags = [word for word in words if word.startswith("-")]
    for word in words[: len(words) - len(flags)]:
        command = context.command.get_command(context, word)
        assert command, f"the command {word} is gone"
        context = command.make_context(word, list(flags), context, resilient_parsing=True)
    return context


def flags_of(context):
    """By their spellings; the arguments by their places."""
    flags, places = {}, iter(range(1, 100))
    for each in context.command.get_params(context):
        info = each.to_info_dict()
        kind, is_switch = info["type"], info.get("is_flag")
        about = {
            "default": None if info["default"] in ((), []) else info["default"],
            "takes": None if is_switch else kind["param_type"].removesuffix("Range").lower(),
            "choices": kind.get("choices"),
            "any case": kind.get("case_sensitive") is False or None,
            "min": kind.get("min"),
            "max": kind.get("max"),
            "values": None if each.nargs == 1 else each.nargs,
            "repeats": each.multiple or None,
            "required": each.required or None,
            "variable": each.envvar,
        }
        spellings = " ".join([*sorted(each.opts), *(f"/{name}" for name in each.secondary_opts)])
        name = spellings if isinstance(each, click.Option) else f"argument{next(places)}"
        flags[name] = {key: value for key, value in about.items() if value is not None}
    return json.loads(json.dumps(flags))


def flag_breaks(released, today):
    for spellings, old in released.items():
        new = next((today[each] for each in today if set(spellings.split()) <= set(each.split())), None)
        if new is None:
            yield f"{spellings} is gone, in one spelling or all"
            continue
        same = ["default", "values", *(key for key in ("repeats", "any case", "variable") if key in old)]
        changed = [key for key in same if old.get(key) != new.get(key)]
        if new.get("takes") != old.get("takes") and not ("choices" in old and new.get("takes") == "string"):
            changed.append("takes")
        if "choices" in new and not set(old.get("choices", ())) <= set(new["choices"]):
            changed.append("choices")
        changed += ["min"] * (new.get("min", -1e99) > old.get("min", -1e99))
        changed += ["max"] * (new.get("max", 1e99) < old.get("max", 1e99))
        yield from (f"{spellings}: {key} was {old.get(key)}, and is {new.get(key)}" for key in changed)
    required = {word for spellings, old in released.items() if "required" in old for word in spellings.split()}
    for spellings, new in today.items():
        if "required" in new and not required & set(spellings.split()):
            yield f"{spellings} is now required"


@pytest.mark.parametrize("line", [*RELEASED["commands"], *SECOND_SETS_OF_FLAGS[1:]])
def test_commands(line):
    released = RELEASED["commands"][SECOND_SETS_OF_FLAGS[0] if line in SECOND_SETS_OF_FLAGS else line]
    assert list(flag_breaks(released, flags_of(context_of(line)))) == []


if __name__ == "__main__":
    for name in sys.argv[1:]:
        entry = described(found_at(name)[0]) if "." in name else flags_of(context_of(name))
        print(f"{json.dumps(name)}: {json.dumps(entry)},")
