"""Recency for the matches that truth maintenance lists: when each counts as having been enabled.

The date depends only on the stamps of facts and on the log kept here, and never on how deductions were brought up to
date. So a fork or a saved session, which has to work its deductions out afresh, fires in the same order.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

from askwhy.engine.store import Match, Store
from askwhy.values import Row

_Changes: TypeAlias = tuple[Callable[[Row], Any], dict[Any, int], bool]
"""For one read of a reaction: the key of a listed match, the latest change by key, and whether it is indirect."""


class Recency:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.since = -1
        """When the agenda last took in changes; -1 until it first has."""
        self.log: dict[str, dict[Row, int]] = {}
        """The time of each removal since then, and of each change to an answer. Added facts have their stamps."""
        self._enabling: dict[int, list[_Changes]] = {}

    def note(self, name: str, row: Row, time: int) -> None:
        self.log.setdefault(name, {})[row] = time

    def advance(self, time: int) -> None:
        self.since = time
        self.log.clear()
        self._enabling.clear()

    def date(self, match: Match, row: Row, now: int) -> int:
        """The time of the latest change that could have enabled a new match; `now` for a deduction or an answer."""
        if (changes := self._enabling.get(match[0])) is None:
            changes = self._enabling[match[0]] = list(self._changes_for(match[0]))
        date = max(match[1])
        for key_of, times, is_indirect in changes:
            if time := times.get(key_of(row)):
                date = max(date, now if is_indirect else time)
        return date if date > self.since else now

    def _changes_for(self, number: int) -> Iterator[_Changes]:
        for guard in self.store.compiled.production.guards[number]:
            read = guard.read
            if read.is_indirect and self.since < 0:
                continue
            times: dict[Any, int] = {}
            if read.polarity < 0 and read.name not in self.log:
                continue
            changes = [*self.log.get(read.name, {}).items()] if read.polarity <= 0 else []
            if read.polarity >= 0 and not read.is_question:
                changes += self.store.table(read.name).newer_than(self.since)
            for row, time in changes:
                if guard.fits(row) and time > times.get(key := guard.key_of_change(row), 0):
                    times[key] = time
            if times:
                yield guard.key_of_match, times, read.is_indirect
