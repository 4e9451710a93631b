"""A base's large table whose first column is a key."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import count
from operator import itemgetter

from askwhy.engine.table import Columns, Index, Stamped, Table
from askwhy.model.collector import collector_paused
from askwhy.values import Row

_MANY_ROWS = 10_000


def is_keyed(rows: Sequence[Row]) -> bool:
    return len(rows) > _MANY_ROWS and len(rows[0]) > 1 and len(set(map(itemgetter(0), rows))) == len(rows)


class KeyedTable(Table):
    """It never changes. The key shows that no row repeats, so whole rows are hashed only if something reads `rows`.

    That hashing is over a third of the time to load rows with cents, and a look-up by index does not need it.
    """

    def __init__(self, name: str, rows: Sequence[Row], first_stamp: int) -> None:
        super().__init__(name, len(rows[0]))
        del self.rows
        self._listed, self._first_stamp = rows, first_stamp

    @cached_property
    def rows(self) -> Stamped:  # type: ignore[override]
        return dict(zip(self._listed, count(self._first_stamp)))

    def listing(self) -> Collection[Row]:
        return self._listed

    def index(self, columns: Columns) -> Index:
        if columns in self._indexes:
            return self._indexes[columns]
        with collector_paused():
            if 0 not in columns:
                return super().index(columns)
            # Each bucket has one row, and as a tuple it takes half the room of a list.
            keys = map(itemgetter(*columns), self._listed)
            return self._indexes.setdefault(columns, dict(zip(keys, zip(self._listed), strict=True)))
