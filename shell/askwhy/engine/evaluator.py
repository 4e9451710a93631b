"""Evaluates deductions, and owns the tables and memos that generated code is linked to.

Backward chaining is top-down with tabling, and uses magic sets for recursive relations. Forward chaining also has
materialized tables, which the subclass `Maintainer` keeps complete.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache, partial
from typing import Any

from askwhy.compiler import deductions
from askwhy.compiler.catalogue import MAGIC_SET_ROLES, Predicate
from askwhy.compiler.decisions import computed_value
from askwhy.compiler.demand import rewriting
from askwhy.compiler.linking import EvaluatorLinks
from askwhy.compiler.runtime import FAILED, Matches, conclude, last_of, lift, truth_of, unknown_match
from askwhy.compiler.source import Routine
from askwhy.contract import Outcome
from askwhy.engine.calls import Caller
from askwhy.engine.faults import located
from askwhy.engine.library_errors import moved_to_own_fact
from askwhy.engine.memo import Calls, Memo
from askwhy.engine.merging import Merger
from askwhy.engine.pacing import Expired, check_time
from askwhy.engine.recursion import Recursion
from askwhy.engine.sources import Pending
from askwhy.engine.store import Store
from askwhy.engine.table import Columns, Index, Stamped, Table, UncertainTable, known_columns
from askwhy.errors import LimitError
from askwhy.model.program import Goal
from askwhy.model.syntax import Condition, Expression, ModuleCall
from askwhy.model.unknown import Unknown, Verdict, either
from askwhy.values import UNKNOWN, Row, Value, sort_key

Bindings = Mapping[str, Value]
Answers = tuple[Collection[Row], list[tuple[Row, Unknown]]]

_FEW_CALLS = 4
_RECENT_RESULTS = 1024
_MOST_PROBES = 20_000
_NO_NAMES: frozenset[str] = frozenset()


class _Stated:
    """Reads a value that is only ever stated, as a memo would."""

    def __init__(self, table: Table) -> None:
        self.table = table

    def __getitem__(self, key: Row) -> Value:
        hash(key)
        return last_of(self.table.lookup(tuple(range(len(key))), key))


class Evaluator(EvaluatorLinks):
    """Evaluates rules on one store. Without `assume`, a question's default applies only after "don't know"."""

    def __init__(self, store: Store, *, forward: bool = False, assume: bool = True) -> None:
        self.store = store
        self.program = store.program
        self.compiled = store.compiled
        self.catalogue = store.compiled.catalogue
        self.forward = forward
        self.assume = assume
        self.memos: dict[str, dict[Columns, Memo]] = {}
        self.recursions: dict[tuple[str, ...], Recursion] = {}
        self.calls = Calls(store)
        self.caller = Caller(self)
        self.new_mergers: list[Merger] = []
        self._recent: dict[str, Callable[..., Value]] = {}
        self._tables: dict[str, Table] = {}
        self._probes: dict[tuple[Any, ...], Callable[..., Any]] = {}

    def reset(self, *, only_uncertain: bool = False) -> None:
        """Forget what was worked out. The code stays linked."""
        for name, memos in self.memos.items():
            if not only_uncertain or self.catalogue[name].uncertain:
                for memo in memos.values():
                    memo.reset()
        for group, recursion in self.recursions.items():
            if not only_uncertain or self.catalogue[group[0]].uncertain:
                recursion.reset()
        if not only_uncertain:
            for table in self._tables.values():
                table.clear()
            self.calls.made = 0
        self.calls.depth = 0

    def _set_aside(self) -> None:
        """Forget only what was under way."""
        for memos in self.memos.values():
            for memo in memos.values():
                memo.active.clear()
        for recursion in self.recursions.values():
            recursion.reset()
        self.calls.depth = 0

    def bound(self, write: Callable[..., Routine], *args: Any, repeats: bool = False) -> Any:
        return self.compiled.routine(write, *args, forward=self.forward, repeats=repeats).bind(self)

    def table(self, name: str) -> Table:
        predicate = self.catalogue[name]
        if predicate.kind == "base":
            return self.store.table(name)
        if name not in self._tables:
            self._tables[name] = (UncertainTable if predicate.uncertain else Table)(name, predicate.arity)
        return self._tables[name]

    def recursion(self, group: tuple[str, ...]) -> Recursion:
        if group not in self.recursions:
            self.recursions[group] = Recursion(self, group)
        return self.recursions[group]

    def is_stored(self, predicate: Predicate) -> bool:
        return predicate.kind == "base" or (self.forward and predicate.kept) or predicate.role in MAGIC_SET_ROLES

    # EvaluatorLinks

    def stamped(self, name: str) -> Stamped:
        return self.table(name).rows

    def index(self, name: str, columns: Columns) -> Index:
        return self.table(name).index(columns)

    def bucket(self, name: str, columns: Columns) -> Callable[..., Any]:
        return self.index(name, columns).get

    def lookup(self, name: str, columns: Columns) -> Callable[[Row], Collection[Row]]:
        return partial(self.table(name).lookup, columns)

    def grouper(self, name: str) -> Callable[[Callable[[Row], Value], Value], Collection[Row]]:
        return self.table(name).having

    def indexer(self, name: str) -> Callable[[Columns], Index]:
        return self.table(name).index

    def extreme(self, name: str, pick: Callable[..., Value], column: int, columns: Columns) -> Callable[[Row], Value]:
        return self.table(name).extreme_finder(pick, column, columns)

    def direct(self, name: str, cached: bool) -> Any:
        compute = self.bound(deductions.value_routine, self.catalogue[name])
        # The cache outlives a case, and equal items of two cases have different labels.
        cached = cached and not self.store.program.entities
        return self._recent.setdefault(name, lru_cache(_RECENT_RESULTS)(compute)) if cached else compute

    def merger(self, name: str, columns: Columns, column: int, place: str) -> Merger:
        merger = Merger(self.table(name), columns, column)
        self.new_mergers.append(merger)
        return merger

    def host(self, name: str) -> Callable[..., Value]:
        return self.caller.host(name)

    def module_call(self, call: ModuleCall) -> Callable[..., Value]:
        return partial(self.caller.value_of, call)

    def time_check(self) -> Callable[[], None] | None:
        return None if self.store.limits.seconds is None else partial(check_time, self.store, "matching conditions")

    def goal_settler(self) -> Callable[[Goal], Any]:
        return self._settled

    def memo(self, name: str, columns: Columns) -> Any:
        predicate = self.catalogue[name]
        if predicate.kind == "base":
            return _Stated(self.table(name))
        memos = self.memos.setdefault(name, {})
        if columns not in memos:
            on_cycle = partial(self._recur, predicate, columns) if predicate.group else None
            link = partial(self._computer, predicate, columns)
            memos[columns] = Memo(self.calls, self.catalogue.origin(name), columns, link, on_cycle)
        return memos[columns]

    def finder(self, name: str) -> Callable[[Row], Matches]:
        predicate = self.catalogue[name]
        if not self.is_stored(predicate):
            return partial(self._find_on_demand, predicate)
        table = self.table(name)
        return table.match if isinstance(table, UncertainTable) else partial(_find_stored, table)

    def _find_on_demand(self, predicate: Predicate, pattern: Row) -> Matches:
        columns = known_columns(pattern)
        if self.catalogue.is_listable(predicate.name):
            columns = tuple([column for column in columns if column not in predicate.open_columns])
        elif not self.store.analysis.binder.allows(predicate.name, frozenset(columns)):
            return unknown_match(pattern, lift(None, *pattern))
        key = tuple([pattern[column] for column in columns])
        found = self.memo(predicate.name, columns)[key]
        if len(columns) == predicate.arity:
            return [] if found is False else [(key, found)]
        return found.match(pattern) if predicate.uncertain else [(row, True) for row in found]

    def _computer(self, predicate: Predicate, columns: Columns) -> Callable[..., Any]:
        """What fills a memo: a value; a verdict if all columns are given; or else rows, in a table if uncertain."""
        if predicate.kind == "question":
            return self.asker(predicate.name)
        if self.store.computed and self.assume:
            value = computed_value(self.store.computed, predicate.name)
            if value is not FAILED and type(value) is not Unknown:
                return lambda: value
        if predicate.kind == "value":
            return self.bound(deductions.value_routine, predicate, repeats=predicate.cyclic)  # type: ignore[no-any-return]
        # Recursion that must be given arguments mostly takes them apart, and then plain calls beat a fixpoint.
        if predicate.group and self.catalogue.is_listable(predicate.name):
            return partial(self._recur, predicate, columns)
        derive: Callable[..., Any] = self.bound(
            deductions.relation_routine, predicate, columns, repeats=predicate.cyclic
        )
        if predicate.uncertain and len(columns) < predicate.arity:
            return lambda *key: _uncertain_table(predicate, derive(*key))
        return derive

    def asker(self, name: str) -> Callable[..., Any]:
        declaration = self.program.declarations[name]
        default = declaration.default and self.bound(deductions.default_routine, declaration)
        source = self.store.base_facts.sources.get(name)

        def ask(*args: Value) -> Any:
            answer = self.store.answers.get((name, args))
            if answer is None:
                # A question about arguments outside their types could never be answered.
                for field, arg in zip(declaration.fields, args, strict=True):
                    field.type.check(arg, f"the {field.name} of {name}")
                if source and (fetched := source.fetch(self.store, *args)) is not UNKNOWN:
                    answer = self.store.answers[name, args] = fetched
            if answer is not None and answer is not UNKNOWN:
                return answer if declaration.type else truth_of(answer)
            if default and (self.assume or answer is UNKNOWN):
                return default(*args)
            return Unknown("ask", (), (name, args))

        return ask

    def _recur(self, predicate: Predicate, columns: Columns, *key: Value) -> Any:
        alone = len(self.memos[predicate.name][columns]) < _FEW_CALLS
        call = predicate.name, columns
        plan = self.compiled.once(("rewriting", call, alone), lambda: rewriting(self.catalogue, call, alone=alone))
        self.recursion(plan.group).run_from(plan.demand, key)
        table = self.table(plan.answers)
        if not isinstance(table, UncertainTable):
            if len(columns) == predicate.arity:
                return key in table.rows
            # After a first call the rows are mostly its own, and an index would cost more than it saves.
            first = len(self.table(plan.demand).rows) == 1
            return list(table.rows if first else table.lookup(columns, key))
        matches = table.match(tuple([dict(zip(columns, key, strict=True)).get(n) for n in range(predicate.arity)]))
        if len(columns) == predicate.arity:
            return any(verdict is True for _, verdict in matches) or either([verdict for _, verdict in matches])
        found: dict[Row, Any] = {}
        for row, verdict in matches:
            conclude(found, row, verdict)
        return _uncertain_table(predicate, found)

    # Questions from outside

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """Around any use from outside: locates an error, and leaves nothing half worked out behind."""
        try:
            yield
        except BaseException as error:
            raise self.failure(error) from error.__cause__

    def failure(self, error: BaseException) -> BaseException:
        if not self.forward and isinstance(error, Pending):
            self._set_aside()
        elif not self.forward:
            self.reset()
        if isinstance(error, Expired):
            return LimitError("limit-time", f"out of time after {self.store.limits.seconds:g} s, at {error}")
        return moved_to_own_fact(located(error), self.store) if isinstance(error, Exception) else error

    def _probe(self, write: Callable[..., Routine], subject: Any, bindings: Bindings) -> Any:
        maybe_unknown: frozenset[str] = _NO_NAMES
        if bindings and Unknown in map(type, bindings.values()):
            maybe_unknown = frozenset([name for name, value in bindings.items() if type(value) is Unknown])
        key = subject, tuple(bindings), maybe_unknown
        if key not in self._probes:
            if len(self._probes) > _MOST_PROBES:
                self._probes.clear()
            self._probes[key] = self.compiled.probe(write, *key, forward=self.forward).bind(self)
        return self._probes[key](*bindings.values())

    def solutions(self, conditions: Sequence[Condition], bindings: Bindings) -> list[tuple[dict[str, Value], Verdict]]:
        """Every true or unknown match of some conditions as written."""
        try:
            return list(self._probe(deductions.solutions_routine, tuple(conditions), bindings))
        except BaseException as error:
            raise self.failure(error) from error.__cause__

    def answers(self, condition: Condition, bindings: Bindings) -> Answers:
        """A query's distinct true answers, and its unknown ones, with the variables in the order written."""
        with self.guarded():
            found: Answers = self._probe(deductions.answers_routine, condition, bindings)
            return found

    def can_solve(self, conditions: Sequence[Condition], bound_names: Collection[str]) -> bool:
        return self.store.analysis.query_error(conditions, frozenset(bound_names)) is None

    def evaluate(self, expression: Expression, bindings: Bindings) -> Value:
        """A value, an `Unknown`, or None for no value."""
        try:
            return self._probe(deductions.value_probe_routine, expression, bindings)
        except BaseException as error:
            raise self.failure(error) from error.__cause__

    def rows(self, name: str, pattern: Row) -> Matches:
        """The rows of a relation, a value or a question that fit a pattern, in which None is free."""
        try:
            return self.find(name, pattern)
        except BaseException as error:
            raise self.failure(error) from error.__cause__

    def find(self, name: str, pattern: Row) -> Matches:
        predicate, declaration = self.catalogue[name], self.program.declarations[name]
        count = len(declaration.fields)
        keys = pattern[:count]
        if predicate.kind in ("base", "relation") or (
            self.catalogue.has_listing(name) and len(known_columns(keys)) < count
        ):
            return self.finder(self.catalogue.listing_of(name))(pattern)
        value = self.memo(name, tuple(range(count)))[keys] if len(known_columns(keys)) == count else lift(None, *keys)
        if predicate.kind == "question" and not declaration.type:
            return [] if value is False else [(keys, value)]
        if type(value) is Unknown:
            return [((*keys, value), value)]
        fits = value is not None and (len(known_columns(pattern)) == count or pattern[-1] == value)
        return [((*keys, value), True)] if fits else []

    def outcome(self, call: ModuleCall, bindings: Bindings) -> Outcome:
        args = [self.evaluate(arg, bindings) for arg in call.computed_args]
        with self.guarded():
            return self.caller.outcome(call, *args)

    def settle(self, goals: Sequence[Goal]) -> list[Any]:
        """For each goal its value or verdict; for a relation that is not given its arguments, its rows in order."""
        with self.guarded():
            return [self._settled(goal) for goal in goals]

    def _settled(self, goal: Goal) -> Any:
        predicate, declaration = self.catalogue[goal.name], self.program.declarations[goal.name]
        if len(goal.args) < len(declaration.fields):
            matches = self.find(goal.name, (None,) * predicate.arity)
            unknowns = [verdict for _, verdict in matches if verdict is not True]
            if unknowns:
                # Settling any one row helps, so a question is still worth asking after "don't know" to another.
                return Unknown("or", [Unknown("compute", [unknown]) for unknown in unknowns], "written")
            return tuple(sorted((row for row, _ in matches), key=sort_key))
        if declaration.kind != "relation":
            return self.memo(goal.name, tuple(range(len(goal.args))))[goal.args]
        verdicts = [verdict for _, verdict in self.find(goal.name, goal.args)]
        return any(verdict is True for verdict in verdicts) or either(verdicts)


def _find_stored(table: Table, pattern: Row) -> Matches:
    columns = known_columns(pattern)
    return [(row, True) for row in table.lookup(columns, tuple([pattern[column] for column in columns]))]


def _uncertain_table(predicate: Predicate, found: dict[Row, Any]) -> UncertainTable:
    table = UncertainTable(predicate.name, predicate.arity)
    table.absorb(found)
    return table
