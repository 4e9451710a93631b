"""Firing reactions: one at a time, each whole or not at all."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

from askwhy.compiler.reactions import firing_routine
from askwhy.engine.agenda import Agenda, Walk
from askwhy.engine.pacing import pulse
from askwhy.engine.store import Firing, Match
from askwhy.engine.table import known_columns
from askwhy.errors import Error, LimitError, RuleError
from askwhy.language.scopes import level_nodes, level_variables
from askwhy.model.collector import collector_paused
from askwhy.model.spelling import plain, statement
from askwhy.model.syntax import Aggregate, Lookup, ModuleCall, Node, children
from askwhy.model.values import Row, Value

if TYPE_CHECKING:
    from askwhy.engine.reasoner import Reasoner

Watcher = Callable[[Firing], bool | Literal["skip"] | None]
"""Sees each firing ahead of it. True pauses the run there; "skip" counts the match as fired without acting."""

_PULSE_EVERY = 512
_FIRINGS_PER_FACT = 10
_LOOP_SAMPLE = 1000


class Observed(tuple[Any, ...]):
    """A match, with what its condition read besides facts."""

    readings: Mapping[Node, Value]


class Firings:
    """Carries out actions. Generated code reaches the store through the links here."""

    def __init__(self, reasoner: Reasoner) -> None:
        self.reasoner = reasoner
        self.store = reasoner.store
        self.printing: list[str] = []
        self.stopping: list[bool] = []
        self.on_print: Callable[[str], None] | None = None
        self._routines: dict[int, tuple[Callable[[Match], Any], Callable[[Match], None]]] = {}

    def unlink(self) -> None:
        self._routines.clear()

    def _routine(self, number: int) -> tuple[Callable[[Match], Any], Callable[[Match], None]]:
        library = self.store.library
        routine = library.routine(firing_routine, library.patterns[number], forward=True, repeats=True)
        bound: tuple[Callable[[Match], Any], Callable[[Match], None]] = routine.bind(self)
        self._routines[number] = bound
        return bound

    def holds(self, match: Match) -> Any:
        return (self._routines.get(match[0]) or self._routine(match[0]))[0](match)

    # Links

    def __getattr__(self, link: str) -> Any:
        return getattr(self.reasoner.maintainer, link)

    def adder(self, name: str) -> Callable[[Row], None]:
        return partial(self.store.add, self.store.tables[name])

    def remover(self, name: str) -> Callable[[Row], None]:
        table, remove = self.store.tables[name], self.store.remove
        if self.store.library.catalogue[name].kind == "base":
            return partial(remove, table)

        def remove_stated(row: Row) -> None:
            if row not in table.rows and self.reasoner.is_deduced(name, row):
                raise RuleError("only-deduced", f"{statement(name, row)} is only deduced, so it cannot be removed")
            remove(table, row)

        return remove_stated

    def sweeper(self, name: str) -> Callable[[Row], None]:
        table, remove = self.store.tables[name], self.remover(name)

        def sweep(pattern: Row) -> None:
            columns = known_columns(pattern)
            whole = len(columns) == len(pattern)
            for row in [pattern] if whole else list(table.lookup(columns, tuple([pattern[n] for n in columns]))):
                remove(row)

        return sweep

    def changer(self, name: str) -> Callable[[Row, Row], None]:
        table, add, remove = self.store.tables[name], self.store.add, self.store.remove
        rows, refuse_deduced = table.rows, self.remover(name)

        def change(old: Row, new: Row) -> None:
            if old != new:
                if old not in rows:
                    refuse_deduced(old)
                    raise RuleError("fact-gone", f"{statement(name, old)} is no longer there to be changed")
                remove(table, old)
                add(table, new)

        return change

    def printer(self) -> Callable[[Row], None]:
        return lambda pieces: self.printing.append("".join(map(plain, pieces)))

    def stopper(self) -> Callable[[], None]:
        return partial(self.stopping.append, True)

    def settler(self) -> Callable[[], None]:
        return self.reasoner.maintainer.settle_all

    def performer(self, name: str) -> Callable[[Row], Row]:
        from askwhy.engine.methods import perform_in_reaction

        return partial(perform_in_reaction, self.reasoner, name)

    # Running

    def undo(self, length: int = 0) -> None:
        journal, agenda = self.store.journal, self.reasoner.agenda
        if journal is not None and len(journal) > length:
            since = journal[length][2]
            self.reasoner.disordered |= self.store.undo(length)
            if agenda:
                agenda.drop_since(since)

    def abandon(self, error: BaseException) -> BaseException:
        """Take back all that the present firing has done, and give the error as users should see it."""
        reasoner = self.reasoner
        if not isinstance(error, Exception):
            # An interrupt may have come between a table and its indexes.
            reasoner.maintainer.drop()
            for table in self.store.tables.values():
                table.repair()
        self.undo()
        reasoner.reorder()
        self.printing.clear()
        self.stopping.clear()
        return reasoner.maintainer.failure(error)

    def flush(self, printed: list[str]) -> None:
        lines, self.printing[:] = self.printing.copy(), []
        printed += lines
        if self.on_print:
            for line in lines:
                self.on_print(line)

    def run(self, agenda: Agenda, printed: list[str], most: int | None, watcher: Watcher | None, late: bool) -> int:
        """Fire until nothing is left, a rule says stop, `most` have fired or the watcher pauses; gives the count."""
        store, reasoner = self.store, self.reasoner
        maintainer, changes, routines = reasoner.maintainer, reasoner.changes, self._routines
        journal: list[Any] = []
        levels, unblocking, printing, stopping = agenda.levels, agenda.unblocking, self.printing, self.stopping
        fired, checked_at, limit = 0, _PULSE_EVERY if most is None else min(most, _PULSE_EVERY), 0
        recent: list[int] | None = None
        stopping.clear()
        with ExitStack() as long_run:
            while True:
                if maintainer.waiting or changes.unseen or changes.rebuilt:
                    agenda.catch_up()
                if stopping or fired == most:
                    return fired
                if fired >= checked_at:
                    if not limit:
                        long_run.enter_context(collector_paused())
                        limit = store.limits.firings + _FIRINGS_PER_FACT * reasoner.size()
                    pulse(store, f"{fired:,} firings")
                    agenda.tidy()
                    checked_at = min(fired + _PULSE_EVERY, limit if fired < limit else fired + _LOOP_SAMPLE)
                    if recent is not None and fired >= limit:
                        raise self._looping(recent, limit)
                    if fired + _LOOP_SAMPLE >= limit and recent is None:
                        recent = []
                for level in levels:
                    stack, match, entry, listed = level.stack, None, None, None
                    while stack:
                        now, search, row, earlier = entry = stack[-1]
                        match = search(row, now) if earlier is None else agenda.resume(stack)
                        if match is not None:
                            break
                        stack.pop()
                    if level.listed and (listed := agenda.best_listed(level, entry, match, late=late)):
                        match = self._observed(agenda.match_of(listed))
                    if match is not None:
                        break
                else:
                    return fired
                verdict = watcher and watcher(store.firing(match))
                if verdict is True:
                    return fired
                if listed:
                    agenda.set_waiting(listed, False)
                elif earlier is None:
                    stack[-1] = now, search, row, match
                else:
                    walk: Walk = stack[-1][3]
                    earlier, walk.last, walk.waiting = walk.last, match, None
                place = len(stack) - 1
                store.journal, store.acting = journal, match
                try:
                    if verdict != "skip":
                        (routines.get(match[0]) or self._routine(match[0]))[1](match)
                    store.journal = None
                except BaseException as error:
                    failure = self.abandon(error)
                    if not isinstance(error, Exception):
                        # An interrupted firing has not failed, so it is still to come.
                        if listed:
                            agenda.set_waiting(listed, True)
                        else:
                            stack[place] = now, search, row, earlier
                    elif not listed and search in unblocking:
                        agenda.note_fired(match)
                    store.journal = None
                    raise failure from failure.__cause__
                journal.clear()
                if not listed and search in unblocking:
                    agenda.note_fired(match)
                if printing:
                    self.flush(printed)
                if recent is not None:
                    recent.append(match[0])
                fired += 1

    def _observed(self, match: Match) -> Match:
        firing = self.store.firing(match)
        observed = Observed(match)
        observed.readings = readings = {}
        for node in level_nodes(firing.reaction.condition):
            if isinstance(node, Lookup | Aggregate | ModuleCall) and level_variables(*_inputs(node)) <= set(
                firing.bindings
            ):
                try:
                    readings[node] = self.reasoner.maintainer.evaluate(node, firing.bindings)
                except Error:
                    # It lies on a side of an `or` that was not needed.
                    self.reasoner.maintainer.settle_all()
        return observed

    def _looping(self, recent: list[int], limit: int) -> LimitError:
        counts = Counter(recent[-_LOOP_SAMPLE:])
        looping = [self.store.program.reactions[number] for number, _ in counts.most_common(10)]
        names = ", ".join(reaction.name for reaction in looping)
        message = f"the run passed its limit of {limit:,} firings; these rules keep firing: {names}"
        error = LimitError("limit-firings", message, looping[0].span, "Make each firing undo its own condition.")
        error.rule, error.bindings = looping[0].name, {}
        return error


def _inputs(node: Node) -> list[Node]:
    return [] if isinstance(node, Aggregate) else list(children(node))
