"""Aggregates over large groups of rows, kept up as the rows change instead of being worked out again."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from askwhy.compiler.runtime import AGGREGATES
from askwhy.engine.table import Columns, Table
from askwhy.model.builtins import divide
from askwhy.model.values import Row, Value

Terms = Callable[[Row], list[Value]]

_LARGE = 32


class Tally:
    """For each large group, how many terms it has and their sum, least or greatest.

    Whatever cannot be updated, such as a greatest term that goes, is forgotten, and is worked out when next wanted.
    """

    def __init__(self, table: Table, columns: Columns, function: str, watch: Callable[[Tally], None]) -> None:
        self.table = table
        self.columns = columns
        self.function = function
        self.groups: dict[Row, tuple[int, Value]] = {}
        self.watching = False
        self._watch = watch
        self._combine = AGGREGATES["sum" if function == "average" else function]
        self._terms_of: Terms | None = None

    def __call__(self, terms_of: Terms, key: Row) -> Value:
        if key in self.groups:
            count, total = self.groups[key]
        else:
            terms = [term for row in self.table.lookup(self.columns, key) for term in terms_of(row)]
            count, total = len(terms), self._combine(terms)
            if len(self.table.lookup(self.columns, key)) >= _LARGE:
                self._terms_of = terms_of
                if not self.watching:
                    self._watch(self)
                self.groups[key] = count, total
        if self.function == "average":
            return divide(total, count) if count else None
        return total

    def note(self, sign: int, row: Row, _now: int) -> None:
        key = tuple([row[column] for column in self.columns])
        kept = self.groups.pop(key, None)
        if kept is None or self._terms_of is None or len(self.table.lookup(self.columns, key)) < _LARGE // 2:
            return
        try:
            terms = self._terms_of(row)
            total = self._updated(kept[1], terms, sign) if terms else kept[1]
        except Exception:
            # Working the group out again raises it, if anything still needs the group.
            return
        if total is not None:
            self.groups[key] = kept[0] + sign * len(terms), total

    def _updated(self, total: Value, terms: list[Value], sign: int) -> Any:
        part = self._combine(terms)
        if self.function not in ("min", "max"):
            return total + sign * part
        if sign > 0:
            return part if total is None else self._combine([total, part])
        return None if part == total else total
