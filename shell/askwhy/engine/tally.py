"""Aggregates over large groups of rows, kept up as the rows change instead of being worked out again."""

from __future__ import annotations

from bisect import bisect_left, insort
from collections import Counter
from collections.abc import Callable

from askwhy.compiler.runtime import AGGREGATES
from askwhy.engine.table import Columns, Table
from askwhy.model.builtins import divide
from askwhy.model.syntax import Aggregate
from askwhy.model.values import Row, Value

Terms = Callable[[Row], list[Value]]

_LARGE = 32


class _Total:
    """How many terms a group has, and their sum or count."""

    def __init__(self, aggregate: Aggregate, terms: list[Value]) -> None:
        self._averages = aggregate.function == "average"
        self._combine = AGGREGATES["sum" if self._averages else aggregate.function]
        self._times = Counter(terms) if aggregate.distinct else None
        terms = terms if self._times is None else list(self._times)
        self._count, self._total = len(terms), self._combine(terms)

    def note(self, term: Value, sign: int) -> None:
        if self._times is not None:
            before = self._times.pop(term, 0)
            if before + sign:
                self._times[term] = before + sign
                if before:
                    return
        self._count += sign
        self._total += sign * self._combine([term])

    def value(self) -> Value:
        if self._averages:
            return divide(self._total, self._count) if self._count else None
        return self._total


class _Extreme:
    """A group's terms, which are sorted when it first changes."""

    def __init__(self, aggregate: Aggregate, terms: list[Value]) -> None:
        self._pick = AGGREGATES[aggregate.function]
        self._terms, self._is_sorted = terms, False
        self._first = self._pick(terms)

    def note(self, term: Value, sign: int) -> None:
        if not self._is_sorted:
            self._terms.sort()
            self._is_sorted = True
        if sign > 0:
            insort(self._terms, term)
        else:
            del self._terms[bisect_left(self._terms, term)]

    def value(self) -> Value:
        return self._pick(self._terms[:1] + self._terms[-1:]) if self._is_sorted else self._first


class Tally:
    """A group that cannot be updated is forgotten, and is worked out when next wanted."""

    def __init__(self, table: Table, columns: Columns, aggregate: Aggregate, watch: Callable[[Tally], None]) -> None:
        self.table = table
        self.columns = columns
        self.groups: dict[Row, _Total | _Extreme] = {}
        self.watching = False
        self._aggregate = aggregate
        self._watch = watch
        self._terms_of: Terms | None = None

    def __call__(self, terms_of: Terms, key: Row) -> Value:
        if key in self.groups:
            return self.groups[key].value()
        aggregate, rows = self._aggregate, self.table.lookup(self.columns, key)
        terms = [term for row in rows for term in terms_of(row)]
        if len(rows) < _LARGE:
            return AGGREGATES[aggregate.function](list(dict.fromkeys(terms)) if aggregate.distinct else terms)
        self._terms_of = terms_of
        if not self.watching:
            self._watch(self)
        self.groups[key] = (_Extreme if aggregate.function in ("min", "max") else _Total)(aggregate, terms)
        return self.groups[key].value()

    def note(self, sign: int, row: Row, _now: int) -> None:
        key = tuple([row[column] for column in self.columns])
        group = self.groups.pop(key, None)
        if group is None or self._terms_of is None or len(self.table.lookup(self.columns, key)) < _LARGE // 2:
            return
        try:
            for term in self._terms_of(row):
                group.note(term, sign)
        except Exception:
            # Working the group out again raises it, if anything still needs the group.
            return
        self.groups[key] = group
