"""One session's store, and the evaluators and the agenda that work on it."""

from __future__ import annotations

import time
from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Literal

from askwhy.compiler.compiled_program import changed_by
from askwhy.engine.agenda import Agenda
from askwhy.engine.changes import Changes
from askwhy.engine.clock import SessionClock
from askwhy.engine.evaluator import Evaluator
from askwhy.engine.firings import Firings, Watcher
from askwhy.engine.hold_back import HoldBack
from askwhy.engine.maintenance import Maintainer
from askwhy.engine.possible_firings import dependent_on_answers
from askwhy.engine.store import Firing, Store
from askwhy.engine.table import Table
from askwhy.engine.undecided import UndecidedReactions
from askwhy.language.dependencies import reads_in
from askwhy.model.collector import collector_paused
from askwhy.model.program import Reaction
from askwhy.model.syntax import Action, And
from askwhy.values import Row, Value

if TYPE_CHECKING:
    from askwhy.engine.plans import Plan

REMOVALS_BETWEEN_REVIEWS = 256
_SMALL_BATCH = 1000
_MOST_RESULTS = 1_000_000
"""The most results of earlier queries that a session caches."""


class Reasoner:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.compiled = compiled = store.compiled
        self.changes = Changes(
            {*compiled.seen_copies, *(pattern.listing for pattern in compiled.patterns if pattern.listing)}
        )
        self.maintainer = Maintainer(store, self.changes, everything=False)
        self.firings = Firings(self)
        self.reacts = bool(compiled.patterns)
        self.agenda: Agenda | None = None
        self.undecided = UndecidedReactions(self)
        self.removals = 0
        self.clock = SessionClock(self)
        self.disordered: set[Table] = set()
        self._backward: dict[bool, tuple[Evaluator, int]] = {}

    def copy(self) -> Reasoner:
        twin = Reasoner(self.store.copy())
        twin.maintainer.everything = self.maintainer.everything
        twin.changes.before = self.changes.as_reported(self.kept_rows())
        if self.agenda:
            twin.agenda = Agenda(twin)
            twin.agenda.copy_from(self.agenda)
        twin.clock.time = self.clock.time
        twin.undecided.copy_from(self.undecided)
        twin.firings.stopping += self.firings.stopping
        return twin

    def kept_rows(self) -> Mapping[str, Collection[Row]]:
        return {each.name: self.maintainer.stamped(each.name) for each in self.compiled.kept}

    def size(self) -> int:
        return self.maintainer.size() + sum(len(table.listing()) for table in self.store.base_facts.tables.values())

    def begin(self) -> None:
        """Start the time limit for one call, and remove the rows that have expired."""
        seconds = self.store.limits.seconds
        self.store.deadline = None if seconds is None else time.monotonic() + seconds
        if self.clock.time is not None:
            self.clock.expire()

    def backward(self, *, assume: bool = True) -> Evaluator:
        store = self.store
        latest = max([store.answered, *(table.changed for table in store.tables.values())])
        evaluator, seen = self._backward.get(assume) or (Evaluator(store, assume=assume), latest)
        if evaluator.calls.made > _MOST_RESULTS:
            evaluator.reset()
        elif seen != latest:
            evaluator.reset(only_uncertain=all(table.changed <= seen for table in store.tables.values()))
        self._backward[assume] = evaluator, latest
        return evaluator

    def evaluator(self, *, assume: bool = True) -> Evaluator:
        """Backward chaining for whoever reads the session: what an undecided reaction could change is unknown."""
        plain = self.backward(assume=assume)
        undecided = self.undecided
        if not (undecided.postponed or (self.agenda and (undecided.patterns or undecided.held))):
            return plain
        return undecided.evaluator(plain, self._backward[assume][1]) or plain

    def is_unsettled(self) -> bool:
        """Whether a reaction that is undecided or held back could change any fact."""
        return self.reacts and bool(self.evaluator().store.analysis.unsettled)

    def forward(self) -> Evaluator:
        self.maintainer.settle_all()
        return self.maintainer

    def is_deduced(self, name: str, row: Row) -> bool:
        return any(verdict is True for _, verdict in self.backward().rows(name, row))

    def writable(self, *names: str) -> Table:
        """Replace any of these tables that are shared with the base by copies. Returns the first."""
        store = self.store
        if any(map(store.is_shared, names)):
            self.maintainer.drop()
            for name in names:
                store.own(name)
            self._backward.clear()
            self._relink(self.maintainer.everything)
        for name in names:
            store.own(name)
        return store.tables[names[0]]

    def keep_everything(self) -> None:
        """From now on chain forward through all the rules, not only those beneath the reactions."""
        if not self.maintainer.everything:
            self.maintainer.drop()
            self._relink(True)

    def _relink(self, everything: bool) -> None:
        self.maintainer = Maintainer(self.store, self.changes, everything)
        self.firings.unlink()
        if self.agenda:
            self.agenda.link()

    def start_reacting(self) -> None:
        """Create the agenda, so that changes are recorded in order from now on."""
        if self.agenda is None and self.reacts:
            if self.compiled.changing:
                self.writable(*self.compiled.changing)
            agenda = Agenda(self)
            try:
                agenda.start()
                self.agenda = agenda
            except BaseException:
                agenda.unlink()
                raise

    def stop_reacting(self) -> None:
        """Forget the agenda and the deductions, so that stamps can be rewritten."""
        if self.agenda:
            self.agenda.unlink()
        self.agenda = None
        self.maintainer.drop()

    def add_all(self, table: Table, rows: Sequence[Row]) -> None:
        if len(rows) < _SMALL_BATCH:
            self.store.add_all(table, rows)
            return
        if 4 * len(rows) > self.maintainer.size():
            self.maintainer.drop()
        with collector_paused():
            self.store.add_all(table, rows)

    def review_removals(self) -> None:
        """A program may remove any number of facts before it runs. Keep the work that they have left in proportion."""
        if self.agenda:
            self.agenda.prune()
        self.maintainer.drop_if_rebuilding_is_cheaper()

    def set_answer(self, name: str, args: Row, value: Value) -> None:
        """A value of None withdraws the answer."""
        store = self.store
        store.answers.pop((name, args), None)
        if value is not None:
            store.answers[name, args] = value
        store.answered = next(store.clock)
        if self.agenda:
            self.agenda.recency.note(name, args, store.answered)
        is_marked = name == self.clock.question and self.clock.note_answer(value)
        if self.maintainer.built and not is_marked:
            self.maintainer.marks(name, tuple(range(len(args))), False).mark(args)

    def reorder(self) -> None:
        while self.disordered:
            self.disordered.pop().repair()

    def dependent_on_answers(self) -> frozenset[int]:
        return self.compiled.once(dependent_on_answers, lambda: dependent_on_answers(self.compiled))

    def changed_after_answers(self) -> set[str]:
        """The relations that are changed by the reactions which depend on answers."""
        if not self.store.analysis.late_reactions:
            return set()
        footprints = [self.compiled.production.footprints[number] for number in self.dependent_on_answers()]
        return {write.name for each in footprints for write in (*each.adds, *each.removes)}

    def postpone_all(self) -> None:
        """Until the next run, treat all that reactions can change as unknown."""
        self.undecided.postponed = range(len(self.compiled.patterns))
        self.firings.stopping.clear()

    def run(self, printed: list[str], most: int | None, watcher: Watcher | None, questions: bool) -> int:
        """Without `questions`, the reactions that depend on answers are postponed."""
        if not self.reacts:
            self.maintainer.settle_all()
            return 0
        undecided = self.undecided
        undecided.postponed = () if questions else self.dependent_on_answers()
        may_wait = undecided.patterns or undecided.postponed or undecided.held or undecided.failed
        return self._fire(printed, most, watcher, HoldBack(undecided) if may_wait else None)

    def rehearse(self, *, assume: bool = True) -> list[str]:
        """On a copy: run, but hold back the reactions that call the host. Gives the names of those that came up."""
        self.begin()
        self.start_reacting()
        if not assume:
            self.maintainer.drop()
            self.maintainer.assume = False
        calling = self.undecided.postponed = self.compiled.production.calling_host
        self._fire([], None, None, HoldBack(self.undecided))
        self.undecided.postponed = ()
        reactions = self.store.program.reactions
        return list(dict.fromkeys(reactions[match[0]].name for match in self.undecided.held if match[0] in calling))

    def waiting(self, most: int | None) -> list[Firing]:
        """The true matches that have not fired, in the order that they would if none changed anything."""
        found: list[Firing] = []

        def note(firing: Firing) -> Literal["skip"]:
            found.append(firing)
            return "skip"

        if self.reacts:
            twin = self.copy()
            twin.store.limits = twin.store.limits._replace(firings=10**18)
            twin._fire([], most, note, None)
        return found

    def _fire(self, printed: list[str], most: int | None, watcher: Watcher | None, hold: HoldBack | None) -> int:
        self.start_reacting()
        assert self.agenda
        try:
            return self.firings.run(self.agenda, printed, most, watcher, hold)
        except BaseException as error:
            self.agenda.rewind()
            failure = self.firings.roll_back(error)
            raise failure from failure.__cause__

    def perform(self, steps: Sequence[Action], printed: list[str]) -> Plan:
        from askwhy.engine.methods import Performer

        self.begin()
        if self.is_unsettled():
            parts = self.store.analysis.dependencies.reaction_parts(Reaction("", And(()), tuple(steps)))
            self.undecided.check_settled(read.name for read, _ in reads_in(*parts))
        self.keep_everything()
        self.start_reacting()
        if changing := [*self.compiled.changing, *changed_by(steps)]:
            self.writable(*changing)
        try:
            plan = Performer(self).perform(steps, {})
        except BaseException as error:
            failure = self.firings.roll_back(error)
            raise failure from failure.__cause__
        self.store.journal.clear()
        self.firings.flush(printed)
        self.maintainer.settle_all()
        return plan
