"""The searches for reactions' matches, each bound to a session's tables when it is first needed."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import dropwhile
from typing import Any, TypeAlias

from askwhy.compiler.production import Production
from askwhy.compiler.source import Routine
from askwhy.engine.store import Match
from askwhy.engine.table import Table
from askwhy.values import Row

Search: TypeAlias = Callable[..., Any]
Entry: TypeAlias = tuple[int, Search, Row, Match | None, Iterator[Match] | None]
"""A change's time, search and row; the last match that it fired; and a suspended walk over that reaction's others."""
Origin: TypeAlias = tuple[int, str, bool]
"""A search's priority level, its table, and whether it starts from a removal."""

_MOST_CACHED_ROWS = 64


class Searches:
    """`validator` is the search of an entry that has a whole match in place of a row. Its table is ""."""

    def __init__(self, production: Production, bind: Callable[[Routine], Search], validator: Search) -> None:
        self._production, self._bind, self._validator = production, bind, validator
        self._searches: dict[Origin, Search] = {}
        self._walks: dict[tuple[Search, int], Search] = {}
        self.origins: dict[Search, Origin] = {}
        self.refracting: set[Search] = set()
        """The searches whose matches an older change may also find."""

    def unbind(self) -> dict[Search, Origin]:
        """Forget the searches, and give the origin of each."""
        origins, self.origins, self._searches, self._walks = self.origins, {}, {}, {}
        self.refracting.clear()
        return origins

    def search(self, level: int, table: str, removed: bool) -> Search:
        key = level, table, removed
        if key not in self._searches:
            search = self._bind(self._production.search(*key)) if table else partial(self._validator)
            if removed or key in self._production.witnessed:
                self.refracting.add(search)
            self.origins[search], self._searches[key] = key, search
        return self._searches[key]

    def matches_after(self, search: Search, row: Row, now: int, last: Match) -> Iterator[Match]:
        """A change's matches that come after `last`, and are of the same reaction."""
        if not (walk := self._walks.get((search, last[0]))):
            _, table, removed = self.origins[search]
            walk = self._walks[search, last[0]] = self._bind(self._production.walk(last[0], table, removed))
        return dropwhile(lambda match: match[1] >= last[1], walk(row, now))

    def remaining(self, entry: Entry) -> Iterator[Match]:
        """The matches that a change has yet to fire."""
        now, search, row, last, _ = entry
        match = search(row, now, last[0] if last else 0)
        while match is not None:
            if not last or match[0] != last[0]:
                yield (last := match)
            if match is row:
                return
            yield from self.matches_after(search, row, now, last)
            match = search(row, now, match[0] + 1)


class SearchHolder:
    """What generated code has in place of a search that may never be needed."""

    __slots__ = ("_make", "search")

    def __init__(self, make: Callable[[], Search]) -> None:
        self._make = make
        self.search: Search | None = None

    def bind(self) -> Search:
        self.search = self._make()
        return self.search


class JoinCache:
    """The matches of a join, until one of its tables changes. A large join is not listed, since one match may do."""

    def __init__(self, tables: list[Table]) -> None:
        self._tables = tables
        self._as_of = -1
        self._matches: list[Any] = []

    def matches(self, join: Callable[[], Iterator[Any]]) -> Iterable[Any]:
        for table in self._tables:
            if table.changed > self._as_of:
                if any(len(each.rows) > _MOST_CACHED_ROWS for each in self._tables):
                    return join()
                self._matches, self._as_of = list(join()), max(each.changed for each in self._tables)
        return self._matches
