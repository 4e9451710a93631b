"""A package's names, each imported when it is first used, so that a program pays only for what it runs."""

from __future__ import annotations

import sys
from collections.abc import Callable, Collection, Mapping
from importlib import import_module


def imported_on_use(package: str, homes: Mapping[str, Collection[str]]) -> Callable[[str], object]:
    """The package's `__getattr__`. `homes` lists the names in each of its files."""

    def find(name: str) -> object:
        for home, names in homes.items():
            if name in names:
                return vars(sys.modules[package]).setdefault(name, getattr(import_module(f"{package}.{home}"), name))
        raise AttributeError(f"module {package!r} has no attribute {name!r}")

    return find
