"""Symbolic execution of conditions and expressions in normal form.

A match is a set of bindings with a guard, which says for which answers it is a match. `path` is the path condition:
the guard under which something is evaluated at all. An error counts only on its path.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial, reduce
from typing import NamedTuple, TypeAlias

from askwhy.analysis.symbolic.algebra import (
    NOTHING,
    Algebra,
    Guard,
    Symbolic,
    Unsupported,
    all_of,
    any_of,
    cases_of,
    combinations,
    grouped,
    identity,
    is_plain,
    negated,
)
from askwhy.analysis.symbolic.functions import applied
from askwhy.analysis.symbolic.inputs import conforms, is_representable
from askwhy.compiler.runtime import field_of
from askwhy.engine.evaluator import Evaluator
from askwhy.errors import Error
from askwhy.language.clauses import is_strict
from askwhy.language.constants import arithmetic
from askwhy.language.scopes import Names, scope_of
from askwhy.model import syntax as s
from askwhy.model.builtins import make_list
from askwhy.model.internal_functions import ANSWER_ON, FUNCTIONS
from askwhy.model.program import Declaration
from askwhy.values import BOOLEAN, NULL, TRUE, Term, Type, Value, sort_key
from askwhy.values.histories import History

Bindings: TypeAlias = Mapping[str, Symbolic]
Match: TypeAlias = tuple[Guard, Bindings]
SymbolicRow: TypeAlias = tuple[Symbolic, ...]

MAX_MATCHES = 20_000


class Optional(NamedTuple):
    """A value that may be absent. `exists` says for which answers it is there."""

    value: Symbolic
    exists: Guard = True


class SymbolicEvaluator(ABC):
    def __init__(self, evaluator: Evaluator, algebra: Algebra) -> None:
        self.evaluator = evaluator
        self.algebra = algebra
        self.analysis = evaluator.store.analysis
        self.declarations = evaluator.program.declarations

    @abstractmethod
    def rows(self, name: str, pattern: SymbolicRow, path: Guard) -> list[tuple[Guard, SymbolicRow]]:
        """The rows that fit a pattern, in which None is free."""

    @abstractmethod
    def lookup(self, name: str, args: SymbolicRow, path: Guard) -> Optional:
        """A value or an answer."""

    @abstractmethod
    def fail(self, guard: Guard, node: s.Node, missing: tuple[str, SymbolicRow] | None = None) -> None:
        """Record that `node` raises an error under this guard. `missing` names the value that it lacks, if any."""

    def require(self, value: Symbolic, declared: Type, node: s.Node, path: Guard) -> None:
        """Note the error that the engine raises when a value does not have a declared type."""
        self.fail(all_of(path, negated(conforms(self.algebra, value, declared))), node)

    def solve(
        self,
        conditions: Sequence[s.Condition],
        bindings: Bindings,
        path: Guard,
        outer: Names,
        *,
        counting: bool = False,
    ) -> list[Match]:
        """The matches of a conjunction. Conditions run in the order written, once their variables are bound.

        If `counting`, there is a match for each one that an aggregate counts.
        """
        bound, binder = frozenset(bindings), self.analysis.binder
        if counting:
            outer |= self.analysis.answer_variables(conditions, frozenset())
        scope = scope_of(conditions, outer | bound)
        generating = binder.generating_alternatives(conditions, bound, scope) if counting else []
        matches: list[Match] = [] if path is False else [(path, bindings)]
        pending = list(conditions)
        for part, after in binder.in_order(pending, bound, scope):
            step = self._each_way if part in generating or (counting and type(part) is s.Member) else self._step
            found = (each for guard, known in matches for each in step(part, known, guard, scope, after))
            matches = [each for each in found if each[0] is not False]
            if len(matches) > MAX_MATCHES:
                raise Unsupported(f"has more than {MAX_MATCHES:,} possible matches")
        if pending and matches:
            raise Unsupported("cannot run without arguments from a caller")
        return matches

    def holds(self, condition: s.Condition, bindings: Bindings, path: Guard) -> Guard:
        return any_of([guard for guard, _ in self.solve(s.conjuncts(condition), bindings, path, frozenset())])

    def _step(self, part: s.Condition, known: Bindings, path: Guard, scope: Names, after: Names) -> list[Match]:
        match part:
            case s.Atom():
                return self._atom(part, known, path)
            case s.Compare("="):
                return self._equation(part, known, path, scope)
            case s.Compare(sign, left, right):
                sides = self.value(left, known, path), self.value(right, known, path)
                self.fail(sign != "!=" and all_of(path, self.algebra.unordered(*sides)), part)
                return [(all_of(path, self.algebra.compare(sign, *sides)), known)]
            case s.Member():
                return self._member(part, known, path)
            case s.Holds(expression):
                truth = self.value(expression, known, path)
                self.require(truth, BOOLEAN, expression, path)
                return [(all_of(path, self.algebra.compare("=", truth, TRUE)), known)]
            case s.Not(inner):
                return [(all_of(path, negated(self.holds(inner, known, path))), known)]
            case s.Or():
                return self._alternatives(part, known, path, after)
        raise Unsupported("has a condition that is not in normal form")

    def _atom(self, atom: s.Atom, known: Bindings, path: Guard) -> list[Match]:
        pattern = tuple(
            arg.value if type(arg) is s.Constant else known.get(arg.name) if type(arg) is s.Variable else None
            for arg in atom.args
        )
        matches: list[Match] = []
        for guard, row in self.rows(atom.name, pattern, path):
            bindings = dict(known)
            for arg, given, value in zip(atom.args, pattern, row, strict=True):
                if given is None and type(arg) is s.Variable and bindings.setdefault(arg.name, value) is not value:
                    guard = all_of(guard, self.algebra.compare("=", bindings[arg.name], value))
            matches.append((all_of(path, guard), bindings))
        return matches

    def _equation(self, part: s.Compare, known: Bindings, path: Guard, scope: Names) -> list[Match]:
        pattern, source = part.left, part.right
        if not self.analysis.binder.evaluable(source, frozenset(known), scope):
            pattern, source = source, pattern
        if is_strict(pattern) or is_strict(source):
            return self._match(pattern, self.value(source, known, path), known, path)
        value, exists = self.optional(source, known, path)
        if isinstance(pattern, s.Lookup | s.Aggregate):
            other = self.optional(pattern, known, path)
            return [(all_of(path, exists, other.exists, self.algebra.compare("=", other.value, value)), known)]
        return self._match(pattern, value, known, all_of(path, exists))

    def _match(self, pattern: s.Expression, value: Symbolic, known: Bindings, path: Guard) -> list[Match]:
        if type(pattern) is s.Wildcard:
            return [(path, known)]
        if type(pattern) is s.Variable and pattern.name not in known:
            return [(path, {**known, pattern.name: value})]
        if not isinstance(pattern, s.ListOf | s.Construct):
            return [(all_of(path, self.algebra.compare("=", self.value(pattern, known, path), value)), known)]
        matches: list[Match] = []
        for guard, whole in cases_of(value):
            pairs = _taken_apart(pattern, whole)
            found: list[Match] = [] if pairs is None else [(all_of(path, guard), known)]
            for part, item in pairs or ():
                found = [each for so_far, bindings in found for each in self._match(part, item, bindings, so_far)]
            matches += found
        return matches

    def _member(self, part: s.Member, known: Bindings, path: Guard) -> list[Match]:
        matches = self._positions(part, known, path)
        only_tests = type(part.item) is not s.Wildcard and all(bindings is known for _, bindings in matches)
        return [(any_of([guard for guard, _ in matches]), known)] if only_tests else matches

    def _positions(self, part: s.Member, known: Bindings, path: Guard) -> list[Match]:
        if type(part.items) is s.ListOf and part.items.tail is None:
            items = [(True, self.value(item, known, path)) for item in part.items.items]
        else:
            lists = cases_of(self.value(part.items, known, path))
            if any(type(whole) is not tuple for _, whole in lists):
                raise Unsupported("may look in something that is not a list")
            # An item that several of the possible lists have is one match, but its repeats in one list are not.
            places = ((guard, pair) for guard, whole in lists for pair in _with_repeat_numbers(whole))
            items = [(guard, item) for guard, (item, _) in grouped(places)]
        return [each for guard, item in items for each in self._match(part.item, item, known, all_of(path, guard))]

    def _alternatives(self, part: s.Or, known: Bindings, path: Guard, after: Names) -> list[Match]:
        fresh = sorted(after - known.keys())
        if not fresh:
            held: Guard = False
            for branch in part.parts:
                held = any_of([held, self.holds(branch, known, all_of(path, negated(held)))])
            return [(held, known)]
        found = (each for branch in part.parts for each in self.solve(s.conjuncts(branch), known, path, after))
        rows = self.distinct([(guard, tuple(bindings[name] for name in fresh)) for guard, bindings in found])
        return [(guard, {**known, **dict(zip(fresh, row, strict=True))}) for guard, row in rows]

    def _each_way(self, part: s.Condition, known: Bindings, path: Guard, _scope: Names, after: Names) -> list[Match]:
        """A match for each position in a list, or for each side of an `or`, even if they bind the same values."""
        if isinstance(part, s.Member):
            return self._positions(part, known, path)
        assert isinstance(part, s.Or)
        sides = (self.solve(s.conjuncts(side), known, path, after, counting=True) for side in part.parts)
        return [(guard, {name: bindings[name] for name in after}) for side in sides for guard, bindings in side]

    def distinct(self, rows: Sequence[tuple[Guard, SymbolicRow]]) -> list[tuple[Guard, SymbolicRow]]:
        """The rows, with their guards narrowed so that no two equal rows hold together."""
        groups: dict[object, tuple[SymbolicRow, list[Guard]]] = {}
        for guard, row in rows:
            groups.setdefault(tuple(map(identity, row)), (row, []))[1].append(guard)
        merged = [(any_of(guards), row) for row, guards in groups.values()]
        found = [(guard, row) for guard, row in merged if all(map(is_plain, row))]
        for guard, row in merged:
            if not all(map(is_plain, row)):
                repeats = any_of([all_of(earlier, self.algebra.same(row, other)) for earlier, other in found])
                found.append((all_of(guard, negated(repeats)), row))
        return found

    def value(self, node: s.Expression, known: Bindings, path: Guard) -> Symbolic:
        """An expression that must have a value."""
        if type(node) is s.Lookup:
            args = self._values(node.args, known, path)
            value, exists = self.lookup(node.name, args, path)
            self.fail(all_of(path, negated(exists)), node, (node.name, args))
        else:
            value, exists = self.optional(node, known, path)
            self.fail(all_of(path, negated(exists)), node)
        return value

    def _values(self, nodes: Sequence[s.Expression], known: Bindings, path: Guard) -> SymbolicRow:
        return tuple([self.value(node, known, path) for node in nodes])

    def optional(self, node: s.Expression, known: Bindings, path: Guard) -> Optional:
        match node:
            case s.Constant(value):
                return Optional(value)
            case s.Variable(name):
                return Optional(known[name])
            case s.Lookup(name, args):
                return self.lookup(name, self._values(args, known, path), path)
            case s.Aggregate():
                return self._aggregate(node, known, path)
            case s.Truth(condition):
                return Optional(self.algebra.boolean(self.holds(condition, known, path)))
            case s.Conditional(test, when_true, when_false):
                holds = self.holds(test.condition, known, path)
                branches = ((holds, when_true), (negated(holds), when_false))
                taken = [(guard, branch) for guard, branch in branches if guard is not False]
                ways = [(guard, self.value(branch, known, all_of(path, guard))) for guard, branch in taken]
                return Optional(self.algebra.choose(ways))
            case s.Negative(operand):
                return Optional(self._operate("-", (0, self.value(operand, known, path)), node, path))
            case s.Operation(sign, left, right):
                return Optional(self._operate(sign, self._values((left, right), known, path), node, path))
            case s.Call(name, args):
                return Optional(self._operate(name, self._values(args, known, path), node, path))
        name, compute, parts = self._only_plain(node)
        return Optional(self._lifted(name, compute, self._values(parts, known, path), node, path))

    def _only_plain(self, node: s.Expression) -> tuple[str, Callable[..., Value], Sequence[s.Expression]]:
        """The name, function and arguments of an operation that can be computed only on constants."""
        match node:
            case s.ListOf(items, tail):
                return "a list", lambda *all: make_list(all[:-1], all[-1]), (*items, tail or s.Constant(()))
            case s.Construct(name, args):
                return f"the term {name}", partial(_constructed, self.declarations[name]), args
            case s.FieldOf(term, name):
                return f".{name}", lambda whole: field_of(whole, name), (term,)
            case s.HostCall(name, args):
                return f"the function {name}", self.evaluator.host(name), args
        raise Unsupported("calls a module")

    def _operate(self, name: str, args: SymbolicRow, node: s.Node, path: Guard) -> Symbolic:
        if name in ("+", "-", "min", "max") and sum(not is_plain(arg) for arg in args) > 1:
            args = tuple(map(self.algebra.merged, args))
        if name == "refuse":
            self.fail(path, node)
            return NOTHING
        for position, arg in enumerate(args if name in FUNCTIONS else ()):
            self.require(arg, FUNCTIONS[name].parameter(position), node, path)
        if name == ANSWER_ON.name:
            return self._answer_on(node, args, path)
        compute = FUNCTIONS[name].checked if name in FUNCTIONS else partial(arithmetic, name)
        return self._lifted(name, compute, args, node, path)

    def _answer_on(self, node: s.Node, args: SymbolicRow, path: Guard) -> Symbolic:
        """The answer in force on a day. Before a history starts there is none, which here counts as an error."""
        answer, day, *_ = args
        if type(answer) is not History:
            return answer
        started = [self.algebra.compare(">=", day, since) for since in sorted(answer)]
        self.fail(all_of(path, negated(started[0])), node)
        periods = zip(sorted(answer), started, [*started[1:], False], strict=True)
        return self.algebra.choose((all_of(begun, negated(over)), answer[since]) for since, begun, over in periods)

    def _lifted(
        self, name: str, compute: Callable[..., Value], args: SymbolicRow, node: s.Node, path: Guard
    ) -> Symbolic:
        """Apply a function to each combination of its arguments' cases: by `compute` if they are all constants."""
        results = []
        undefined = []
        for guard, way in combinations(args):
            try:
                if all(map(is_plain, way)):
                    results.append((guard, compute(*way)))
                    continue
                result, is_defined = applied(self.algebra, name, way)
                results.append((guard, result))
                undefined.append(all_of(guard, negated(all_of(is_defined, is_representable(self.algebra, result)))))
            except (Error, ArithmeticError, TypeError) as error:
                if isinstance(error, Error) and error.code == "missing-function":
                    raise Unsupported(f"calls {name}, which the program supplies") from None
                undefined.append(guard)
        self.fail(all_of(path, any_of(undefined)), node)
        return self.algebra.choose(results)

    def _aggregate(self, node: s.Aggregate, known: Bindings, path: Guard) -> Optional:
        algebra = self.algebra
        assert type(node.term) is s.Variable
        matches = self.solve(s.conjuncts(node.over), known, path, frozenset([node.term.name]), counting=True)
        terms = [(guard, (bindings[node.term.name],)) for guard, bindings in matches]
        terms = self.distinct(terms) if node.distinct else terms
        some = any_of([guard for guard, _ in terms])

        def total(of: Callable[[Symbolic], Symbolic]) -> Symbolic:
            parts = [algebra.choose([(guard, of(term)), (negated(guard), 0)]) for guard, (term,) in terms]
            return reduce(lambda a, b: self._operate("+", (a, b), node, path), parts, 0)

        match node.function:
            case "count":
                return Optional(total(lambda _: 1))
            case "sum":
                return Optional(total(lambda term: term))
            case "product":
                factors = [algebra.choose([(guard, term), (negated(guard), 1)]) for guard, (term,) in terms]
                return Optional(reduce(lambda a, b: self._operate("*", (a, b), node, path), factors, 1))
            case "average":
                whole, count = total(lambda term: term), total(lambda _: 1)
                sizes = range(1, len(terms) + 1)
                shares = [
                    (algebra.compare("=", count, size), self._operate("/", (whole, size), node, path)) for size in sizes
                ]
                return Optional(algebra.choose(shares), some)
            case "list":
                lists: Symbolic = ()
                for guard, (term,) in terms:
                    longer = self._lifted("list", _inserted, (lists, term), node, path)
                    lists = algebra.pruned(algebra.choose([(guard, longer), (negated(guard), lists)]))
                return Optional(lists)
        best, found = NOTHING, False
        for guard, (term,) in terms:
            self.fail(all_of(guard, algebra.compare("=", term, NULL)), node)
            better = self._operate(node.function, (best, term), node, all_of(guard, found))
            ways = [(all_of(guard, found), better), (all_of(guard, negated(found)), term), (negated(guard), best)]
            best, found = algebra.choose(ways), any_of([found, guard])
        return Optional(best, some)


def _constructed(term: Declaration, *args: Value) -> Term:
    for field, arg in zip(term.fields, args, strict=True):
        field.type.check(arg, field.name)
    return Term(term.name, args, term.field_names)


def _with_repeat_numbers(items: Sequence[Value]) -> list[tuple[Value, int]]:
    return [(item, number) for item, times in Counter(items).items() for number in range(times)]


def _inserted(items: tuple[Value, ...], item: Value) -> tuple[Value, ...]:
    return tuple(sorted((*items, item), key=sort_key))


def _taken_apart(pattern: s.ListOf | s.Construct, whole: Symbolic) -> list[tuple[s.Expression, Value]] | None:
    """Each part of a pattern with the part of a value that it must match; None if their shapes differ."""
    if isinstance(pattern, s.Construct):
        fits = type(whole) is Term and whole.name == pattern.name
        return list(zip(pattern.args, whole.args, strict=True)) if fits else None
    size = len(pattern.items)
    if type(whole) is not tuple or len(whole) < size or (pattern.tail is None and len(whole) > size):
        return None
    return [*zip(pattern.items, whole, strict=False), *([(pattern.tail, whole[size:])] if pattern.tail else [])]
