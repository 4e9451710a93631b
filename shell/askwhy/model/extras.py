"""Libraries that are installed only with one of the package's extras."""

from __future__ import annotations

from importlib import import_module
from typing import Any

from askwhy.errors import Error


def from_extra(library: str, extra: str, feature: str) -> Any:
    """Import a library; if it is not there, an error that says which extra `feature` needs."""
    try:
        return import_module(library)
    except ModuleNotFoundError as error:
        message = f"{feature} needs the extra {extra}: {error.name} is not installed"
        raise Error("missing-extra", message, None, f"Install it: pip install 'askwhy[{extra}]'") from None
