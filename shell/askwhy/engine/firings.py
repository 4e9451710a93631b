"""The recognise-act cycle. Each firing is atomic."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

from askwhy.compiler.linking import ActionLinks
from askwhy.contract import Outcome
from askwhy.engine.agenda import Agenda
from askwhy.engine.hold_back import HoldBack
from askwhy.engine.pacing import checkpoint
from askwhy.engine.store import Firing, Match
from askwhy.engine.table import Table, known_columns
from askwhy.errors import Error, LimitError, RuleError
from askwhy.language.dependencies import calls_out, read_names
from askwhy.language.scopes import level_nodes, level_variables, variables
from askwhy.model.collector import collector_paused
from askwhy.model.syntax import Aggregate, Lookup, ModuleCall, Node, children
from askwhy.values import Row, Value, plain, statement
from askwhy.values.numbers import approximately

if TYPE_CHECKING:
    from askwhy.engine.reasoner import Reasoner

Watcher = Callable[[Firing], bool | Literal["skip"] | None]
"""Sees each firing ahead of it. True pauses the run there; "skip" counts the match as fired without acting."""

_CHECK_EVERY = 512
_SHORT_RUN = 16
_FEW_LEVELS = 12
_FIRINGS_PER_FACT = 10


class Observed(tuple[Any, ...]):
    """A match, with the values that its condition read and the results of its calls, kept for explanations."""

    readings: Mapping[Node, Value]
    outcomes: list[tuple[Node, Outcome]]


class Firings(ActionLinks):
    """Carries out actions. Generated code reaches the store through the links here."""

    def __init__(self, reasoner: Reasoner) -> None:
        self.reasoner = reasoner
        self.store = reasoner.store
        self._totals: dict[Node, tuple[object, Value]] = {}
        self.printing: list[str] = []
        self.stopping: list[bool] = []
        self.on_print: Callable[[str], None] | None = None
        self._tests: dict[int, Callable[[Match], Any]] = {}
        self._actions: list[Callable[[Match], None] | None] = [None] * len(reasoner.compiled.patterns)
        """For each reaction, the code of its actions. Like its test in `_tests`, it is bound on first use."""

    def unlink(self) -> None:
        self._tests.clear()
        self._actions[:] = [None] * len(self._actions)

    def _bind_actions(self, number: int) -> Callable[[Match], None]:
        routine = self.reasoner.compiled.production.firing(number)
        self._tests[number], actions = routine.bind(self.reasoner.maintainer, self)
        self._actions[number] = actions
        return actions  # type: ignore[no-any-return]

    def holds(self, match: Match) -> Any:
        if match[0] not in self._tests:
            self._bind_actions(match[0])
        return self._tests[match[0]](match)

    # ActionLinks

    def stated(self, name: str) -> Table:
        return self.store.tables[name]

    def remover(self, name: str) -> Callable[[Row], None]:
        table, has_rules = self.store.tables[name], name in self.store.program.concluding

        def remove(row: Row) -> None:
            if has_rules and row not in table.rows and self.reasoner.is_deduced(name, row):
                raise RuleError("only-deduced", f"{statement(name, row)} is only deduced, so it cannot be removed")
            table.remove(row)

        return remove

    def sweeper(self, name: str) -> Callable[[Row], None]:
        table, remove = self.store.tables[name], self.remover(name)

        def sweep(pattern: Row) -> None:
            columns = known_columns(pattern)
            whole = len(columns) == len(pattern)
            for row in [pattern] if whole else list(table.lookup(columns, tuple([pattern[n] for n in columns]))):
                remove(row)

        return sweep

    def change_refuser(self, name: str) -> Callable[[Row], None]:
        def refuse(row: Row) -> None:
            self.remover(name)(row)
            raise RuleError("fact-gone", f"{statement(name, row)} is no longer there to be changed")

        return refuse

    def printer(self) -> Callable[[Row], None]:
        return lambda pieces: self.printing.append("".join(approximately(each) or plain(each) for each in pieces))

    def stopper(self) -> Callable[[], None]:
        return partial(self.stopping.append, True)

    def settler(self) -> Callable[[], None]:
        return self.reasoner.maintainer.settle_all

    def procedure(self, name: str) -> Callable[..., object]:
        return self.reasoner.maintainer.caller.host(name, for_effect=True)

    def performer(self, name: str) -> Callable[[Row], Row]:
        from askwhy.engine.methods import perform_in_reaction

        return partial(perform_in_reaction, self.reasoner, name)

    # Running

    def undo(self, length: int = 0) -> None:
        journal, agenda = self.store.journal, self.reasoner.agenda
        if len(journal) > length:
            since = journal[length][2]
            self.reasoner.disordered |= self.store.undo(length)
            if agenda:
                agenda.drop_since(since)

    def roll_back(self, error: BaseException) -> BaseException:
        """Undo the current firing. Returns the error, located in the rules."""
        reasoner = self.reasoner
        if not isinstance(error, Exception):
            # An interrupt may have come between a table and its indexes.
            reasoner.maintainer.drop()
            for table in self.store.tables.values():
                table.repair()
        self.undo()
        reasoner.reorder()
        self.store.ledger.acting.clear()
        self.printing.clear()
        self.stopping.clear()
        return reasoner.maintainer.failure(error)

    def flush(self, printed: list[str]) -> None:
        lines, self.printing[:] = self.printing.copy(), []
        printed += lines
        if self.on_print:
            for line in lines:
                self.on_print(line)

    def run(
        self, agenda: Agenda, printed: list[str], most: int | None, watcher: Watcher | None, hold: HoldBack | None
    ) -> int:
        """Fire until nothing is left, a rule says stop, `most` have fired or the watcher pauses; gives the count."""
        store, maintainer, changes = self.store, self.reasoner.maintainer, self.reasoner.changes
        journal, acting, actions = store.journal, store.ledger.acting, self._actions
        refracting, printing, stopping = agenda.searches.refracting, self.printing, self.stopping
        stacks = [level.stack for level in agenda.levels]
        waiting, unseen = maintainer.waiting, changes.unseen
        observed, has_listings = store.compiled.production.observed, store.compiled.production.has_listings
        is_inspected = bool(hold or watcher or observed)
        has_few_levels = len(stacks) <= _FEW_LEVELS
        fired = check_at = 0
        listed = verdict = recent = entry = None
        is_finished = False
        stopping.clear()
        monitor = _RunMonitor(self.reasoner, agenda, most)
        try:
            while True:
                if waiting or unseen or changes.rebuilt:
                    agenda.catch_up()
                elif has_listings:
                    agenda.recency.advance(next(store.clock))
                if stopping or fired == check_at:
                    if stopping or fired == most:
                        is_finished = bool(stopping)
                        return fired
                    check_at, recent = monitor.check(fired), monitor.recent if monitor.near_limit else None
                if has_listings:
                    listed, stacks = agenda.first_listed()
                match = None
                for stack in stacks if has_few_levels else filter(None, stacks):
                    while stack:
                        now, search, row, last, rest = stack[-1]
                        if listed and stack is stacks[-1] and -listed[0] > now:
                            break
                        if last is None:
                            match = search(row, now)
                        else:
                            if rest is None and (match := search(row, now, last[0])) and match[0] == last[0]:
                                rest = agenda.searches.matches_after(search, row, now, last)
                            if rest is not None and (match := next(rest, None)) is None:
                                match, rest = search(row, now, last[0] + 1), None
                        if match is not None:
                            break
                        del stack[-1]
                    if match is not None:
                        break
                if listed:
                    if match is None or (stack is stacks[-1] and listed[:2] < (-now, match[0])):
                        if match is not None:
                            agenda.rewind()
                        match = agenda.match_of(listed)
                    else:
                        listed = None
                elif match is None:
                    is_finished = True
                    if not hold:
                        agenda.forget_fired()
                    return fired
                if is_inspected:
                    if hold and hold.must_wait(match):
                        agenda.set_aside(match, bool(listed), None if listed else rest)
                        continue
                    if match[0] in observed:
                        match = self._observed(match)
                    if (verdict := watcher and watcher(store.firing(match))) is True:
                        agenda.rewind()
                        return fired
                try:
                    if listed:
                        agenda.set_waiting(listed, False)
                    else:
                        entry = stack[-1] = now, search, row, match, rest
                        if search in refracting:
                            agenda.refract(match)
                    if not verdict:
                        acting.append(match)
                        (actions[match[0]] or self._bind_actions(match[0]))(match)
                        acting.clear()
                    journal.clear()
                except BaseException as error:
                    # A firing that was interrupted, or that lacked an answer, is still to come.
                    if isinstance(error, Exception) and not self.reasoner.undecided.will_retry(match, error):
                        raise
                    if listed:
                        agenda.set_waiting(listed, True)
                    else:
                        stack[:] = [(now, search, row, last, None) if each is entry else each for each in stack]
                        agenda.refraction.pop(match[:2], None)
                    raise
                if printing:
                    self.flush(printed)
                if recent is not None:
                    recent.append(match[0])
                fired += 1
        finally:
            monitor.end()
            if hold:
                agenda.put_back()
                hold.end(is_finished)

    def _observed(self, match: Match) -> Match:
        firing = self.store.firing(match)
        observed = Observed(match)
        observed.outcomes = []
        self.store.ledger.acting.append(observed)
        observed.readings = self.readings(firing.reaction.condition, firing.bindings)
        self.store.ledger.acting.clear()
        return observed

    def readings(self, condition: Node, bindings: Mapping[str, Value]) -> dict[Node, Value]:
        """The values, answers, aggregates and module calls in a condition, as they stand."""
        readings: dict[Node, Value] = {}
        for node in level_nodes(condition):
            if isinstance(node, Lookup | Aggregate | ModuleCall) and level_variables(*_inputs(node)) <= set(bindings):
                try:
                    readings[node] = self._reading(node, bindings)
                except Error:
                    # It is on a side of an `or` that the match did not need.
                    self.reasoner.maintainer.settle_all()
        return readings

    def _reading(self, node: Lookup | Aggregate | ModuleCall, bindings: Mapping[str, Value]) -> Value:
        """A total that many matches share is added up once for all of them."""
        maintainer = self.reasoner.maintainer
        if not isinstance(node, Aggregate) or calls_out(node):
            return maintainer.evaluate(node, bindings)
        state = maintainer.caller.version(*read_names(node)), [bindings.get(name) for name in variables(node)]
        if node not in self._totals or self._totals[node][0] != state:
            self._totals[node] = state, maintainer.total(node, bindings)
        return self._totals[node][1]


class _RunMonitor:
    """Every so many firings: reports progress, checks the limits and prunes the agenda."""

    def __init__(self, reasoner: Reasoner, agenda: Agenda, most: int | None) -> None:
        self.reasoner = reasoner
        self.agenda = agenda
        self.most = most
        self.limit = 0
        self.near_limit = False
        self.recent: list[int] = []
        self._pause: ExitStack | None = None

    def end(self) -> None:
        if self._pause:
            self._pause.close()

    def check(self, fired: int) -> int:
        """Returns the number of firings at which to check again."""
        store = self.reasoner.store
        ahead = fired + min(_CHECK_EVERY if fired else _SHORT_RUN, store.limits.firings + 1)
        if fired:
            if not self.limit:
                self._pause = ExitStack()
                self._pause.enter_context(collector_paused())
                self.limit = store.limits.firings + _FIRINGS_PER_FACT * self.reasoner.size()
            if self.recent and fired >= self.limit:
                raise self._looping()
            checkpoint(store, f"{fired:,} firings")
            self.agenda.prune()
            self.near_limit = ahead >= self.limit
        return ahead if self.most is None else min(ahead, self.most)

    def _looping(self) -> LimitError:
        reactions = self.reasoner.store.program.reactions
        looping = [reactions[number] for number, _ in Counter(self.recent).most_common(10)]
        names = ", ".join(reaction.name for reaction in looping)
        message = f"the run passed its limit of {self.limit:,} firings; these rules keep firing: {names}"
        error = LimitError("limit-firings", message, looping[0].span, "Make each firing undo its own condition.")
        error.rule, error.bindings = looping[0].name, {}
        return error


def _inputs(node: Node) -> list[Node]:
    return [] if isinstance(node, Aggregate) else list(children(node))
