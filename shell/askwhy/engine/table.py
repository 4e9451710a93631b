"""Sets of rows, with indexes that are built when first wanted and kept up from then on."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from itertools import count, takewhile
from operator import itemgetter
from typing import Any, TypeAlias

from askwhy.compiler.linking import Columns as Columns
from askwhy.compiler.runtime import ANY, Matches
from askwhy.model.limits import MAX_REMEMBERED_REMOVALS
from askwhy.model.unknown import Unknown
from askwhy.values import Row, Value

Stamped: TypeAlias = dict[Row, int]
Index: TypeAlias = dict[Any, Any]
Hook: TypeAlias = Callable[[Row, int], None]

_SMALL = 16
_LONGEST_LIST = 32
"""A longer bucket becomes a `_LargeBucket` when a row is first removed from it."""
_TRIM_EVERY = 61


class _LargeBucket(dict[Row, None]):
    """An ordered set with the methods of a list that indexes and searches use."""

    __slots__ = ()
    append = dict.setdefault

    def __getitem__(self, backwards: Any) -> Any:
        """Only for `bucket[::-1]`."""
        return [*self.__reversed__()]


def _trim(rows: dict[Row, Any]) -> None:
    """Removals leave gaps at the end of a dict, which every walk from its newest row would pass. This closes them."""
    rows.update([rows.popitem()])


class Ledger:
    """Shared by a store's tables of stated facts: the clock, the undo journal, and each fact's provenance."""

    def __init__(self, start: int = 1) -> None:
        self.clock = count(start)
        self.journal: list[tuple[Table, Row, int, int, Any]] = []
        """Each change's table, row and time; for a removal also the row's stamp and origin."""
        self.origins: dict[int, Any] = {}
        """The match that added each current fact, by the stamp of that fact."""
        self.removals: deque[tuple[int, str, Row, Any]] = deque(maxlen=MAX_REMEMBERED_REMOVALS)
        """The time, the table's name and the row of the latest removals, each with the match that made it, if any."""
        self.acting: list[Any] = []
        """The match that is firing, if one is."""


_UNUSED_LEDGER = Ledger()


class Table:
    """`rows` maps each row to its time stamp. It and the buckets of each index are in order of age, oldest first.

    No bucket is empty. Generated code holds on to `rows` and the indexes, so those are only ever changed in place.
    """

    def __init__(self, name: str, arity: int, rows: Stamped | None = None, ledger: Ledger | None = None) -> None:
        self.name = name
        self.arity = arity
        self.rows: Stamped = rows or {}
        ledger = ledger or _UNUSED_LEDGER
        self._tick, self._journal = ledger.clock.__next__, ledger.journal
        self._origins, self._acting = ledger.origins, ledger.acting
        self._removals = ledger.removals
        self.changed = 0
        """The time of the latest change."""
        self.on_add: list[Hook] = []
        """Called with the row and the time, once it is in."""
        self.on_remove: list[Hook] = []
        """Called with the row and the time, while it is still in."""
        self.replacement: Row | None = None
        """For the hooks in `on_remove`: the row that a `change` is about to put in its place, if any."""
        self._indexes: dict[Columns, Index] = {}
        self._keyed_indexes: list[tuple[Callable[[Row], Any], Index]] = []
        self._has_large_buckets = False
        self._extremes: dict[tuple[Any, ...], Callable[[Row], Value]] = {}
        self._groupings: dict[Callable[[Row], Value], tuple[object, dict[Value, list[Row]] | None]] = {}

    def insert(self, row: Row, stamp: int) -> None:
        """Put in a row that is not there."""
        self.rows[row] = stamp
        for key_of, index in self._keyed_indexes:
            index[key_of(row)].append(row)

    def delete(self, row: Row) -> None:
        self._replace(row, None, self.rows.pop(row))

    def _replace(self, old: Row, new: Row | None, stamp: int) -> None:
        """In each index, take out a row that had this stamp, and put in another if one is given."""
        is_trimming = stamp % _TRIM_EVERY == 1
        for key_of, index in self._keyed_indexes:
            key = key_of(old)
            bucket = index[key]
            if type(bucket) is not list:
                if is_trimming:
                    _trim(bucket)
                del bucket[old]
            elif len(bucket) <= _LONGEST_LIST:
                bucket.remove(old)
            else:
                bucket = index[key] = _LargeBucket.fromkeys(bucket)
                self._has_large_buckets = True
                del bucket[old]
            if new:
                new_key = key_of(new)
                (bucket if new_key == key else index[new_key]).append(new)
            if not bucket:
                del index[key]
        if is_trimming and self.rows:
            _trim(self.rows)

    def add(self, row: Row) -> None:
        """State a fact. Like `remove` and `change`, it stamps the change, journals it and calls the hooks."""
        if row in self.rows:
            return
        now = self.changed = self._tick()
        self._journal.append((self, row, now, 0, None))
        if self._acting:
            self._origins[now] = self._acting[0]
        self.insert(row, now)
        for hook in self.on_add:
            hook(row, now)

    def change(self, old: Row, new: Row | None = None) -> bool:
        """Remove a fact, and state another in its place if one is given. False if the old one is not there."""
        rows = self.rows
        if new in rows:
            return old == new or self.change(old)
        if (stamp := rows.get(old)) is None:
            return False
        now = self.changed = self._tick()
        self._journal.append((self, old, now, stamp, self._origins.pop(stamp, None)))
        if self._acting or self._removals:
            self._removals.append((now, self.name, old, self._acting[0] if self._acting else None))
        self.replacement = new
        for hook in self.on_remove:
            hook(old, now)
        del rows[old]
        self._replace(old, new, stamp)
        if new:
            now = self.changed = self._tick()
            self._journal.append((self, new, now, 0, None))
            if self._acting:
                self._origins[now] = self._acting[0]
            rows[new] = now
            for hook in self.on_add:
                hook(new, now)
        return True

    remove = change

    def retract(self, row: Row) -> bool:
        """Like `remove`, outside a firing. With no hook that could fail, there is nothing to journal."""
        if self.on_remove:
            was_there = self.change(row)
            self._journal.clear()
            return was_there
        if (stamp := self.rows.pop(row, None)) is None:
            return False
        self.changed = self._tick()
        if self._origins:
            self._origins.pop(stamp, None)
        if self._removals:
            self._removals.append((self.changed, self.name, row, None))
        if self._keyed_indexes or stamp % _TRIM_EVERY == 1:
            self._replace(row, None, stamp)
        return True

    def copy(self, ledger: Ledger | None = None) -> Table:
        twin = Table(self.name, self.arity, self.rows.copy(), ledger)
        twin.changed = self.changed
        return twin

    def listing(self) -> Collection[Row]:
        """The rows in order, for a caller that only counts them or goes through them."""
        return self.rows

    def index(self, columns: Columns) -> Index:
        """The rows by their values in some columns. It is built on first use, and maintained from then on."""
        if columns not in self._indexes:
            # Threads share a base's own tables, so an index is complete before any of them can see it.
            index: Index = defaultdict(list)
            _enter_in_lists(index, key_of := itemgetter(*columns), self.listing())
            if self._indexes.setdefault(columns, index) is index:
                self._keyed_indexes.append((key_of, index))
        return self._indexes[columns]

    def lookup(self, columns: Columns, key: Row) -> Collection[Row]:
        if len(columns) == self.arity:
            return (key,) if key in self.rows else ()
        if not columns:
            return self.rows
        index = self._indexes.get(columns) or self.index(columns)
        rows: Collection[Row] = index.get(key if len(key) > 1 else key[0], ())
        return rows

    def newer_than(self, time: int) -> Iterator[tuple[Row, int]]:
        """Each such row with its stamp, newest first."""
        return takewhile(lambda pair: pair[1] > time, reversed(self.rows.items()))

    def having(self, key_of: Callable[[Row], Value], key: Value) -> Collection[Row]:
        """The stated rows for which a function gives this key; all of them if it fails on any."""
        # A removal's hooks run after its time is set and before its row goes.
        kept, state = self._groupings.get(key_of), (self.changed, len(self.rows))
        if kept is None or kept[0] != state:
            groups: dict[Value, list[Row]] | None = None
            with suppress(Exception):
                found: dict[Value, list[Row]] = {}
                for row in self.rows:
                    found.setdefault(key_of(row), []).append(row)
                groups = found
            if len(self._groupings) > _SMALL:
                self._groupings.clear()
            kept = self._groupings[key_of] = state, groups
        return self.rows if kept[1] is None else kept[1].get(key, ())

    def extreme_finder(self, pick: Callable[..., Value], column: int, columns: Columns) -> Callable[[Row], Value]:
        """Gives the least or greatest in one column of the rows that have a key, or None if there are none."""
        if (pick, column, columns) not in self._extremes:
            make = self._keyed_extreme if columns else self._overall_extreme
            self._extremes[pick, column, columns] = make(pick, column, columns)
        return self._extremes[pick, column, columns]

    def _overall_extreme(self, pick: Callable[..., Value], column: int, _: Columns) -> Callable[[Row], Value]:
        as_of, value = -1, None

        def find(key: Row) -> Value:
            nonlocal as_of, value
            if as_of != self.changed:
                values = self._indexes.get((column,)) or map(itemgetter(column), self.rows)
                value, as_of = pick(values) if self.rows else None, self.changed
            return value

        return find

    def _keyed_extreme(self, pick: Callable[..., Value], column: int, columns: Columns) -> Callable[[Row], Value]:
        value_of, is_single = itemgetter(column), len(columns) == 1
        kept: dict[Row, tuple[int, Value]] = {}
        index: Index = {}

        def find(key: Row) -> Value:
            nonlocal index
            index = index or self.index(columns)
            if not (rows := index.get(key[0] if is_single else key)):
                return None
            if len(rows) == 1:
                (row,) = rows
                return row[column]
            if (known := kept.get(key)) and known[0] == self.changed:
                return known[1]
            if len(kept) > len(self.rows):
                kept.clear()
            value = pick(map(value_of, rows))
            kept[key] = self.changed, value
            return value

        return find

    def absorb(self, found: dict[Row, Any]) -> Collection[Any]:
        """Add rows that are not there yet. Returns them as the delta for the next semi-naive round."""
        self.rows.update(found)
        for key_of, index in self._keyed_indexes:
            if not self._has_large_buckets:
                _enter_in_lists(index, key_of, found)
                continue
            for row in found:
                index[key_of(row)].append(row)
        return found

    def extend(self, rows: Collection[Row], clock: Iterator[int]) -> None:
        """Add any rows, each with the time of its first mention, and without calling the hooks."""
        if not self.rows and not self._indexes:
            self.rows.update(zip(rows, clock, strict=False))
            if len(self.rows) == len(rows):
                return
            self.rows.clear()
        fresh = dict(zip(rows, clock, strict=False))
        if len(fresh) < len(rows) or not self.rows.keys().isdisjoint(fresh):
            fresh = dict(zip([row for row in fresh if row not in self.rows], clock, strict=False))
        self.absorb(fresh)

    def clear(self) -> None:
        self.rows.clear()
        for index in self._indexes.values():
            index.clear()

    def repair(self) -> None:
        """Put the rows back in the order of their stamps, and make the indexes agree with them."""
        rows = dict(sorted(self.rows.items(), key=itemgetter(1)))
        self.clear()
        self.absorb(rows)


def _enter_in_lists(index: Index, key_of: Callable[[Row], Any], rows: Collection[Row]) -> None:
    deque(map(list.append, map(index.__getitem__, map(key_of, rows)), rows), maxlen=0)


class UncertainTable(Table):
    """A table that also has unknown rows, in which `ANY` stands for every value. No row is both true and unknown."""

    def __init__(self, name: str, arity: int) -> None:
        super().__init__(name, arity)
        self.unknown_rows = Table(name, arity)
        self.unknowns: dict[Row, Unknown] = {}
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
            elif row in self.unknowns:
                self.unknowns[row].parts.extend(ways)
            else:
                self.add_unknown(row, ways)
                fresh.append(self._revealed(row, (None,) * self.arity))
        return fresh

    def add_unknown(self, row: Row, ways: list[Unknown]) -> None:
        self.unknowns[row] = Unknown("or", ways)
        self.unknown_rows.insert(row, 0)
        self._shapes[frozenset(column for column, part in enumerate(row) if part is ANY)] = None

    def settle(self, row: Row) -> None:
        """The row is no longer unknown, so the results that were derived from it must stop asking its questions."""
        if row in self.unknowns:
            self.unknowns.pop(row).parts.clear()
            self.unknown_rows.delete(row)

    def clear(self) -> None:
        super().clear()
        self.unknown_rows.clear()
        self.unknowns.clear()

    def match(self, pattern: Row) -> Matches:
        """The true and the unknown rows that could be what a pattern describes."""
        columns = known_columns(pattern)
        matches: Matches = [(row, True) for row in self.lookup(columns, tuple([pattern[n] for n in columns]))]
        if self.unknowns and not (matches and len(columns) == self.arity):
            keys = {tuple([ANY if n in shape else pattern[n] for n in columns]): None for shape in self._shapes}
            for key in keys:
                matches += [self._revealed(row, pattern) for row in self.unknown_rows.lookup(columns, key)]
        return matches

    def _revealed(self, row: Row, pattern: Row) -> tuple[Row, Unknown]:
        unknown = self.unknowns[row]
        parts = [
            part if part is not ANY else unknown if given is None else given
            for part, given in zip(row, pattern, strict=True)
        ]
        return tuple(parts), unknown


def known_columns(pattern: Row) -> Columns:
    return tuple([column for column, part in enumerate(pattern) if part is not None and type(part) is not Unknown])
