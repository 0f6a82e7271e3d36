"""The rules of the layout that import-linter cannot state."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize(("package", "most"), [("toxcls", 9), ("resetox", 3)])
def test_few_modules_lie_loose(package, most):
    assert 0 < len([path for path in (ROOT / package).glob("*.py") if not path.name.startswith("__")]) <= most


def test_resetox_enters_toxcls_by_few_modules_and_no_private_name():
    nodes = [node for path in (ROOT / "resetox").rglob("*.py") for node in ast.walk(ast.parse(path.read_bytes()))]
    imports = [node for node in nodes if isinstance(node, ast.ImportFrom) and node.module.startswith("toxcls")]
    assert 0 < len({node.module for node in imports}) <= 11
    assert {each.name for node in imports for each in node.names if each.name.startswith("_")} == {"__version__"}
