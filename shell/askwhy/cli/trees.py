"""The `--tree` of commands that solve a problem."""

from __future__ import annotations

import click

from askwhy.goals.tree import FORMATS

TREE_FORMAT = click.Choice(FORMATS)

tree_option = click.option("--tree", "form", type=TREE_FORMAT, help="Print the goal tree instead, in this format.")


def check_one_form(as_json: bool, form: str | None) -> None:
    if as_json and form:
        raise click.UsageError("give --json or --tree, not both; --tree json is the goal tree")
