"""What the rules mean, by a naive reading of their syntax. It uses none of the engine's code.

Truth is 0, 1/2 or 1, as in the oracle.
"""

import math
import operator
from fractions import Fraction

from askwhy.model import syntax as s
from askwhy.values import FALSE as NO
from askwhy.values import TRUE as YES
from askwhy.values import Term
from tests.engine.oracle import AGGREGATES, FALSE, MAYBE, TRUE, UNKNOWN
from tests.engine.syntax import Compare, Var, inside

COMPARISONS = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "in": lambda item, items: item in items,
}
FUNCTIONS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": Fraction,
    "^": operator.pow,
    "min": min,
    "max": max,
    "abs": abs,
    "mod": operator.mod,
    "length": len,
    "sort": lambda items: tuple(sorted(items)),
    "floor": math.floor,
    "ceiling": math.ceil,
    "round": lambda number: math.floor(abs(number) + Fraction(1, 2)) * (1 if number >= 0 else -1),
}
ENCLOSING = (s.Not, s.Aggregate, s.Quantified, s.Truth)


class Unbound(Exception):
    """A condition cannot be tried yet, or only something unknown could bind its variable."""


def names(node, level=False):
    if isinstance(node, s.Variable):
        return {node.name}
    if level and isinstance(node, ENCLOSING):
        return set()
    return {name for child in s.children(node) for name in names(child, level)}


def bindable(part):
    """An `or` binds only the variables that all its sides have."""
    if isinstance(part, s.Or):
        return set.intersection(*(names(side, True) for side in part.parts))
    return names(part, True)


class Reader:
    """Evaluates conditions, given `rows(name, pattern)` and `value(name, args)` from a subclass."""

    def __init__(self, program):
        self.program = program

    def evaluate(self, node, bound):
        match node:
            case s.Constant(value):
                return value
            case s.Variable(name) if name in bound:
                return bound[name]
            case s.Variable() | s.Wildcard():
                raise Unbound
            case s.Aggregate(function, term, over, distinct):
                terms = [
                    (1 if isinstance(term, s.Wildcard) else self.evaluate(term, inner)) if truth == TRUE else UNKNOWN
                    for inner, truth in self.solve(s.conjuncts(over), bound)
                ]
                return UNKNOWN if UNKNOWN in terms else AGGREGATES[function](set(terms) if distinct else terms)
            case s.Conditional(test, when_true, when_false):
                holds = self.evaluate(test, bound)
                return UNKNOWN if holds is UNKNOWN else self.evaluate(when_true if holds else when_false, bound)
            case s.Truth(condition):
                return {TRUE: YES, FALSE: NO, MAYBE: UNKNOWN}[self.truth([condition], bound)]
        parts = [self.evaluate(child, bound) for child in s.children(node)]
        if UNKNOWN in parts:
            return UNKNOWN
        match node:
            case s.Lookup(name):
                return self.value(name, tuple(parts))
            case s.Operation(name) | s.Call(name):
                return FUNCTIONS[name](*parts)
            case s.Negative():
                return -parts[0]
            case s.ListOf(_, tail):
                return (*parts[:-1], *parts[-1]) if tail else tuple(parts)
            case s.Construct(name):
                return Term(name, parts)
        raise AssertionError(node)

    def unify(self, patterns, values, bound):
        """The bindings that make the patterns equal the values, or None."""
        bound = dict(bound)
        for pattern, value in zip(patterns, values, strict=True):
            if isinstance(pattern, s.Variable):
                bound = bound if bound.setdefault(pattern.name, value) == value else None
            elif isinstance(pattern, s.ListOf):
                size, rest = len(pattern.items), [pattern.tail or s.Constant(())]
                fits = isinstance(value, tuple) and len(value) >= size
                bound = self.unify([*pattern.items, *rest], [*value[:size], value[size:]], bound) if fits else None
            elif isinstance(pattern, s.Construct):
                fits = isinstance(value, Term) and value.name == pattern.name
                bound = self.unify(pattern.args, value.args, bound) if fits else None
            elif not isinstance(pattern, s.Wildcard):
                if (own := self.evaluate(pattern, bound)) is UNKNOWN:
                    raise Unbound
                bound = bound if own == value else None
            if bound is None:
                return None
        return bound

    def maybe(self, node, bound):
        try:
            return self.evaluate(node, bound)
        except Unbound:
            return Unbound

    def truth(self, conditions, bound, evidence=None):
        parts = [part for condition in conditions for part in s.conjuncts(condition)]
        return max((truth for _, truth in self.solve(parts, bound, evidence)), default=FALSE)

    def solve(self, parts, bound, evidence=None):
        """Every match that is not false. With `evidence`, only those rows count as true outside a negation."""
        if not parts:
            return [(bound, TRUE)]
        for place, part in enumerate(parts):
            rest = [*parts[:place], *parts[place + 1 :]]
            if (names(part) - bindable(part) - bound.keys()) & {name for each in rest for name in bindable(each)}:
                continue
            try:
                return [
                    (last, min(truth, later))
                    for inner, truth in self.step(part, bound, evidence)
                    if truth
                    for last, later in self.solve(rest, inner, evidence)
                ]
            except Unbound:
                continue
        raise Unbound

    def step(self, part, bound, evidence):
        match part:
            case s.Atom(name, args) if self.program.declarations[name].kind == "question":
                answer = self.evaluate(s.Lookup(name, args), bound)
                return [(bound, MAYBE if answer is UNKNOWN else int(bool(answer)))]
            case s.Atom(name, args):
                pattern = tuple(None if (value := self.maybe(arg, bound)) is Unbound else value for arg in args)
                if UNKNOWN in pattern:
                    raise Unbound
                rows = self.rows(name, pattern).items()
                rows = [(row, truth) for row, truth in rows if evidence is None or (name, row) in evidence]
                return [(inner, truth) for row, truth in rows if (inner := self.unify(args, row, bound)) is not None]
            case s.Not(inner):
                return [(bound, 1 - self.truth([inner], bound))]
            case s.Quantified("any", test, over):
                return [(bound, self.truth([over, test], bound))]
            case s.Quantified("all", test, over):
                return [(bound, 1 - self.truth([over, s.Not(test)], bound))]
            case s.Or(branches):
                found = [match for branch in branches for match in self.solve(s.conjuncts(branch), bound, evidence)]
                shared = set.intersection(*(names(branch, True) for branch in branches))
                shared = shared.intersection(*(inner for inner, _ in found))
                if shared - bound.keys():
                    return [(bound | {name: inner[name] for name in shared}, truth) for inner, truth in found]
                return [(bound, max((truth for _, truth in found), default=FALSE))]
            case s.Holds(expression):
                return self.step(s.Compare("=", expression, s.Constant(YES)), bound, evidence)
            case s.Member(item, items):
                values, sought = self.evaluate(items, bound), self.maybe(item, bound)
                if sought is Unbound and values is UNKNOWN:
                    raise Unbound
                if values is UNKNOWN or sought is UNKNOWN:
                    return [(bound, FALSE if values == () else MAYBE)]
                return [(inner, TRUE) for value in values if (inner := self.unify([item], [value], bound)) is not None]
        return self.compare(part, bound)

    def compare(self, part, bound):
        left, right = self.maybe(part.left, bound), self.maybe(part.right, bound)
        if Unbound not in (left, right):
            if left is None or right is None:
                return []
            return [(bound, MAYBE if UNKNOWN in (left, right) else int(COMPARISONS[part.operator](left, right)))]
        pattern, value = (part.left, right) if left is Unbound else (part.right, left)
        if isinstance(pattern, s.Wildcard) and value is UNKNOWN:
            return [(bound, MAYBE)]
        if part.operator != "=" or value is Unbound or value is UNKNOWN:
            raise Unbound
        inner = None if value is None else self.unify([pattern], [value], bound)
        return [] if inner is None else [(inner, TRUE)]


def may_bind_unknowns(item):
    """Whether a variable is bound to something other than plain data, anywhere in the oracle's syntax."""
    if (
        isinstance(item, Compare)
        and item.binds
        and not all(isinstance(side, Var | tuple) for side in (item.left, item.right))
    ):
        return True
    return any(map(may_bind_unknowns, inside(item)))


class OracleWorld(Reader):
    """The truth about a random program, as the oracle has it."""

    def __init__(self, program, oracle):
        super().__init__(program)
        self.oracle = oracle
        has_questions = any(name.kind == "ask" for name in oracle.program.names)
        self.sharp = not (has_questions and may_bind_unknowns(oracle.program.rules))
        self.stated = {(name, args) for name, args, _ in oracle.program.facts}

    def rows(self, name, pattern):
        return self.oracle.truths[name]

    def value(self, name, args):
        value = self.oracle.value(name, args)
        return (YES if value else NO) if isinstance(value, bool) else value


class NaiveWorld(Reader):
    """The truth about any base whose relations recur only on themselves. `given` maps (name, args) to a value."""

    sharp = True

    def __init__(self, program, given=()):
        super().__init__(program)
        self.given = {(fact.name, fact.args): fact.value for fact in program.facts} | dict(given)
        self.stated = set(self.given)
        self.tables = {}
        self.values = {}

    def rows(self, name, pattern):
        rules = self.program.concluding.get(name, ())
        if any(getattr(node, "name", None) == name for rule, _ in rules for node in s.walk(*rule.body)):
            pattern = (None,) * len(pattern)
        if (name, pattern) not in self.tables:
            table = self.tables[name, pattern] = {args: TRUE for own, args in self.given if own == name}
            while table != (grown := self.deduce(table, rules, pattern)):
                table = self.tables[name, pattern] = grown
        return self.tables[name, pattern]

    def deduce(self, table, rules, pattern):
        grown = dict(table)
        for rule, conclusion in rules:
            pairs = zip(conclusion.args, pattern, strict=True)
            start = {arg.name: value for arg, value in pairs if isinstance(arg, s.Variable) and value is not None}
            for bound, truth in self.solve(rule.body, start):
                row = tuple(self.evaluate(arg, bound) for arg in conclusion.args)
                grown[row] = max(truth, grown.get(row, FALSE))
        return grown

    def value(self, name, args):
        if (name, args) not in self.values:
            self.values[name, args] = (
                self.given.get((name, args)) if (name, args) in self.given else self.work_out(name, args)
            )
        return self.values[name, args]

    def work_out(self, name, args):
        declared = self.program.declarations[name]
        fields = dict(zip(declared.field_names, args, strict=True))
        offers = []
        for place, (rule, conclusion) in enumerate(self.program.concluding.get(name, ())):
            if (start := self.unify(conclusion.args, args, {})) is not None:
                for bound, truth in self.solve(rule.body, start):
                    if (value := self.evaluate(conclusion.value, bound)) is not None:
                        offers.append((-place if declared.first else rule.priority, truth, value))
        best = max((rank for rank, truth, _ in offers if truth == TRUE), default=-math.inf)
        possible = {value for rank, truth, value in offers if truth == TRUE and rank == best}
        if not (declared.first and possible):
            fallback = self.evaluate(declared.default, fields) if declared.default and not possible else None
            possible = possible or {UNKNOWN if declared.kind == "question" and fallback is None else fallback}
            possible |= {value for rank, truth, value in offers if truth == MAYBE and rank >= best}
        return possible.pop() if len(possible) == 1 else UNKNOWN
