"""One case's rows over a base's shared table, which is not copied."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from itertools import chain
from typing import Any, cast

from askwhy.engine.table import Columns, Index, Ledger, Stamped, Table
from askwhy.values import Row


class _Both(Mapping[Any, Any]):
    """Two dicts read as one. Either may be a `defaultdict`, which must not grow."""

    def __init__(self, below: dict[Any, Any], above: dict[Any, Any]) -> None:
        self._below, self._above = below, above

    def get(self, key: Any, default: Any = None) -> Any:
        below, above = self._below.get(key), self._above.get(key)
        if above is None:
            return default if below is None else below
        return above if below is None else [*below, *above]

    def __getitem__(self, key: Any) -> Any:
        if (found := self.get(key)) is None:
            raise KeyError(key)
        return found

    def __contains__(self, key: object) -> bool:
        return key in self._below or key in self._above

    def _only_above(self) -> list[Any]:
        return [key for key in self._above if key not in self._below]

    def __iter__(self) -> Iterator[Any]:
        return chain(self._below, self._only_above())

    def __len__(self) -> int:
        return len(self._below) + len(self._only_above())

    def __bool__(self) -> bool:
        return bool(self._below or self._above)


class _BothRows(_Both):
    """Rows with their stamps. No row is in both dicts, and those above are the newer."""

    def __len__(self) -> int:
        return len(self._below) + len(self._above)

    def __reversed__(self) -> Iterator[Row]:
        return chain(reversed(self._above), reversed(self._below))


class Layered(Table):
    """It can gain rows and give them up again, but cannot lose a shared one."""

    def __init__(self, shared: Table, ledger: Ledger | None = None) -> None:
        super().__init__(shared.name, shared.arity, None, ledger)
        self._shared = shared
        self._own = Table(shared.name, shared.arity)
        self.rows = cast(Stamped, _BothRows(shared.rows, self._own.rows))

    def index(self, columns: Columns) -> Index:
        if columns not in self._indexes:
            self._indexes[columns] = cast(Index, _Both(self._shared.index(columns), self._own.index(columns)))
        return self._indexes[columns]

    def copy(self, ledger: Ledger | None = None) -> Table:
        """An ordinary table."""
        twin = Table(self.name, self.arity, self._shared.rows | self._own.rows, ledger)
        twin.changed = self.changed
        return twin

    def insert(self, row: Row, stamp: int) -> None:
        self._own.insert(row, stamp)

    def delete(self, row: Row) -> None:
        self._own.delete(row)

    def repair(self) -> None:
        self._own.repair()

    def newer_than(self, time: int) -> Iterator[tuple[Row, int]]:
        return chain(self._own.newer_than(time), self._shared.newer_than(time))

    def extend(self, rows: Collection[Row], clock: Iterator[int]) -> None:
        self._own.extend([row for row in rows if row not in self._shared.rows], clock)

    def clear(self) -> None:
        self._own.clear()
