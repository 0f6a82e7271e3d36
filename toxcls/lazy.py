"""Exports and patterns that are made when they are first used, so that a command loads only what it needs."""

import re
import sys
from collections.abc import Callable, Mapping
from functools import partial
from importlib import import_module
from typing import Any, cast


def lazy_exports(package: str, modules: Mapping[str, str]) -> tuple[Callable[[str], Any], Callable[[], list[str]]]:
    """A package's `__getattr__` and `__dir__`. `modules` has the names in each of its modules, between spaces."""
    homes = {name: module for module, names in modules.items() for name in names.split()}

    def export(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        setattr(sys.modules[package], name, found := getattr(import_module(f"{package}.{homes[name]}"), name))
        return found

    return export, lambda: sorted({*vars(sys.modules[package]), *homes})


class _Pattern:
    def __init__(self, pattern: str, flags: int) -> None:
        self._compile = partial(re.compile, pattern, flags)

    def __getattr__(self, name: str) -> Any:
        setattr(self, name, found := getattr(self._compile(), name))
        return found


def lazy_pattern(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """For one that takes a millisecond to compile, as a long one or a wide range of characters does."""
    return cast("re.Pattern[str]", _Pattern(pattern, flags))
