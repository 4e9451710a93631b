"""What commands print."""

from __future__ import annotations

import json
from typing import Any

import click

from askwhy.repl.screen import say, styled, warn

__all__ = ["print_json", "say", "styled", "warn"]


def print_json(value: Any) -> None:
    """Print plain data as one line of JSON."""
    click.echo(json.dumps(value))
