"""The ways to search, and the order in which each takes up the waiting clauses."""

from __future__ import annotations

from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import cycle
from typing import NamedTuple

from askwhy.modules.resolution.prover.clauses import Clause
from askwhy.modules.resolution.prover.ordering import (
    Greater,
    Selection,
    knuth_bendix,
    path_order,
    select_if_maximal,
    select_maximal,
    select_specific,
    select_unless_greatest,
)


class Strategy(NamedTuple):
    """Each is complete, so any that runs out of inferences has shown that there is no contradiction."""

    greater: Greater = knuth_bendix
    select: Selection = select_specific
    splits: bool = False
    picks: str = "gsgsgsgsga"
    """The queues, in turn: by age, by size, and by nearness to the goal."""
    goal_score: int = 8
    """What a symbol of the goal weighs, where a variable weighs 10 and any other symbol 20."""
    share: int = 1
    prec: str = "rare"
    far: int = 2
    fscore: int = 20
    heavy: bool = False


PLAIN = Strategy()
PORTFOLIO = (
    Strategy(splits=True),
    Strategy(select=select_unless_greatest, greater=path_order),
    Strategy(select=select_maximal),
    Strategy(select=select_if_maximal),
)

_SERIAL_BITS = 32
_SERIAL = (1 << _SERIAL_BITS) - 1


class Waiting:
    """The clauses that have not yet been given."""

    def __init__(self, strategy: Strategy) -> None:
        self._clauses: dict[int, Clause] = {}
        self._turns = cycle(strategy.picks)
        self._by_size: list[int] = []
        self._by_goal: list[int] = []
        self._oldest = 0
        self._far = strategy.far
        self.added = 0

    def __len__(self) -> int:
        return len(self._clauses)

    def __iter__(self) -> Iterator[Clause]:
        return iter(self._clauses.values())

    def add(self, clause: Clause) -> None:
        serial = self.added
        self.added += 1
        self._clauses[serial] = clause
        bulk = score = 0
        for literal in clause.literals:
            bulk += literal.bulk
            score += literal.score
        heappush(self._by_size, bulk << _SERIAL_BITS | serial)
        heappush(self._by_goal, score * (self._far + clause.distance) << _SERIAL_BITS | serial)

    def take(self) -> Clause:
        clauses, turn = self._clauses, next(self._turns)
        if turn == "a":
            while self._oldest not in clauses:
                self._oldest += 1
            return clauses.pop(self._oldest)
        queue = self._by_size if turn == "s" else self._by_goal
        while (serial := heappop(queue) & _SERIAL) not in clauses:
            pass
        return clauses.pop(serial)
