"""The one way to decide a case: by the compiled decision where that applies, and else by chaining.

The compiled decision needs no session of its own. It does not fire reactions, call sources or let rows expire. If no
goal rests on what reactions change, it still settles the goals. The reactions are then fired afterwards, or, if its dry
run shows that they can wait, only when the case's session is read.
"""

from __future__ import annotations

import time
from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import repeat
from typing import Any, cast

from askwhy.compiler.decisions import decision_routine
from askwhy.compiler.dry_run import MOST_MATCHES, MustFire, dry_run_of
from askwhy.compiler.outline import Outline, outline
from askwhy.compiler.runtime import scaled_up
from askwhy.compiler.scaled import answer_divisor
from askwhy.compiler.source import Routine
from askwhy.engine.evaluator import Evaluator
from askwhy.engine.layers import Layered
from askwhy.engine.pacing import Expired
from askwhy.engine.reasoner import Reasoner
from askwhy.engine.store import Answers, BaseFacts, Store, check_new_rows
from askwhy.errors import Error
from askwhy.model.limits import Limits
from askwhy.model.program import Goal
from askwhy.model.unknown import Unknown
from askwhy.values import UNKNOWN, Row

Facts = Mapping[str, Sequence[Row]]

_Kind = tuple[Limits, tuple[str, ...]] | None
"""What a workspace is made for: its limits, and the shared relations that its cases add to. None is the usual one."""

_MOST_KINDS = 64
_MOST_COPIED = 1000
_MOST_RESULTS = 50_000
"""Results that rest on no answer are kept from case to case, up to so many."""


def add_case(reasoner: Reasoner, answers: Answers, facts: Facts) -> None:
    """Add checked answers and facts to a session: all of them, or none if a row conflicts."""
    reasoner.begin()
    if (key := (reasoner.clock.question, ())) in answers:
        reasoner.clock.check_move(answers[key])
    for name, rows in facts.items():
        check_new_rows(reasoner.store.analysis, reasoner.writable(name), rows)
    for (name, args), answer in answers.items():
        reasoner.set_answer(name, args, answer)
    try:
        for name, rows in facts.items():
            reasoner.add_all(reasoner.store.table(name), rows)
    except BaseException as error:
        raise reasoner.firings.roll_back(error) from None


def reasoner_for(
    base_facts: BaseFacts, answers: Answers, facts: Facts, limits: Limits | None, *, read_only: bool = False
) -> Reasoner:
    """A reasoner with a case in it. One that is `read_only` may be run, but must be copied to be given more facts.

    Its new rows lie over the shared ones, which are copied only if some can be removed.
    """
    reasoner = Reasoner(store := Store(base_facts, limits or Limits()))
    if read_only:
        compiled, shared = base_facts.compiled, base_facts.tables
        for name in (*facts, *compiled.changing):
            if name not in shared or name in compiled.shrinking or compiled.program.kept_for_a_time:
                continue
            # A small table is copied quickly, and then read more quickly.
            if not reasoner.reacts or len(shared[name].rows) >= _MOST_COPIED:
                store.tables[name] = Layered(shared[name], store.ledger)
    add_case(reasoner, answers, facts)
    return reasoner


class _Workspace:
    """A store and an evaluator, with the decision's code bound to them. One case uses it at a time."""

    def __init__(self, base_facts: BaseFacts, plan: Outline, assume: bool, with_reasons: bool, kind: _Kind) -> None:
        limits, layered = kind or (Limits(), ())
        self.store = Store(base_facts, limits)
        self.store.tables = {name: Layered(base_facts.tables[name]) for name in layered}
        self.evaluator = Evaluator(self.store, assume=assume)
        self.codes: dict[bool, Callable[..., Any]] = {}
        self.met_unknown = False
        """Whether the last case that needed the three-valued code had an unknown goal. Such cases come in runs."""
        self._write = partial(decision_routine, plan=plan, with_reasons=with_reasons)
        self._key = "decision", plan.goals, plan.dry_run is None, with_reasons

    def take(self, facts: Facts) -> None:
        store = self.store
        for name, rows in facts.items():
            check_new_rows(store.analysis, store.own(name), rows)
            store.add_all(store.own(name), rows)

    def drop(self, facts: Facts) -> None:
        store = self.store
        for name in facts:
            store.tables[name].clear()
            store.tables[name].changed = next(store.clock)

    def routine(self, two_valued: bool) -> Routine:
        compiled = self.store.compiled
        write = partial(compiled.unshared, partial(self._write, two_valued=two_valued), forward=False)
        return compiled.once((self._key, two_valued), write)

    def code(self, two_valued: bool) -> Callable[..., Any]:
        self.codes[two_valued] = self.routine(two_valued).bind(self.evaluator)
        return self.codes[two_valued]


class Decider:
    """Settles some goals for case after case. It is safe for any number of threads.

    Unless reactions `may_wait`, they fire as part of every decision.
    """

    def __init__(
        self,
        base_facts: BaseFacts,
        goals: Sequence[Goal],
        *,
        assume: bool = True,
        with_reasons: bool = False,
        may_wait: bool = True,
    ):
        self.base_facts = base_facts
        compiled, program = base_facts.compiled, base_facts.compiled.program
        self._compiles = not (base_facts.sources or (program.clock and program.kept_for_a_time))
        self._reacts = bool(program.reactions)
        if self._reacts:
            beneath = compiled.analysis.dependencies.beneath(goal.name for goal in goals)
            self._compiles &= set(compiled.changing).isdisjoint(beneath)
        if self._reacts and self._compiles and assume and may_wait and (dry_run := dry_run_of(compiled)):
            self.plan = outline(compiled.catalogue, goals, dry_run, compiled.changing)
        else:
            self.plan = outline(compiled.catalogue, goals)
        self._always_fires = self._reacts and not self.plan.dry_run
        self.assume = assume
        self.with_reasons = with_reasons
        self._workspaces: list[_Workspace] = []
        self._other_workspaces: dict[_Kind, list[_Workspace]] = {}
        self._spare_for_lending: dict[_Kind, list[_Workspace]] = {}
        declarations = base_facts.compiled.program.declarations
        calls_host = any(each.kind == "function" for each in declarations.values())
        # Equal items of two cases have different labels, which a kept result would carry from one to the other.
        self._keeps_nothing = calls_host or bool(base_facts.compiled.program.entities)
        self._inputs = [
            (
                (name, ()),
                declarations[name].type is None,
                answer_divisor(declarations[name]),
                bool(declarations[name].default),
                Unknown("ask", (), (name, ())),
            )
            for name in self.plan.inputs
        ]
        self.needs_only_arguments = self._compiles and not (
            self._always_fires or base_facts.answers or self.plan.reads_answers
        )
        """Whether `run_compiled` needs no `answers`, for a case that has no facts."""

    def decide(self, answers: Answers, facts: Facts, limits: Limits | None = None) -> tuple[Any, Reasoner | None]:
        """The compiled decision's result, or else one with only goals; and the reasoner, if the case needed one."""
        catalogue, stated = self.base_facts.compiled.catalogue, self.base_facts.answers
        if self._compiles and all(catalogue[name].kind == "base" for name in facts):
            every: Any = answers
            if stated:
                every = stated | answers if len(stated) < _MOST_COPIED else ChainMap(answers, stated)
            if (
                result := self.run_compiled(*self.inputs_from(every), every, facts, limits, will_fire=True)
            ) is not None:
                must_fire = self._always_fires or type(result) is MustFire
                return result, self.reacted(result, answers, facts, limits) if must_fire else None
        reasoner = reasoner_for(self.base_facts, answers, facts, limits, read_only=self._reacts)
        return (self.by_chaining(reasoner), ()), reasoner

    def reacted(self, result: Any, answers: Answers, facts: Facts, limits: Limits | None) -> Reasoner:
        """A reasoner whose reactions have fired. Their conditions take what they can from the compiled result."""
        reasoner = reasoner_for(self.base_facts, answers, facts, limits, read_only=True)
        reasoner.store.computed = () if self.with_reasons else result[1]
        reasoner.run([], None, None, True)
        reasoner.store.computed = ()
        return reasoner

    @contextmanager
    def lent(self, answers: Answers, facts: Facts, limits: Limits | None) -> Iterator[Evaluator]:
        """An evaluator with a case in it, for a case that the compiled decision settled.

        Its code is still linked from earlier cases, which saves a third of an explanation's time.
        """
        if self.base_facts.compiled.program.modules:
            # A module's steps may read the case after the loan has ended.
            reasoner = reasoner_for(self.base_facts, answers, facts, limits, read_only=True)
            yield reasoner.evaluator(assume=self.assume)
            return
        kind = limits or Limits(), tuple([name for name in facts if name in self.base_facts.tables])
        if len(self._spare_for_lending) > _MOST_KINDS:
            self._spare_for_lending.clear()
        spare = self._spare_for_lending.setdefault(kind, [])
        try:
            workspace = spare.pop()
        except IndexError:
            workspace = _Workspace(self.base_facts, self.plan, self.assume, self.with_reasons, kind)
        store, stated = workspace.store, self.base_facts.answers
        store.deadline = None if store.limits.seconds is None else time.monotonic() + store.limits.seconds
        store.answers = cast(Answers, ChainMap(answers, stated)) if stated else answers
        workspace.take(facts)
        yield workspace.evaluator
        workspace.drop(facts)
        workspace.evaluator.reset()
        store.answers = {}
        spare.append(workspace)

    def by_chaining(self, reasoner: Reasoner) -> list[Any]:
        """Fire the reactions, and then chain backward from the goals."""
        reasoner.begin()
        if reasoner.reacts:
            reasoner.run([], None, None, True)
        return reasoner.evaluator(assume=self.assume).settle(self.plan.goals)

    def settle(self, reasoner: Reasoner) -> list[Any]:
        """The goals as they stand in a session. No reaction fires."""
        store = reasoner.store
        reasoner.begin()
        is_unchanged = not any(table.changed for table in store.tables.values())
        if is_unchanged and not self.base_facts.sources and not reasoner.is_unsettled():
            limits = None if store.limits == Limits() else store.limits
            inputs, complete = self.inputs_from(store.answers)
            if settled := self.run_compiled(inputs, complete, store.answers, None, limits, is_session=True):
                return list(settled[0])
        return reasoner.evaluator(assume=self.assume).settle(self.plan.goals)

    def inputs_from(self, answers: Answers) -> tuple[list[Any], bool]:
        """What the compiled code takes for these answers, and whether all of it is known."""
        inputs, complete = [], True
        for key, is_statement, divisor, has_default, unknown in self._inputs:
            answer = answers.get(key)
            if answer is not None and answer is not UNKNOWN:
                inputs.append(answer.truth if is_statement else answer if divisor == 1 else scaled_up(answer, divisor))
            elif has_default and (self.assume or answer is UNKNOWN):
                inputs.append(None)
            else:
                inputs.append(unknown)
                complete = False
        return inputs, complete

    def run_each(self, cases: Sequence[Sequence[Any]], complete: Sequence[bool]) -> list[Any]:
        """`run_compiled` for the inputs of each case. Code that never calls the evaluator needs no care in between."""
        results: list[Any] = [None] * len(cases)
        if all(complete):
            try:
                workspace = self._workspaces.pop()
            except IndexError:
                workspace = _Workspace(self.base_facts, self.plan, self.assume, self.with_reasons, None)
            if not workspace.routine(True).links:
                results = list(map(workspace.codes.get(True) or workspace.code(True), cases, repeat(True)))
            self._workspaces.append(workspace)
        if self._reacts:
            results = [None if type(result) is MustFire else result for result in results]
        if all(results):
            return results
        each = zip(results, cases, complete, strict=True)
        return [result or self.run_compiled(inputs, is_complete, None, None) for result, inputs, is_complete in each]

    def run_compiled(
        self,
        inputs: Sequence[Any],
        complete: bool,
        answers: Answers | None,
        facts: Facts | None,
        limits: Limits | None = None,
        is_session: bool = False,
        will_fire: bool = False,
    ) -> Any:
        """What `decision_routine` gives. None means that the case has an error, which chaining will word.

        A `MustFire` is given only to a caller that `will_fire` the reactions; others get None.

        A case's gaps are mostly answers that it does not need, but a session's are mostly yet to be filled.
        """
        workspaces, kind = self._workspaces, None
        if facts or limits:
            layered = tuple([name for name in facts or () if name in self.base_facts.tables])
            if layered or limits:
                if len(self._other_workspaces) > _MOST_KINDS:
                    self._other_workspaces.clear()
                workspaces = self._other_workspaces.setdefault(kind := (limits or Limits(), layered), [])
        try:
            workspace = workspaces.pop()
        except IndexError:
            workspace = _Workspace(self.base_facts, self.plan, self.assume, self.with_reasons, kind)
        store = workspace.store
        if limits and limits.seconds is not None:
            store.deadline = time.monotonic() + limits.seconds
        if answers is not None:
            store.answers, store.answered = answers, next(store.clock)
        try:
            if facts:
                workspace.take(facts)
            result = None
            if (complete and not self.plan.reads_answers) or not (is_session or workspace.met_unknown):
                result = (workspace.codes.get(True) or workspace.code(True))(inputs, complete, not is_session)
            if result is None:
                result = (workspace.codes.get(False) or workspace.code(False))(inputs, complete, not is_session)
                workspace.met_unknown = result is not None and Unknown in map(type, result[0])
        except Error:
            return None
        except Expired as expired:
            raise workspace.evaluator.failure(expired) from None
        if facts:
            workspace.drop(facts)
        if workspace.evaluator.calls.made or facts:
            everything = bool(facts) or self._keeps_nothing or workspace.evaluator.calls.made > _MOST_RESULTS
            if everything or answers is not None:
                workspace.evaluator.reset(only_uncertain=not everything)
        workspaces.append(workspace)
        if not self._reacts or not result or is_session:
            return result
        if type(result) is MustFire or (limits and limits.firings < MOST_MATCHES):
            return MustFire(*result) if will_fire else None
        return result
