"""The passes that turn the rules as written into plain ones."""

from __future__ import annotations

from collections.abc import Callable

from askwhy.errors import Error
from askwhy.language.chances import set_apart
from askwhy.language.dating import with_dated_forms
from askwhy.language.entities import with_items_typed
from askwhy.language.needed_values import with_values_needed
from askwhy.model.program import Program


def _with_exceptions(program: Program, errors: list[Error]) -> Program:
    if not any(rule.overrides for rule in program.rules):
        return program
    from askwhy.language.exceptions import with_exceptions  # imports networkx, which is slow

    return with_exceptions(program, errors)


REWRITINGS: tuple[Callable[[Program, list[Error]], Program], ...] = (
    with_items_typed,
    with_dated_forms,
    lambda program, _: with_values_needed(program),
    _with_exceptions,
    lambda program, _: set_apart(program),
)
"""In order. Each may add errors."""
