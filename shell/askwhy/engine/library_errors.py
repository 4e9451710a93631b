"""An error in a bundled library is about the user's facts, so it is shown at one of those."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import Any

from askwhy.engine.store import Store
from askwhy.errors import RuleError
from askwhy.values import statement, to_python

_MOST_ROWS = 10_000


def moved_to_own_fact(error: BaseException, store: Store) -> BaseException:
    """The error, placed at the newest stated fact that it names or whose arguments the failing rule had."""
    program = store.program
    if not isinstance(error, RuleError) or not error.span or not program.is_library(error.span):
        return error
    bound = list(_flattened(list((error.bindings or {}).values())))
    places = {fact[:2]: fact.span for fact in program.facts}
    suspects = [
        (stamp, name, row)
        for name, table in {**store.base_facts.tables, **store.tables}.items()
        if name in program.declarations
        for row, stamp in islice(table.newer_than(-1), _MOST_ROWS)
        if row and not program.is_library(places.get((name, row)))
        if statement(name, row) in error.message or all(to_python(part) in bound for part in row)
    ]
    if suspects:
        _, name, row = max(suspects, key=lambda suspect: suspect[0])
        found_by = f"The fact is {statement(name, row)}. The bundled library found this, at {error.span}."
        error.span, error.hint = places.get((name, row)), " ".join(filter(None, [error.hint, found_by]))
    return error


def _flattened(item: Any) -> Iterator[Any]:
    yield item
    for part in item if isinstance(item, list | tuple) else ():
        yield from _flattened(part)
