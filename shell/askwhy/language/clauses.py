"""The normal form that is analysed and compiled.

In it an atom's arguments are variables, constants or wildcards; `v(a) = E` is the atom `v(a, E)`; `all` and `any` are
negations; and an aggregate's term is a variable. Explanations never see it: they follow the rules as written.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import count
from typing import NamedTuple

from askwhy.language.amounts import Amounts
from askwhy.language.lowering import lowered
from askwhy.language.provenance import checked_for_merges, numbered
from askwhy.language.scopes import (
    NO_NAMES,
    Names,
    level_nodes,
    level_variables,
    pattern_variables,
    scope_of,
    variables,
    with_named_wildcards,
)
from askwhy.model.internal_functions import WITHOUT_KEYS
from askwhy.model.program import Conclusion, Method, Reaction, Rule
from askwhy.model.syntax import (
    Aggregate,
    And,
    Atom,
    Call,
    Compare,
    Condition,
    Constant,
    Construct,
    Expression,
    Has,
    ListOf,
    Lookup,
    Member,
    Node,
    Not,
    Operation,
    Or,
    Quantified,
    Truth,
    Variable,
    Wildcard,
    any_has,
    children,
    conjuncts,
    rebuilt,
)
from askwhy.values import FALSE, TRUE

STRICT = "#"
"""Starts the name of a variable that stands for an argument. Having no value to give it is an error."""
LENIENT = "%"
"""Starts the name of a variable that stands for one side of `=`, which is false if there is no value."""

_LEAVES = frozenset([Constant, Variable, Lookup])


def is_written(name: str) -> bool:
    """Whether the author wrote a variable. Those that askwhy adds have names that no base can use."""
    return name.isidentifier()


def is_strict(node: Node) -> bool:
    """Whether a node is a variable that stands for an argument."""
    return type(node) is Variable and node.name.startswith(STRICT)


def is_only_compared(node: Node) -> bool:
    """Whether a node is a variable that stands for what a value is tested to equal, and so is used nowhere else."""
    return type(node) is Variable and node.name.removeprefix(LENIENT).isdigit()


def used_by(body: Sequence[Condition], *users: Node) -> Names:
    """The variables that conclusions or actions take from the conditions, or else from a caller."""
    return level_variables(*users) | (variables(*users) & level_variables(*body))


class Clause(NamedTuple):
    """One conclusion of one rule. For a value, `head` has the arguments and `value` the right side."""

    name: str
    head: tuple[Variable | Constant, ...]
    body: tuple[Condition, ...]
    value: Expression | None = None
    rule: Rule | Reaction | Method | None = None

    @property
    def outer(self) -> Names:
        """The variables that the conclusion uses."""
        return used_by(self.body, *self.head, *filter(None, [self.value]))

    def supplied(self, columns: frozenset[int]) -> Names:
        """The variables that a caller binds by giving these columns."""
        return pattern_variables(*(self.head[column] for column in columns))


class Normaliser:
    """`listable` tells whether a name can bind its own arguments, other than the date of a dated form.

    A base that is not `stratified` gets no checks for merged amounts, since they would unfold its cycle for ever.
    """

    def __init__(self, amounts: Amounts, listable: Callable[[str], bool], *, stratified: bool) -> None:
        self._stratified = stratified
        self._amounts = amounts
        self._declarations = amounts.program.declarations
        self._listable = listable
        self._numbers = count()

    def fresh(self, prefix: str = STRICT) -> Variable:
        return Variable(f"{prefix}{next(self._numbers)}")

    def clause(self, rule: Rule, conclusion: Conclusion, *, keys_given: bool) -> Clause:
        if not conclusion.args and not any_has(Has.VARIABLE, *rule.body, *rule.conclusions):
            value = conclusion.value and self.expression(conclusion.value, NO_NAMES)
            return Clause(conclusion.name, (), self.conditions(rule.body, NO_NAMES), value, rule)
        outer = used_by(rule.body, *rule.conclusions)
        given = pattern_variables(*conclusion.args) if keys_given else NO_NAMES
        body = list(self.conditions(rule.body, given, outer, users=rule.conclusions))
        scope = scope_of(body, outer)
        head: list[Variable | Constant] = []
        for arg in conclusion.args:
            flat = self._flat(arg, body, scope)
            head.append(self.fresh() if isinstance(flat, Wildcard) else flat)
        value = conclusion.value and self.expression(conclusion.value, scope)
        return Clause(conclusion.name, tuple(head), tuple(body), value, rule)

    def conditions(
        self, written: Sequence[Condition], given: Names, outer: Names = NO_NAMES, users: Sequence[Conclusion] = ()
    ) -> tuple[Condition, ...]:
        """`given` are the variables that are bound from outside, and `outer` those that are wanted there."""
        normal: list[Condition] = []
        if not (given or outer or any_has(Has.VARIABLE, *written)):
            for condition in written:
                for each in conjuncts(condition):
                    self._condition(each, normal, NO_NAMES, NO_NAMES)
            return tuple(normal)
        parts = [part for condition in written for part in conjuncts(condition)]
        scope = scope_of(parts, given | outer)
        elsewhere = given | self._bindable(parts) if scope - given else given
        for part in (*parts, *users):
            if scope - elsewhere and not isinstance(part, Or):
                elsewhere = self._list_values(part, elsewhere, normal, scope)
            if not isinstance(part, Conclusion):
                self._condition(part, normal, scope, given | self._bindable_beside(part, parts))
        return tuple(normal)

    def _bindable_beside(self, part: Condition, parts: Sequence[Condition]) -> Names:
        if not isinstance(part, Or) or not level_variables(part):
            return NO_NAMES
        return self._bindable([other for other in parts if other is not part])

    def _bindable(self, parts: Sequence[Condition]) -> Names:
        """The variables that something other than a value inside an expression could bind."""
        patterns: list[Expression] = []
        for node in level_nodes(*parts):
            match node:
                case Atom(name, args) if name not in self._declarations or self._declarations[name].kind == "relation":
                    patterns += args
                case Compare("=", left, right):
                    patterns += (left, right)
                case Member(item):
                    patterns.append(item)
        return pattern_variables(*patterns)

    def _list_values(self, part: Condition | Conclusion, bound: Names, normal: list[Condition], scope: Names) -> Names:
        """Let a value bind arguments that nothing else does, as in `if income(?p) > 100 then rich(?p)`."""
        matches = isinstance(part, Compare) and part.operator == "=" and not part.needs_value
        sides = children(part) if matches else ()
        for node in reversed(level_nodes(part)):
            if type(node) is not Lookup or not self._listable(node.name):
                continue
            keys = pattern_variables(*(node.args[:-1] if self._declarations[node.name].undated else node.args))
            if keys - bound:
                bound |= keys
                if node not in sides:
                    self._atom(Atom(node.name, (*node.args, Wildcard()), None, node.span), normal, scope)
        return bound

    def _condition(self, part: Condition, normal: list[Condition], scope: Names, given: Names) -> None:
        if _is_normal(part):
            normal.append(part)
            return
        match part:
            case Not():
                normal.append(Not(self._enclosed([part.condition], scope), part.span))
            case Or():
                branches = [And(self.conditions([branch], given, scope), branch.span) for branch in part.parts]
                normal.append(Or(tuple(branches), part.span))
            case Atom():
                self._atom(part, normal, scope)
            case Compare("=", left, right, needs_value=True):
                sides = [self._flat(side, normal, scope) if type(side) is Lookup else side for side in (left, right)]
                self._condition(Compare("=", sides[0], sides[1], part.span), normal, scope, given)
            case Compare("=", Lookup() as value, other) if self._is_keyed_value(value):
                self._value_atom(part, value, other, normal, scope)
            case Compare("=", other, Lookup() as value) if self._is_keyed_value(value):
                self._value_atom(part, value, other, normal, scope)
            case Quantified("all", test, over):
                normal.append(Not(self._enclosed([over, Not(test, test.span)], scope), part.span))
            case Quantified("any", test, over):
                normal.append(Not(Not(self._enclosed([over, test], scope), part.span), part.span))
            case _:
                normal.append(rebuilt(part, lambda child: self.expression(child, scope)))

    def _enclosed(self, written: Sequence[Condition], scope: Names) -> And:
        return And(self.conditions(written, scope), written[0].span)

    def _is_keyed_value(self, lookup: Lookup) -> bool:
        return bool(lookup.args) and self._declarations[lookup.name].kind == "value"

    def _value_atom(
        self, whole: Condition, value: Lookup, other: Expression, normal: list[Condition], scope: Names
    ) -> None:
        result = other if isinstance(other, Variable | Constant | Wildcard) else self.fresh(LENIENT)
        self._atom(Atom(value.name, (*value.args, result), None, whole.span), normal, scope)
        if result is not other:
            self._condition(Compare("=", result, other, whole.span), normal, scope, NO_NAMES)

    def _atom(self, atom: Atom, normal: list[Condition], scope: Names) -> None:
        args = [self._flat(arg, normal, scope) for arg in atom.args]
        if atom.handle is None or atom.handle.startswith(STRICT):
            normal.append(Atom(atom.name, tuple(args), atom.handle, atom.span))
            return
        named = with_named_wildcards(Atom(atom.name, tuple(args), None, atom.span), self.fresh)
        normal.append(named)
        normal.append(Compare("=", Variable(atom.handle), Construct(atom.name, named.args), atom.span))

    def _flat(self, arg: Expression, normal: list[Condition], scope: Names) -> Variable | Constant | Wildcard:
        arg = self.expression(arg, scope)
        if isinstance(arg, Variable | Constant | Wildcard):
            return arg
        variable = self.fresh()
        normal.append(Compare("=", variable, arg, arg.span))
        return variable

    def expression(self, expression: Expression, scope: Names) -> Expression:
        if type(expression) is Wildcard or _is_plain_arithmetic(expression):
            return expression
        if hasattr(expression, "static_type"):
            expression = lowered(expression)
        match expression:
            case Aggregate("list") if ordered := _in_key_order(expression, scope):
                listing = self._aggregate(ordered, scope, expression)
                return Call(WITHOUT_KEYS.name, (listing, _truth(expression.distinct)))
            case Aggregate():
                return self._aggregate(expression, scope, expression)
            case Truth(condition, span):
                return Truth(self._enclosed([condition], scope), span)
        normal = rebuilt(expression, lambda child: self.expression(child, scope))
        if isinstance(normal, ListOf) and normal.tail is None:
            constants = [item.value for item in normal.items if isinstance(item, Constant)]
            if len(constants) == len(normal.items):
                return Constant(tuple(constants), normal.span)
        return normal

    def _aggregate(self, aggregate: Aggregate, scope: Names, written: Aggregate) -> Aggregate:
        term, result = aggregate.term, self.fresh()
        taken = Compare("=", result, Constant(1) if isinstance(term, Wildcard) else term, term.span)
        if isinstance(term, Variable):
            result, taken = term, Compare("=", Wildcard(), term, term.span)
        over = aggregate.over
        if self._stratified and self._amounts.is_added_up(written):
            over = checked_for_merges(written.term, over, self._amounts, self._listable)
        inner = self.conditions([over], scope, level_variables(term))
        inner += (rebuilt(taken, lambda side: self.expression(side, scope_of(inner, scope))),)
        return Aggregate(aggregate.function, result, And(inner, over.span), aggregate.distinct, aggregate.span)


def _is_normal(part: Condition) -> bool:
    """Whether it is a plain test, which the normal form can share with the rule as written."""
    if part.contents:
        return False
    if type(part) is Compare:
        return not part.needs_value and _is_plain_arithmetic(part.left) and _is_plain_arithmetic(part.right)
    return type(part) is Atom and not part.args


def _is_plain_arithmetic(node: Expression) -> bool:
    """Whether it only calculates with numbers from constants, variables and names without arguments."""
    if type(node) is Operation:
        is_plain = _is_plain_arithmetic(node.left) and _is_plain_arithmetic(node.right)
        return is_plain and (not hasattr(node, "static_type") or lowered(node) is node)
    return type(node) in _LEAVES and not node.inside


def _truth(flag: bool) -> Constant:
    return Constant(TRUE if flag else FALSE)


def _in_key_order(listing: Aggregate, scope: Names) -> Aggregate | None:
    """A `list` whose entries start with what they are ordered by: its `by` key, then their places in lists."""
    keys, parts = [listing.key] if listing.key else [], []
    for part in conjuncts(listing.over):
        if type(part) is Member and pattern_variables(part.item) - scope:
            part, position = numbered(part)
            keys.append(position)
        parts.append(part)
    if not keys:
        return None
    return Aggregate("list", ListOf((*keys, listing.term)), And(tuple(parts), listing.over.span), False, listing.span)
