"""Forward chaining with incremental view maintenance.

Triggers mark the conclusions that a change can affect, and the marks are processed stratum by stratum. All of this is
a cache of the stated facts: after an error it is dropped and built again, so nothing half done can survive.
"""

from __future__ import annotations

from collections.abc import Callable, Collection
from functools import partial
from heapq import heappop, heappush
from itertools import count, repeat
from typing import Any

from askwhy.compiler import deductions
from askwhy.compiler.catalogue import Predicate
from askwhy.compiler.gates import Gate, gate_routine
from askwhy.compiler.linking import MaintenanceLinks
from askwhy.compiler.recursion import builds_data
from askwhy.compiler.triggers import joined_routine, trigger_routine
from askwhy.engine.changes import Changes
from askwhy.engine.evaluator import Bindings, Evaluator
from askwhy.engine.pacing import Growth, checkpoint
from askwhy.engine.store import Store
from askwhy.engine.table import Columns, Hook, Table, UncertainTable
from askwhy.engine.tally import JoinTally, RowTally, Tally
from askwhy.model.collector import collector_paused
from askwhy.model.syntax import Aggregate, Atom
from askwhy.values import Row, Value

_SPARE_RESULTS = 20_000
_ROWS_PER_MARK = 16
"""Rechecking one marked conclusion costs about as much as this many rows of a build from scratch."""


class Marks(dict[Row, None]):
    """The values, for some columns of one name, of the conclusions that may be out of date."""

    __slots__ = ("columns", "derive", "predicate", "supported", "table", "wake")

    predicate: Predicate
    columns: Columns
    table: Table
    derive: Callable[..., Any]
    supported: Callable[..., Any] | None
    """For suspect rows that cannot be unknown: whether one follows from rows below a rank."""
    wake: Callable[[], None]

    def mark(self, key: Row) -> None:
        if not self:
            self.wake()
        self[key] = None

    def taken(self) -> list[Row]:
        keys = list(self)
        self.clear()
        return keys


class Maintainer(Evaluator, MaintenanceLinks):
    def __init__(self, store: Store, changes: Changes, everything: bool) -> None:
        super().__init__(store, forward=True)
        self.everything = everything
        """If not, it keeps only what reactions read, and its other tables stay empty."""
        self.changes = changes
        self.built = False
        self.waiting: list[tuple[int, int, Callable[[], None]]] = []
        self._serial = count()
        self._tick = store.clock.__next__
        self._marks: dict[tuple[str, Columns, bool], Marks] = {}
        self._groups: dict[tuple[str, ...], _Group] = {}
        self._triggers: dict[tuple[str, Columns, int], Hook] = {}
        self._hooked: list[tuple[list[Any], Any]] = []
        self._tallies: dict[tuple[Aggregate, tuple[Any, ...]], Tally] = {}
        self._gates: dict[tuple[str, Gate], Marks] = {}
        self._verdicts: dict[tuple[str, Gate], tuple[bool, ...] | None] = {}
        """What each gate gave when it was last judged."""
        self._most_results = 0

    def settle_all(self) -> None:
        """Bring every conclusion up to date."""
        try:
            if self.built:
                waiting = self.waiting
                try:
                    while waiting:
                        heappop(waiting)[2]()
                except Exception:
                    # Conclusions that were about to go may have caused it. Only a fresh start can tell.
                    self.drop()
                else:
                    if self.calls.made < self._most_results or not self._is_cluttered():
                        return
                    self.drop()
            self._build()
        except BaseException as error:
            raise self.failure(error) from error.__cause__

    def failure(self, error: BaseException) -> BaseException:
        self.drop()
        return super().failure(error)

    def drop(self) -> None:
        if self.built:
            self.changes.suspend({each.name: self.table(each.name).rows for each in self.compiled.kept})
        self.built, self.changes.rebuilt = False, True
        for hooks, hook in self._hooked:
            hooks[:] = [each for each in hooks if each is not hook]
        self._hooked.clear()
        self.waiting.clear()
        self._verdicts.clear()
        for marks in (*self._marks.values(), *self._gates.values()):
            marks.clear()
        for tally in self._tallies.values():
            tally.groups.clear()
            tally.watching = False
        self.reset()

    def drop_if_rebuilding_is_cheaper(self) -> None:
        marked = sum(map(len, self._marks.values()))
        if marked and marked * _ROWS_PER_MARK > self.size() and not self.calls.made:
            self.drop()

    def size(self) -> int:
        return sum(len(table.rows) for table in (*self._tables.values(), *self.store.tables.values()))

    def _results(self) -> int:
        return sum(len(memo) for memos in self.memos.values() for memo in memos.values())

    def _is_cluttered(self) -> bool:
        """Results on demand outlive the facts that wanted them. Building again now and then keeps memory flat."""
        self.calls.made = self._results()
        return 2 * self.calls.made > self._most_results

    def _build(self) -> None:
        wanted = list(filter(self._is_wanted, self.compiled.kept))
        with collector_paused():
            for predicate in wanted:
                if not predicate.group:
                    self.table(predicate.name).absorb(self.derived(predicate, ())(()))
                    checkpoint(self.store, f"concluding {self.catalogue.origin(predicate.name)}")
                elif predicate.name == predicate.group[0]:
                    self.recursion(predicate.group).run_all()
        for predicate in wanted:
            if predicate.name in self.compiled.readers:
                self._hook_triggers(self.table(predicate.name), predicate.name)
        for table in self.store.tables.values():
            self._hook_stated(table)
        self._hooked.append((self.store.on_own, self._hook_stated))
        self.store.on_own.append(self._hooked[-1][1])
        self._most_results = 4 * self._results() + self.size() + _SPARE_RESULTS
        self.built = True

    def _is_wanted(self, predicate: Predicate) -> bool:
        return self.everything or predicate.name in self.compiled.for_reactions

    def _can_change(self, table: Table) -> bool:
        """The base's own tables never do, and other sessions must not find hooks on them."""
        return table is not self.store.base_facts.tables.get(table.name)

    def _hook_stated(self, table: Table) -> None:
        for source in self.compiled.stated_sources.get(table.name, ()):
            self._hook_triggers(table, source)

    def _hook_triggers(self, table: Table, source: str) -> None:
        self._hook(table.on_add, source, table.arity, change=1)
        self._hook(table.on_remove, source, table.arity, change=-1)

    def _hook(self, hooks: list[Hook], source: str, arity: int, *, change: int) -> None:
        """A trigger is compiled, and its indexes built, only once its table changes."""

        def compile_first(row: Row, now: int) -> None:
            trigger = self.trigger(source, tuple(range(arity)), change=change)
            self._hooked.append((hooks, trigger))
            hooks[hooks.index(compile_first)] = trigger
            trigger(row, now)

        self._hooked.append((hooks, compile_first))
        hooks.append(compile_first)

    def trigger(self, source: str, columns: Columns, *, change: int = 0) -> Hook:
        key = source, columns, change
        if key not in self._triggers:
            write = partial(trigger_routine, source=source, columns=columns, change=change)
            readers = self.compiled.readers.get(source, ())
            make = partial(self.compiled.unshared, partial(write, readers=readers), forward=True)
            self._triggers[key] = self.compiled.once(("trigger", key), make).bind(self)
        return self._triggers[key]

    def derived(self, predicate: Predicate, columns: Columns) -> Callable[[Row], dict[Row, Any]]:
        """From values for some columns to the rows that the rules give now, as `absorb` takes them."""
        derive = self.bound(deductions.relation_routine, predicate, columns, repeats=predicate.cyclic)
        if len(columns) < predicate.arity:
            return lambda key: derive(*key)
        return lambda key: {} if (verdict := derive(*key)) is False else {key: verdict is True or [verdict]}

    def marks(self, name: str, columns: Columns, suspect: bool) -> Marks:
        if (name, columns, suspect) not in self._marks:
            marks = Marks()
            marks.predicate, marks.columns, marks.supported = (predicate := self.catalogue[name]), columns, None
            if predicate.kind != "relation" or not predicate.kept:
                work: Callable[[], None] = partial(self._forget, marks)
            elif not self._is_wanted(predicate):
                work = marks.clear
            else:
                marks.table = self.table(name)
                marks.derive = self.derived(predicate, columns)
                work = self._group(predicate).enlisted(marks, suspect) if predicate.group else self._rechecker(marks)
            marks.wake = partial(heappush, self.waiting, (predicate.level, next(self._serial), work))
            self._marks[name, columns, suspect] = marks
        return self._marks[name, columns, suspect]

    def mark_readers(self, source: str) -> None:
        """Ahead of many changes to a table: have what reads it worked out once, and not for each row."""
        for reader, _ in self.compiled.readers.get(source, ()):
            self.marks(reader.name, (), False).mark(())

    def gate(self, name: str, gate: Gate) -> Marks:
        if (name, gate) not in self._gates:
            marks = self._gates[name, gate] = Marks()
            judge = partial(self._judge, name, gate, self.bound(gate_routine, gate))
            work = judge if self._is_wanted(self.catalogue[name]) else marks.clear
            marks.wake = partial(heappush, self.waiting, (self.catalogue[name].level, next(self._serial), work))
        return self._gates[name, gate]

    def _judge(self, name: str, gate: Gate, verdicts_of: Callable[[], tuple[bool, ...]]) -> None:
        self._gates[name, gate].clear()
        try:
            verdicts = verdicts_of()
        except Exception:
            # The rule itself meets the error, unless its guards shield it.
            verdicts = None
        if verdicts is None or verdicts != self._verdicts.get((name, gate)):
            self.marks(name, (), False).mark(())
        self._verdicts[name, gate] = verdicts

    def tally(self, aggregate: Aggregate, name: str, columns: Columns) -> Tally:
        if (aggregate, columns) not in self._tallies:
            self._tallies[aggregate, columns] = RowTally(self.table(name), columns, aggregate, self._watch)
        return self._tallies[aggregate, columns]

    def join_tally(self, aggregate: Aggregate, atoms: tuple[Atom, ...], group: tuple[str, ...]) -> Tally:
        if (aggregate, group) not in self._tallies:
            links = {
                self.table(atom.name): partial(self.bound, joined_routine, aggregate, atom, group) for atom in atoms
            }
            self._tallies[aggregate, group] = JoinTally(links, aggregate, self._watch)
        return self._tallies[aggregate, group]

    def total(self, aggregate: Aggregate, bindings: Bindings) -> Value:
        """Like `evaluate`, for an aggregate in a rule."""
        with self.guarded():
            return self._probe(deductions.total_routine, aggregate, bindings)

    def _watch(self, tally: Tally) -> None:
        for table in filter(self._can_change, tally.tables):
            for hooks, sign in ((table.on_add, 1), (table.on_remove, -1)):
                self._hooked.append((hooks, partial(tally.note, table, sign)))
                hooks.append(self._hooked[-1][1])
        tally.watching = True

    def _group(self, predicate: Predicate) -> _Group:
        if predicate.group not in self._groups:
            self._groups[predicate.group] = _Group(self, predicate)
        return self._groups[predicate.group]

    def _forget(self, marks: Marks) -> None:
        """A result on demand is only dropped. Whoever still needs it works it out again."""
        keys, group = marks.taken(), marks.predicate.group
        for members, recursion in self.recursions.items():
            if recursion.name in group and members != group:
                recursion.reset()
        if marks.predicate.direct and marks.predicate.name in self.compiled.readers:
            for key in keys:
                self.trigger(marks.predicate.name, marks.columns)(key, 0)
        for name in group or [marks.predicate.name]:
            for memo in self.memos.get(name, {}).values():
                dropped = (
                    memo.forget((), ()) if group else [key for part in keys for key in memo.forget(marks.columns, part)]
                )
                if dropped and name in self.compiled.readers:
                    trigger = self.trigger(name, memo.columns)
                    for key in dropped:
                        trigger(key, 0)

    def _rechecker(self, marks: Marks) -> Callable[[], None]:
        predicate, table = marks.predicate, marks.table
        if predicate.uncertain or len(marks.columns) < predicate.arity:
            return partial(self._recheck, marks)
        holds, rows = self.bound(deductions.relation_routine, predicate, marks.columns), table.rows
        gain, lose, pop = self.gain, self.lose, marks.popitem

        def recheck_rows() -> None:
            while marks:
                row = pop()[0]
                if holds(*row):
                    if row not in rows:
                        gain(table, row)
                elif row in rows:
                    lose(table, row)

        return recheck_rows

    def _recheck(self, marks: Marks) -> None:
        table = marks.table
        for key in marks.taken():
            found = marks.derive(key)
            for row in [row for row in _present(table, marks.columns, key) if row not in found]:
                self.lose(table, row)
            self.gain_all(table, found)

    def gain_all(self, table: Table, found: dict[Row, Any]) -> int:
        """Make the table agree with what was found for these rows, and count the changes."""
        changed = 0
        for row, ways in found.items():
            unknown_rows = type(ways) is list
            if unknown_rows and row in table.unknowns:  # type: ignore[attr-defined]
                table.unknowns[row].parts[:] = ways  # type: ignore[attr-defined]
            elif unknown_rows or row not in table.rows:
                if row in table.rows or row in getattr(table, "unknowns", ()):
                    self.lose(table, row)
                self.gain(table, row, ways if unknown_rows else None)
                changed += 1
        return changed

    def gain(self, table: Table, row: Row, ways: Any = None) -> None:
        if ways is None:
            table.insert(row, self._tick())
            self.changes.note(table.name, row, True)
        else:
            assert isinstance(table, UncertainTable)
            table.add_unknown(row, ways)
        for hook in table.on_add:
            hook(row, 0)

    def lose(self, table: Table, row: Row) -> None:
        for hook in table.on_remove:
            hook(row, 0)
        if row in table.rows:
            table.delete(row)
            self.changes.note(table.name, row, False)
        else:
            assert isinstance(table, UncertainTable)
            table.settle(row)


def _present(table: Table, columns: Columns, key: Row) -> Collection[Row]:
    rows = table.lookup(columns, key)
    return [*rows, *table.unknown_rows.lookup(columns, key)] if isinstance(table, UncertainTable) else rows


class _Group:
    """Maintains recursive relations by deleting and rederiving, so that no row survives on circular support.

    A row's rank is above those of the rows that gave it. A suspect row stays if it still follows from rows of lower
    rank, which cannot rest on it. The others go, and then whatever still follows at all comes back with a new rank.
    """

    def __init__(self, maintainer: Maintainer, predicate: Predicate) -> None:
        self.maintainer = maintainer
        self.name = predicate.name
        self.builds = builds_data(maintainer.catalogue, predicate.group)
        self.suspects: list[Marks] = []
        self.candidates: list[Marks] = []

    def enlisted(self, marks: Marks, suspect: bool) -> Callable[[], None]:
        if suspect and not marks.predicate.uncertain:
            marks.supported = self.maintainer.bound(deductions.support_routine, marks.predicate)
        (self.suspects if suspect else self.candidates).append(marks)
        return self.run

    def run(self) -> None:
        retry: dict[tuple[int, Row], Marks] = {}
        while any(self.suspects):
            for marks in self.suspects:
                for key in marks.taken() if marks else ():
                    if not self._stays(marks, key):
                        retry[id(marks), key] = marks
        if retry or any(self.candidates):
            self._restore([(marks, key) for (_, key), marks in retry.items()])

    def _stays(self, marks: Marks, key: Row) -> bool:
        """Withdraw the rows with a key that have lost their support. True if the key is a whole row, and it stays."""
        table, supported = marks.table, marks.supported
        if supported and key in table.rows:
            if supported(*key, table.rows[key]):
                return True
            self.maintainer.lose(table, key)
            return False
        for row in list(_present(table, marks.columns, key)):
            if supported is None or not supported(*row, table.rows[row]):
                self.maintainer.lose(table, row)
        return False

    def _restore(self, work: list[tuple[Marks, Row]]) -> None:
        maintainer = self.maintainer
        growth = Growth(maintainer.store, self.name) if self.builds else None
        for depth in count():
            for marks in filter(None, self.candidates):
                work += zip(repeat(marks), marks.taken())
            if not work:
                break
            for marks, key in work:
                if key not in marks.table.rows:
                    found = marks.derive(key)
                    if found and maintainer.gain_all(marks.table, found) and growth:
                        growth.check(depth, found)
            work = []
        # Rows that turned from unknown to true were lost on the way, which took no support from anything.
        for marks in self.suspects:
            marks.clear()
