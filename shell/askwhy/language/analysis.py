"""A program's rules in normal form, with the ways that each name can be asked for."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from itertools import combinations
from math import inf

from askwhy.errors import Error, did_you_mean
from askwhy.language.amounts import Amounts
from askwhy.language.clauses import Clause, Normaliser
from askwhy.language.dependencies import Dependencies, reads_in
from askwhy.language.modes import FREE, LISTED, Binder, Columns
from askwhy.language.scopes import NO_NAMES, Names, level_nodes, level_variables, pattern_variables, scope_of, variables
from askwhy.language.unbound import unbound_error
from askwhy.model.program import Program, Rule
from askwhy.model.syntax import (
    Action,
    Assign,
    Atom,
    Compare,
    Condition,
    Expression,
    Has,
    Node,
    Or,
    Require,
    Task,
    Variable,
    Wildcard,
    any_has,
    children,
    conjuncts,
    walk,
)

_WIDEST_SEARCH = 6


class Analysis:
    """
    `clauses[name]` conclude a name. `listings[name]`, for a value that can list itself, bind its arguments; those of a
    dated form must be given its date.
    `modes[name]` are the least sets of columns that a caller must give. `uncertain` names rest on questions.
    """

    unsettled: frozenset[str] = frozenset()
    """The relations whose stated facts may be unknown, because a reaction that changes them is undecided."""

    def __init__(self, program: Program, dependencies: Dependencies | None = None) -> None:
        self.program = program
        self.dependencies = dependencies or Dependencies(program)
        self.reads = self.dependencies.reads
        self.errors = list(self.dependencies.cycle_errors())
        self.modes: dict[str, tuple[Columns, ...]] = {}
        self.binder = Binder(self.modes)
        self.amounts = Amounts(program)
        self.normaliser = Normaliser(self.amounts, self._lists_itself, stratified=not self.errors)
        self.clauses: dict[str, list[Clause]] = {}
        self.listings: dict[str, list[Clause]] = {}
        self._faulty: set[Rule] = set()
        self._fetchers = {rule.conclusions[0].name: [(rule, rule.conclusions[0])] for rule in program.fetchers}
        for component in self.dependencies.components:
            self._analyse(component)
        questions = [name for name, declared in program.declarations.items() if declared.kind == "question"]
        self.uncertain = self.dependencies.resting_on(questions)
        self.late_reactions, changed = self.dependencies.late_reactions(self.uncertain)
        self.errors += self.dependencies.late_change_errors(changed)
        self.errors += self._statement_errors()

    def with_unsettled(self, relations: Iterable[str]) -> Analysis:
        twin = copy(self)
        twin.unsettled = frozenset(relations)
        twin.uncertain = self.uncertain | self.dependencies.resting_on(twin.unsettled)
        return twin

    def is_listable(self, name: str) -> bool:
        return self.modes.get(name) == FREE

    def _lists_itself(self, name: str) -> bool:
        """Like `is_listable`, but a dated form may need its date."""
        return name in self.modes and self.modes[name] == (self._date_column(name),)

    def _analyse(self, component: Sequence[str]) -> None:
        declarations = self.program.declarations
        relations = [name for name in component if declarations[name].kind == "relation"]
        for name in component:
            keys = frozenset(range(len(declarations[name].fields)))
            self.modes[name] = (self._date_column(name) if declarations[name].kind == "relation" else keys,)
        for name in component:
            keys_given = declarations[name].kind == "value"
            self.clauses[name] = [
                self.normaliser.clause(rule, conclusion, keys_given=keys_given)
                for rule, conclusion in (*self.program.concluding.get(name, ()), *self._fetchers.get(name, ()))
            ]
        cyclic = self.dependencies.is_cyclic(component)
        while [name for name in relations if self._narrow_modes(name)] and cyclic:
            pass
        for name in component:
            for clause in self.clauses[name]:
                self._check_clause(clause)
        listable = [name for name in component if self._find_listings(name, component if cyclic else ())]
        for name in listable:
            self.modes[name] = self.modes[name + LISTED] = (self._date_column(name),)

    def _date_column(self, name: str) -> Columns:
        """Only a dated form has one."""
        declaration = self.program.declarations[name]
        return frozenset([len(declaration.fields) - 1] if declaration.undated else ())

    def _runs_with(self, clause: Clause, columns: Iterable[int]) -> bool:
        outer = clause.outer
        bound, stuck = self.binder.closure(clause.body, clause.supplied(frozenset(columns)), outer)
        return not stuck and outer <= bound

    def _narrow_modes(self, name: str) -> bool:
        """Recompute a relation's modes from its rules; true if they changed."""
        columns = range(len(self.program.declarations[name].fields))
        if not columns:
            return False
        failing = [clause for clause in self.clauses[name] if not self._runs_with(clause, ())]
        # A rule that cannot run at all is reported itself, and should not make its callers fail too.
        clauses = [clause for clause in failing if self._runs_with(clause, columns) and not self._loner(clause.rule)]

        def works(given: Columns) -> bool:
            return self.binder.allows(name, given) and all(self._runs_with(clause, given) for clause in clauses)

        modes: list[Columns] = []
        if len(columns) > _WIDEST_SEARCH:
            needed = frozenset(columns)
            for column in reversed(columns):
                needed = needed - {column} if works(needed - {column}) else needed
            modes.append(needed)
        else:
            for size in range(len(columns) + 1):
                for given in map(frozenset, combinations(columns, size)):
                    if not any(mode <= given for mode in modes) and works(given):
                        modes.append(given)
        changed = tuple(modes) != self.modes[name]
        self.modes[name] = tuple(modes)
        return changed

    def _find_listings(self, name: str, cycle: Sequence[str]) -> bool:
        declaration = self.program.declarations[name]
        if declaration.kind != "value" or declaration.default or not (declaration.undated or declaration).fields:
            return False
        listings, given = [], self._date_column(name)
        for rule, conclusion in self.program.concluding.get(name, ()):
            clause = self.normaliser.clause(rule, conclusion, keys_given=False)._replace(value=None)
            if cycle:
                clause = self._without_cycle(clause, cycle, given)
            if not self._runs_with(clause, given):
                return False
            listings.append(clause)
        self.listings[name] = listings
        return True

    def _without_cycle(self, clause: Clause, cycle: Sequence[str], given: Columns) -> Clause:
        """The part of a clause that can say which arguments might have a value, without needing any of them."""
        body: list[Condition] = []
        guarded = False
        for part in clause.body:
            if any(read.name in cycle for read, _ in reads_in(part)):
                guarded = True
            elif not guarded or (isinstance(part, Atom) and self._lists_itself(part.name)):
                body.append(part)
        stuck = self.binder.closure(body, clause.supplied(given), clause.outer)[1]
        return clause._replace(body=tuple(part for part in body if part not in stuck))

    def _loner(self, rule: object) -> Error | None:
        """The error for a variable that occurs just once, in a conclusion."""
        assert isinstance(rule, Rule)
        concluded = [node for node in walk(*rule.conclusions) if isinstance(node, Variable) and not rule.table]
        others = variables(*rule.body) if concluded else NO_NAMES
        counts = Counter(node.name for node in concluded)
        for node in concluded:
            is_alone = counts[node.name] == 1 and node.name not in others and node.span is not None
            if is_alone and node in level_nodes(*rule.conclusions):
                hint = did_you_mean(f"?{node.name}", [f"?{name}" for name in {*others, *counts}])
                message = f"?{node.name} occurs only once, in the conclusion, so nothing says what it is"
                return Error("unbound-variable", message, node.span, hint or _BIND_OR_IGNORE)
        return None

    def _check_clause(self, clause: Clause) -> None:
        rule = clause.rule
        assert isinstance(rule, Rule)
        if rule in self._faulty or not any_has(Has.VARIABLE | Has.WILDCARD, *clause.head, *clause.body, clause.value):
            return
        given = clause.supplied(frozenset(range(len(clause.head))))
        body = clause.body if clause.value is None else (*clause.body, _computing(clause.value))
        if error := self._loner(rule) or unbound_error(self, body, given, clause.outer):
            self._faulty.add(rule)
            self.errors.append(error)

    def query_error(self, conditions: Sequence[Condition], given: Names = NO_NAMES) -> Error | None:
        """Why a query cannot run, if it cannot."""
        wanted = self.answer_variables(conditions, given)
        return unbound_error(self, self.normaliser.conditions(conditions, given, wanted), given, wanted)

    def answer_variables(self, conditions: Sequence[Condition], given: Names) -> Names:
        """The variables that each match of a query has a value for. Of an `or`, those that all its sides bind."""
        parts = [part for condition in conditions for part in conjuncts(condition)]
        wanted = scope_of(parts, given)
        for part in parts:
            if isinstance(part, Or):
                wanted |= frozenset.intersection(*(self.answer_variables([side], NO_NAMES) for side in part.parts))
        return wanted

    def answer_columns(self, condition: Condition, given: Names) -> list[str]:
        """A query's own answer variables, in the order written."""
        wanted = self.answer_variables([condition], given) & level_variables(condition)
        places = {node.name: node.span.start for node in walk(condition)[::-1] if type(node) is Variable and node.span}
        return sorted(wanted, key=lambda name: (places.get(name, inf), name))

    def actions_error(
        self, condition: Sequence[Condition], actions: Sequence[Action], given: Names = NO_NAMES
    ) -> Error | None:
        """Why a condition and the actions after it cannot run, if they cannot."""
        assigned = {action.name for action in actions if isinstance(action, Assign)}
        wanted = variables(*actions) & level_variables(*condition) - assigned
        body = self.normaliser.conditions(condition, given, wanted)
        if error := unbound_error(self, body, given, wanted):
            return error
        bound = self.binder.closure(body, given, wanted)[0]
        for action in actions:
            if isinstance(action, Require):
                steps = self.normaliser.conditions([action.condition], bound)
            else:
                steps = tuple(
                    _computing(self.normaliser.expression(part, bound))
                    for part in _inputs(action)
                    if not isinstance(part, Wildcard) and not (isinstance(action, Task) and isinstance(part, Variable))
                )
            if error := unbound_error(self, steps, bound, NO_NAMES):
                return error
            bound = self.binder.closure(steps, bound, NO_NAMES)[0]
            if isinstance(action, Task):
                bound |= {arg.name for arg in action.args if isinstance(arg, Variable)}
            elif isinstance(action, Assign) and action.name:
                if action.name in bound - given:
                    return Error("rebound-variable", f"?{action.name} already has a value", action.span, _NEW_NAME)
                bound |= {action.name}
        return None

    def _statement_errors(self) -> Iterator[Error]:
        program = self.program
        found: list[Error | None] = []
        for declaration in program.declarations.values():
            if declaration.default:
                fields = frozenset(declaration.field_names)
                default = _computing(self.normaliser.expression(declaration.default, fields))
                found.append(unbound_error(self, [default], fields, NO_NAMES))
        for goal in program.goals:
            fields_open = len(goal.args) < len(program.declarations[goal.name].fields)
            if fields_open and not self.is_listable(goal.name):
                message = f"{goal.name} runs on demand only, so a goal must give its arguments"
                found.append(Error("needs-arguments", message, goal.span))
        found += [self.actions_error([each.condition], each.actions) for each in program.reactions]
        for method in program.methods:
            found.append(self.actions_error([method.condition], method.actions, pattern_variables(*method.args)))
        for test in program.tests:
            found.append(self.actions_error([], test.actions))
            found += [self.query_error([expectation.condition]) for expectation in test.expectations]
        return filter(None, found)


_BIND_OR_IGNORE = "Bind it in a condition, or write _ in its place if the rule holds whatever the caller gives."
_NEW_NAME = "Give the new value a name of its own."


def _computing(expression: Expression) -> Condition:
    return Compare("=", Wildcard(), expression, expression.span)


def _inputs(action: Node) -> list[Expression]:
    return list(children(action))  # type: ignore[arg-type]
