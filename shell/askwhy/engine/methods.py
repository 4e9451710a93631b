"""Carrying out tasks by their methods: depth first, undoing a failed step and trying the next way.

What is left to do is a linked list of frames, so a plan of any depth needs none of Python's stack.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from askwhy.compiler.actions import step_routine
from askwhy.compiler.runtime import known
from askwhy.contract import Outcome
from askwhy.engine.pacing import pulse
from askwhy.errors import LimitError, RuleError
from askwhy.goals.node import Node
from askwhy.language.clauses import LENIENT
from askwhy.language.scopes import pattern_variables, variables
from askwhy.model.program import Method
from askwhy.model.spelling import literal
from askwhy.model.syntax import (
    Action,
    Assign,
    Compare,
    Condition,
    Expression,
    Require,
    Task,
    Variable,
    Wildcard,
    conjuncts,
    walk,
)
from askwhy.model.unknown import Unknown
from askwhy.model.values import Row, Value

if TYPE_CHECKING:
    from askwhy.engine.reasoner import Reasoner

Bindings = dict[str, Value]

_PULSE_EVERY = 512


class Call(NamedTuple):
    """A task under way. `args` has None where the caller left one open."""

    task: Task
    args: Row
    caller: Frame
    depth: int
    changes: int
    """How long the journal was when it began."""


class Frame(NamedTuple):
    """The steps of a method, from `place` on. The outermost frame has no method and no call."""

    steps: Sequence[Action]
    place: int
    bindings: Bindings
    method: Method | None = None
    call: Call | None = None


class Event(NamedTuple):
    """A step that was taken, or with a `method` the way chosen for a task. `earlier` links back to the first."""

    step: Action
    bindings: Bindings
    depth: int
    earlier: Event | None
    number: int
    method: Method | None = None
    args: Row = ()
    printed: Sequence[str] = ()


class Plan(NamedTuple):
    """If it failed, `events` are those of the attempt that got furthest, and `stuck` is the step that stopped it."""

    bindings: Bindings | None
    events: Event | None
    stuck: Event | None


State = tuple[Frame, Event | None]


def task_text(name: str, args: Row) -> str:
    return f"{name}({', '.join('_' if arg is None else literal(arg) for arg in args)})" if args else name


class Performer:
    """It works inside the store's journal, and leaves the changes of the plan that succeeds there."""

    def __init__(self, reasoner: Reasoner) -> None:
        self.reasoner = reasoner
        self.store = reasoner.store
        self.firings = reasoner.firings
        self.journal = self.store.journal
        self._hashes = [0]
        """For each length of the journal, a hash of the net change so far."""
        self._calls: dict[tuple[str, Row, int], list[Call]] = {}
        self._steps: dict[tuple[Action, tuple[str, ...]], Any] = {}

    def perform(self, steps: Sequence[Action], bindings: Bindings) -> Plan:
        printing, stopping = self.firings.printing, self.firings.stopping
        start: Iterator[State] = iter([(Frame(steps, 0, bindings), None)])
        choices = [(start, len(self.journal), len(printing), len(stopping))]
        stuck: Event | None = None
        taken = 0
        while choices:
            ways, changes, printed, stopped = choices[-1]
            self.firings.undo(changes)
            del printing[printed:], stopping[stopped:], self._hashes[changes + 1 :]
            state = next(ways, None)
            if state is None:
                choices.pop()
                continue
            frame, events = state
            taken += 1
            self._check_limits(taken, frame)
            if frame.place < len(frame.steps):
                attempt = self._event(frame, events, frame.bindings)
                stuck = attempt if stuck is None or attempt.number > stuck.number else stuck
                choices.append((self._ways(frame, events), len(self.journal), len(printing), len(stopping)))
            elif frame.call:
                choices.append((self._returns(frame, events), len(self.journal), len(printing), len(stopping)))
            else:
                self.reasoner.reorder()
                return Plan(frame.bindings, events, None)
            if frame.place < len(frame.steps) and not isinstance(frame.steps[frame.place], Task | Require):
                # Such a step can be done in one way only, and its changes must outlast the next undo.
                done = list(choices.pop()[0])
                choices.append((iter(done), len(self.journal), len(printing), len(stopping)))
        self.reasoner.reorder()
        return Plan(None, stuck and stuck.earlier, stuck)

    def _check_limits(self, taken: int, frame: Frame) -> None:
        limits, name = self.store.limits, frame.method.name if frame.method else "the task"
        if not taken % _PULSE_EVERY:
            pulse(self.store, f"{taken:,} steps")
        if taken > limits.firings:
            message = f"the search for a plan passed its limit of {limits.firings:,} steps, in {name}"
            raise LimitError("limit-firings", message, frame.method.span if frame.method else None)

    def _event(self, frame: Frame, events: Event | None, bindings: Bindings, **details: Any) -> Event:
        depth = frame.call.depth if frame.call else 0
        return Event(frame.steps[frame.place], bindings, depth, events, events.number + 1 if events else 0, **details)

    def _ways(self, frame: Frame, events: Event | None) -> Iterator[State]:
        step, bindings = frame.steps[frame.place], frame.bindings
        if isinstance(step, Task):
            yield from self._methods(step, frame, events)
            return
        printing = self.firings.printing
        printed = len(printing)
        if isinstance(step, Require):
            results = self._matches(frame.method, self._shared(step, (step.condition,)), bindings)
        else:
            results = self._act(step, frame)
        for found in results:
            after = {**bindings, **found}
            yield (
                frame._replace(place=frame.place + 1, bindings=after),
                self._event(frame, events, after, printed=printing[printed:]),
            )

    def _act(self, step: Action, frame: Frame) -> list[Bindings]:
        result = step.name if isinstance(step, Assign) else None
        given = {name: value for name, value in frame.bindings.items() if name != result}
        self._check_given(frame.method, variables(step) & _head_variables(frame.method) - {result, *given})
        key = step, tuple(given)
        if key not in self._steps:
            routine = self.store.library.probe(step_routine, *key, frame.method, forward=True, repeats=True)
            self._steps[key] = routine.bind(self.firings)
        made: Bindings = self._steps[key](*given.values())
        return [made] if result not in frame.bindings or frame.bindings[result] == made[result] else []

    def _methods(self, task: Task, frame: Frame, events: Event | None) -> Iterator[State]:
        args = tuple(self._argument(arg, frame) for arg in task.args)
        call = Call(task, args, frame, frame.call.depth + 1 if frame.call else 1, len(self.journal))
        if self._recurs(call):
            return
        given = {f"{LENIENT}arg{place}": arg for place, arg in enumerate(args) if arg is not None}
        for method in self.store.program.methods:
            if method.name == task.name:
                heads = [Compare("=", Variable(name), method.args[int(name[4:])]) for name in given]
                conditions = self._shared((method, *given), (*heads, *conjuncts(method.condition)))
                for found in self._matches(method, conditions, given):
                    bindings = {name: value for name, value in found.items() if name not in given}
                    event = self._event(frame, events, bindings, method=method, args=args)
                    yield Frame(method.actions, 0, bindings, method, call), event

    def _returns(self, frame: Frame, events: Event | None) -> Iterator[State]:
        assert frame.call and frame.method
        caller = frame.call.caller
        bindings = dict(caller.bindings)
        for arg, given, result in zip(frame.call.task.args, frame.call.args, frame.method.args, strict=True):
            if given is None and isinstance(arg, Variable):
                value = self._known(result, frame)
                if bindings.setdefault(arg.name, value) != value:
                    return
        yield caller._replace(place=caller.place + 1, bindings=bindings), events

    def _shared(self, key: object, conditions: tuple[Condition, ...]) -> tuple[Condition, ...]:
        """The first tuple made for a key, since code is compiled once for each."""
        return self.store.library.once(("method conditions", key), lambda: conditions)

    def _matches(self, method: Method | None, conditions: tuple[Condition, ...], given: Bindings) -> list[Bindings]:
        analysis, names = self.store.analysis, frozenset(given)
        if self.store.library.once(("unsolvable", conditions, names), lambda: analysis.query_error(conditions, names)):
            self._check_given(method, _head_variables(method) - names)
        matches = self.reasoner.forward().solutions(conditions, given)
        for _, verdict in matches:
            self._check_known(verdict, method)
        return list({tuple(found.items()): found for found, _ in matches}.values())

    def _argument(self, arg: Expression, frame: Frame) -> Value:
        is_open = isinstance(arg, Wildcard) or (isinstance(arg, Variable) and arg.name not in frame.bindings)
        return None if is_open else self._known(arg, frame)

    def _known(self, expression: Expression, frame: Frame) -> Value:
        if isinstance(expression, Variable) and expression.name in frame.bindings:
            return frame.bindings[expression.name]
        unbound = variables(expression) & _head_variables(frame.method) - set(frame.bindings)
        blank = any(isinstance(node, Wildcard) for node in walk(expression)) and pattern_variables(expression)
        self._check_given(frame.method, unbound or ({"_"} if blank or isinstance(expression, Wildcard) else set()))
        value = self.reasoner.forward().evaluate(expression, frame.bindings)
        if value is None:
            raise RuleError("no-value", "this has no value", expression.span)
        self._check_known(value, frame.method)
        return value

    def _check_given(self, method: Method | None, missing: set[str] | frozenset[str]) -> None:
        if missing and method:
            message = f"method {method.name} needs a value for ?{min(missing)}, which its caller left open"
            raise RuleError("open-argument", message, method.span)

    def _check_known(self, value: Value, method: Method | None) -> None:
        if type(value) is Unknown:
            try:
                known(value)
            except RuleError as error:
                error.span, error.rule = (method.span, method.name) if method else (None, None)
                raise

    def _recurs(self, call: Call) -> bool:
        """Whether the same task is already under way, and nothing has changed since it began."""
        for table, row, *_ in self.journal[len(self._hashes) - 1 :]:
            self._hashes.append(self._hashes[-1] ^ hash((table.name, row)))
        same = self._calls.setdefault((call.task.name, call.args, self._hashes[-1]), [])
        lowest = min((each.depth for each in same), default=call.depth)
        outer = call.caller.call
        while outer and outer.depth >= lowest:
            if outer.task.name == call.task.name and outer.args == call.args:
                toggles = Counter((table.name, row) for table, row, *_ in self.journal[outer.changes :])
                if not any(count % 2 for count in toggles.values()):
                    return True
            outer = outer.caller.call
        same[:] = [min([*same, call], key=lambda each: each.depth)]
        return False


def _head_variables(method: Method | None) -> frozenset[str]:
    return pattern_variables(*method.args) if method else frozenset()


def perform_in_reaction(reasoner: Reasoner, name: str, args: Row) -> Row:
    """Gives the arguments with the open ones filled in."""
    names = [f"{LENIENT}{place}" for place in range(len(args))]
    task = reasoner.library.once(("task", name), lambda: Task(name, tuple(map(Variable, names))))
    plan = Performer(reasoner).perform(
        [task], {name: arg for name, arg in zip(names, args, strict=True) if arg is not None}
    )
    if plan.bindings is None:
        raise RuleError("task-failed", f"no method could carry out {task_text(name, args)}")
    reasoner.store.note_outcome(task, Outcome(None, partial(_tree, plan)))
    return tuple(plan.bindings[name] for name in names)


def _tree(plan: Plan) -> Node:
    from askwhy.engine.plans import plan_tree

    return plan_tree(plan)
