"""The benchmarks and the training scripts take hours and need other packages, so they are read here and not run."""

import ast
import tomllib
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SCRIPTS = sorted(path.relative_to(ROOT) for each in ("benchmarks", "training") for path in (ROOT / each).rglob("*.py"))


def parsed(path):
    return ast.parse((ROOT / path).read_bytes())


def defined_in(script):
    for statement in parsed(script).body:
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            yield statement.name
        elif isinstance(statement, ast.Assign):
            yield from (node.id for each in statement.targets for node in ast.walk(each) if isinstance(node, ast.Name))


def exists(module, name):
    package = module.partition(".")[0]
    if package in ("toxcls", "resetox"):
        loaded = import_module(module)
        return hasattr(loaded, name) or (hasattr(loaded, "__path__") and find_spec(f"{module}.{name}"))
    if package in ("benchmarks", "training"):
        path = Path(*module.split("."))
        return path / f"{name}.py" in SCRIPTS or name in defined_in(path.with_suffix(".py"))
    return True


def used_by(script):
    for node in ast.walk(parsed(script)):
        if isinstance(node, ast.ImportFrom):
            yield from ((node.module, each.name) for each in node.names)
        elif isinstance(node, ast.Attribute) and getattr(node.value, "id", "") in ("toxcls", "resetox"):
            yield node.value.id, node.attr


@pytest.mark.parametrize("script", SCRIPTS, ids=str)
def test_what_a_script_imports_from_the_project_exists(script):
    assert [each for each in used_by(script) if not exists(*each)] == []


def test_scoring_alone_needs_only_what_the_whole_install_has():
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    _, *alone = (ROOT / "requirements-scoring.txt").read_text().splitlines()
    assert set(alone) < set(declared)
