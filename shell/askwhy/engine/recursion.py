"""Running a group of recursive relations to its fixpoint."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Any

from askwhy.compiler.catalogue import Catalogue
from askwhy.compiler.recursion import rounds_routine
from askwhy.engine.pacing import Growth, pulse
from askwhy.model.collector import collector_paused
from askwhy.model.syntax import Atom, Call, Construct, HostCall, ListOf, Lookup, ModuleCall, Operation, walk
from askwhy.model.values import Row

if TYPE_CHECKING:
    from askwhy.engine.space import Space

_PULSE_EVERY = 2048


def builds_data(catalogue: Catalogue, group: Sequence[str]) -> bool:
    """Whether a recursion could go on for ever. One that only passes values around always ends."""
    nodes = walk(*(part for name in group for clause in catalogue[name].clauses for part in clause.body))
    return any(
        isinstance(node, Operation | Call | HostCall | ModuleCall | ListOf | Construct | Lookup)
        or (isinstance(node, Atom) and (catalogue[node.name].kind == "value" or not catalogue.is_listable(node.name)))
        for node in nodes
    )


class Recursion:
    """Every row is settled (joined with all the others), fresh (in its table, not yet joined) or just found."""

    def __init__(self, space: Space, group: tuple[str, ...]) -> None:
        self.store = store = space.store
        self.name = group[0].partition("@")[0]
        self.tables = {name: space.table(name) for name in group}
        routine = store.library.routine(rounds_routine, group, forward=space.forward, repeats=True)
        self._mergers = space.new_mergers = []
        self._first, *steps = routine.bind(space)
        space.new_mergers = []
        self._steps = dict(zip(group, steps, strict=True))
        self._builds = store.library.once(("builds", group), lambda: builds_data(store.library.catalogue, group))
        self._fresh: dict[str, Collection[Any]] = {}

    def run_all(self) -> None:
        found: dict[str, dict[Row, Any]] = defaultdict(dict)
        self._first(found, next(self.store.clock))
        self._fresh = {name: self.tables[name].absorb(rows) for name, rows in found.items() if rows}
        self._run()

    def run_from(self, name: str, row: Row) -> None:
        table = self.tables[name]
        if row not in table.rows:
            self._fresh[name] = [*self._fresh.get(name, ()), *table.absorb({row: True})]
        if self._fresh:
            try:
                self._run()
            except Exception:
                self.reset()
                raise

    def _run(self) -> None:
        steps, tables, clock = self._steps, self.tables, self.store.clock
        growth = Growth(self.store, self.name) if self._builds else None
        fresh, depth, joined, pulsed = self._fresh, 0, 0, 0
        self._forget_given()
        with collector_paused():
            while fresh:
                found: dict[str, dict[Row, Any]] = defaultdict(dict)
                rank = next(clock)
                for name, rows in fresh.items():
                    steps[name](rows, found, rank)
                    joined += len(rows)
                fresh = self._fresh = {}
                depth += 1
                for name, new in found.items():
                    if new and (absorbed := tables[name].absorb(new)):
                        fresh[name] = absorbed
                        if growth:
                            growth.check(depth, new)
                if joined > pulsed + _PULSE_EVERY:
                    pulsed = joined
                    pulse(self.store, f"{joined:,} facts of {self.name}")
        self._forget_given()

    def _forget_given(self) -> None:
        for merger in self._mergers:
            merger.given.clear()

    def reset(self) -> None:
        self._fresh = {}
        for table in self.tables.values():
            table.clear()
