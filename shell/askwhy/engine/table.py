"""Sets of rows, with indexes that are built when first wanted and kept up from then on."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from operator import itemgetter
from typing import Any, TypeAlias

from askwhy.compiler.runtime import ANY, Matches
from askwhy.model.unknown import Unknown
from askwhy.model.values import Row

Columns: TypeAlias = tuple[int, ...]
Stamped: TypeAlias = dict[Row, int]
Index: TypeAlias = dict[Any, Stamped]
Hook: TypeAlias = Callable[[Row, int], None]

_TRIMMED_FROM = 64
_DENSE = 4


class Table:
    """`rows` maps each row to its stamp, oldest first, and so does each bucket of an index. No bucket is empty.

    Generated code holds on to these dicts, so they are only ever changed in place.
    """

    __slots__ = ("_indexes", "arity", "changed", "name", "on_add", "on_remove", "rows", "upkeep")

    def __init__(self, name: str, arity: int, rows: Stamped | None = None) -> None:
        self.name = name
        self.arity = arity
        self.rows: Stamped = rows or {}
        self.changed = 0
        """The time of the latest change."""
        self.on_add: list[Hook] = []
        """Called with the row and the time, once it is in."""
        self.on_remove: list[Hook] = []
        """Called with the row and the time, while it is still in."""
        self._indexes: dict[Columns, Index] = {}
        self.upkeep: list[tuple[Callable[[Row], Any], Index]] = []

    def copy(self) -> Table:
        twin = Table(self.name, self.arity, self.rows.copy())
        twin.changed = self.changed
        return twin

    def index(self, columns: Columns) -> Index:
        if columns not in self._indexes:
            # Threads share a base's own tables, so an index is whole before any of them can see it.
            key_of = itemgetter(*columns)
            index: Index = {}
            _file(index, key_of, self.rows)
            if self._indexes.setdefault(columns, index) is index:
                self.upkeep.append((key_of, index))
        return self._indexes[columns]

    def lookup(self, columns: Columns, key: Row) -> Collection[Row]:
        if len(columns) == self.arity:
            return (key,) if key in self.rows else ()
        if not columns:
            return self.rows
        return self.index(columns).get(key if len(key) > 1 else key[0], ())

    def spread(self, columns: Columns, column: int, lookups: int) -> dict[Any, dict[Any, None]] | None:
        """For each key the values in one column, if so many look-ups into buckets this full would repay that."""
        index = self.index(columns)
        if len(self.rows) < _DENSE * len(index) or _DENSE * lookups < len(index):
            return None
        value_of = itemgetter(column)
        return {key: dict.fromkeys(map(value_of, bucket)) for key, bucket in index.items()}

    def insert(self, row: Row, stamp: int) -> None:
        self.rows[row] = stamp
        for key_of, index in self.upkeep:
            key = key_of(row)
            if key in index:
                index[key][row] = stamp
            else:
                index[key] = {row: stamp}

    def delete(self, row: Row) -> None:
        del self.rows[row]
        for key_of, index in self.upkeep:
            key = key_of(row)
            bucket = index[key]
            if len(bucket) == 1:
                del index[key]
            else:
                del bucket[row]
                if len(bucket) > _TRIMMED_FROM:
                    trim(bucket)

    def absorb(self, found: dict[Row, Any]) -> Collection[Any]:
        """Add rows that are not there yet. Gives them as the next round of a recursion takes them."""
        self.rows.update(found)
        for key_of, index in self.upkeep:
            _file(index, key_of, found)
        return found

    def take(self, rows: Stamped) -> None:
        """Like `absorb` for a table that nothing is bound to yet, so that it may keep the very dict."""
        if self.rows or self.upkeep:
            self.absorb(rows)
        else:
            self.rows = rows

    def clear(self) -> None:
        self.rows.clear()
        for _, index in self.upkeep:
            index.clear()

    def repair(self) -> None:
        """Put the rows back in the order of their stamps, and make the indexes agree with them."""
        rows = dict(sorted(self.rows.items(), key=itemgetter(1)))
        self.clear()
        self.absorb(rows)


def trim(rows: Stamped) -> None:
    """Drop the gaps that removals left at the end of a dict, which every walk from the newest would pass again."""
    row, stamp = rows.popitem()
    rows[row] = stamp


def _file(index: Index, key_of: Callable[[Row], Any], rows: Mapping[Row, int]) -> None:
    for row, stamp in rows.items():
        key = key_of(row)
        if key in index:
            index[key][row] = stamp
        else:
            index[key] = {row: stamp}


class UncertainTable(Table):
    """A table that also has unknown rows, in which `ANY` stands for every value. No row is both true and unknown."""

    __slots__ = ("_shapes", "doubtful", "doubts")

    def __init__(self, name: str, arity: int) -> None:
        super().__init__(name, arity)
        self.doubtful = Table(name, arity)
        self.doubts: dict[Row, Unknown] = {}
        self._shapes: dict[frozenset[int], None] = {}
        """The sets of columns that unknown rows have left open."""

    def absorb(self, found: dict[Row, Any]) -> Matches:
        """`found` is filled by `conclude`."""
        fresh: Matches = []
        for row, ways in found.items():
            if row in self.rows:
                continue
            if ways is True:
                self.settle(row)
                self.insert(row, 0)
                fresh.append((row, True))
            elif row in self.doubts:
                self.doubts[row].parts.extend(ways)
            else:
                self.doubt(row, ways)
                fresh.append(self._revealed(row, (None,) * self.arity))
        return fresh

    def doubt(self, row: Row, ways: list[Unknown]) -> None:
        self.doubts[row] = Unknown("or", ways)
        self.doubtful.insert(row, 0)
        self._shapes[frozenset(column for column, part in enumerate(row) if part is ANY)] = None

    def settle(self, row: Row) -> None:
        """The row is no longer in doubt, so what was found on the strength of that doubt must not ask about it."""
        if row in self.doubts:
            self.doubts.pop(row).parts.clear()
            self.doubtful.delete(row)

    def clear(self) -> None:
        super().clear()
        self.doubtful.clear()
        self.doubts.clear()

    def match(self, pattern: Row) -> Matches:
        """The true and the unknown rows that could be what a pattern describes."""
        columns = known_columns(pattern)
        matches: Matches = [(row, True) for row in self.lookup(columns, tuple([pattern[n] for n in columns]))]
        if self.doubts and not (matches and len(columns) == self.arity):
            keys = {tuple([ANY if n in shape else pattern[n] for n in columns]): None for shape in self._shapes}
            for key in keys:
                matches += [self._revealed(row, pattern) for row in self.doubtful.lookup(columns, key)]
        return matches

    def _revealed(self, row: Row, pattern: Row) -> tuple[Row, Unknown]:
        doubt = self.doubts[row]
        parts = [
            part if part is not ANY else doubt if given is None else given
            for part, given in zip(row, pattern, strict=True)
        ]
        return tuple(parts), doubt


def known_columns(pattern: Row) -> Columns:
    return tuple([column for column, part in enumerate(pattern) if part is not None and type(part) is not Unknown])
