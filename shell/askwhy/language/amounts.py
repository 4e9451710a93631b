"""Follows amounts from the rows that they come from to the sums and limits that use them.

Relations are sets, which could make an amount vanish without a word: two equal payments become one row once a rule
drops their ids. This module finds the places where that could happen, so that they raise errors instead.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property
from itertools import combinations, count, product
from typing import Any, NamedTuple

from askwhy.errors import InputError
from askwhy.language.scopes import (
    ENCLOSING,
    NO_NAMES,
    Names,
    level_nodes,
    pattern_variables,
    scope_of,
    variables,
    with_named_wildcards,
)
from askwhy.model.program import Conclusion, Program, Reaction, Rule
from askwhy.model.syntax import (
    Add,
    Aggregate,
    Atom,
    Call,
    Compare,
    Condition,
    Constant,
    Expression,
    Has,
    HostCall,
    Lookup,
    Member,
    ModuleCall,
    Node,
    Or,
    Variable,
    Wildcard,
    children,
    conjuncts,
    record,
    walk,
)
from askwhy.model.table_rows import NUMBER, ROW, is_cell, place_of
from askwhy.values import Row, statement

Column = tuple[str, int]
"""A relation's name and the position of one of its fields."""

OPAQUE = (Lookup, HostCall, ModuleCall, *ENCLOSING)
"""The nodes whose results are used whole: what is inside them is not itself computed with."""
_serials = count()


def is_total(node: Node) -> bool:
    return type(node) is Aggregate and node.function in ("sum", "average", "product") and not node.distinct


def repeated_row(name: str, row: Row, places: str) -> InputError:
    message = f"{statement(name, row)[:200]} is given twice, {places}, and a sum or a count would see only one"
    return InputError("repeated-row", message, None, f"Remove one, or give {name} a field that tells them apart.")


class Derivation(NamedTuple):
    """One way to work an amount out: conditions, with each `or` that binds it reduced to one side, and its sources."""

    body: tuple[Condition, ...]
    rows: tuple[tuple[Atom, int], ...] = ()
    """The atoms of `body` that the amount is read from, each with that column. They have no wildcards."""
    items: tuple[Member, ...] = ()
    """The conditions of `body` that take it from a list."""
    results: tuple[Node, ...] = ()
    """The values, aggregates and calls that it uses."""


def derivations(amount: Expression, body: Sequence[Condition], head: Names = NO_NAMES) -> Iterator[Derivation]:
    """Where an expression gets its number from. Of several atoms that have it, one that `head` fixes is the source."""
    yield from _traced([amount], Derivation(tuple(body)), NO_NAMES, head)


def _ways(total: Aggregate) -> list[Derivation]:
    return list(derivations(total.term, conjuncts(total.over)))


def _traced(pending: list[Node], found: Derivation, seen: Names, head: Names) -> Iterator[Derivation]:
    while pending:
        node = pending.pop()
        if isinstance(node, OPAQUE):
            found = found._replace(results=(*found.results, node))
        elif type(node) is not Variable:
            pending += () if is_cell(node) else children(node)
        elif node.name not in seen:
            binder = _binder(node.name, found.body, head)
            if isinstance(binder, Or):
                for side in binder.parts:
                    body = [part for each in found.body for part in (conjuncts(side) if each is binder else [each])]
                    yield from _traced([*pending, node], found._replace(body=tuple(body)), seen, head)
                return
            seen |= {node.name}
            if isinstance(binder, Atom):
                found = _reading(found, binder, node.name)
            elif isinstance(binder, Member) and binder not in found.items:
                found = found._replace(items=(*found.items, binder))
            elif isinstance(binder, Compare):
                pending.append(binder.right if node.name in pattern_variables(binder.left) else binder.left)
    yield found


def _binder(name: str, body: Sequence[Condition], head: Names) -> Condition | None:
    atoms = [part for part in body if type(part) is Atom and name in pattern_variables(*part.args)]
    if atoms:
        fixed = (atom for atom in atoms if variables(*atom.args) <= head and not has_wildcard(atom))
        return next(fixed, atoms[0])
    for part in body:
        if type(part) is Member and name in pattern_variables(part.item):
            return part
        if type(part) is Compare and part.operator == "=" and name in pattern_variables(part.left, part.right):
            return part
    return next((part for part in body if type(part) is Or and name in variables(part)), None)


def _reading(found: Derivation, atom: Atom, name: str) -> Derivation:
    column = next(place for place, arg in enumerate(atom.args) if name in pattern_variables(arg))
    named = with_wildcards_named(replace(atom, handle=None) if atom.handle else atom)
    body = tuple([named if part is atom else part for part in found.body])
    return found._replace(body=body, rows=(*found.rows, (named, column)))


def has_wildcard(node: Node) -> bool:
    return any(type(inner) is Wildcard for inner in level_nodes(node))


def hidden_variable() -> Variable:
    """A variable that no base can name."""
    return Variable(f"${next(_serials)}h")


def with_wildcards_named(node: Any) -> Any:
    """The node with a variable of its own for each `_`, so that a match tells which facts it used."""
    return with_named_wildcards(node, hidden_variable)


@record
class Supplier:
    """A conclusion or an `add` that fills a column, with one way in which it gets the amount."""

    rule: Rule | Reaction
    head: Conclusion | Add
    column: int
    derivation: Derivation

    @property
    def other_arguments(self) -> tuple[Expression, ...]:
        return (*self.head.args[: self.column], *self.head.args[self.column + 1 :])

    @cached_property
    def sources(self) -> frozenset[object]:
        """What it reads the amount from. Suppliers that agree in this are routes to one amount."""
        found = self.derivation
        places = {arg.name: place for place, arg in enumerate(self.head.args) if type(arg) is Variable}

        def shape(node: Any) -> object:
            if type(node) is Variable:
                return places.get(node.name, node.name)
            own = type(node), getattr(node, "name", None), getattr(node, "value", None)
            return node if isinstance(node, ENCLOSING) else (own, *map(shape, children(node)))

        read = [*(atom for atom, _ in found.rows), *found.items, *found.results]
        return frozenset(map(shape, read) if read or self.other_arguments else [self.rule])

    @property
    def dropped(self) -> Names:
        """The variables that tell its sources apart and that the row does not keep."""
        found = self.derivation
        read = [*(atom for atom, _ in found.rows), *found.items, *found.results]
        scope, kept = scope_of(found.body, variables(*self.head.args)), pattern_variables(*self.head.args)
        if read and variables(*read) & scope:
            return (variables(*read) & scope) - kept
        if variables(*self.other_arguments) - {ROW}:
            return NO_NAMES
        # Where only its rule tells an amount apart, each row of a large table counts as a rule.
        return scope - kept - ({ROW} if read or self.other_arguments else NO_NAMES)

    @property
    def drops_identity(self) -> bool:
        """Whether it drops more than the numbers that it computes with, such as the id of a payment."""
        computed_with = variables(*(atom.args[column] for atom, column in self.derivation.rows))
        kept = pattern_variables(*self.head.args)
        equations = (part for part in self.derivation.body if type(part) is Compare and part.operator == "=")
        computed_with |= variables(*(part for part in equations if pattern_variables(part.left, part.right) & kept))
        return bool(self.dropped - computed_with) or self.reads_repeats

    @property
    def reads_repeats(self) -> bool:
        """Whether it takes the amount from a list that may have an item twice."""
        return not all(_has_no_repeats(member.items) for member in self.derivation.items)


def _has_no_repeats(items: Expression) -> bool:
    if isinstance(items, Constant):
        return type(items.value) is tuple and len(set(items.value)) == len(items.value)
    return isinstance(items, Call) and items.name == "range"


def rivals(suppliers: Sequence[Supplier]) -> tuple[Supplier, Supplier] | None:
    """Two of them that could give the same row, each from a source of its own."""
    by_sources: dict[object, list[Supplier]] = {}
    for supplier in suppliers:
        by_sources.setdefault(supplier.sources, []).append(supplier)
    pairs = (pair for groups in combinations(by_sources.values(), 2) for pair in product(*groups))
    return next((pair for pair in pairs if not any(map(_differ, pair[0].head.args, pair[1].head.args))), None)


def _differ(one: Expression, other: Expression) -> bool:
    if is_cell(one) and is_cell(other):
        return place_of(one) == place_of(other) == NUMBER
    return isinstance(one, Constant) and isinstance(other, Constant) and one.value != other.value


class Amounts:
    """What a program adds up."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.suppliers = cache(self._suppliers)
        self.may_merge = cache(self._may_merge)

    @cached_property
    def aggregates(self) -> list[Aggregate]:
        program = self.program
        roots: list[Node] = [part for rule in program.rules for part in (*rule.body, *rule.conclusions)]
        roots += [part for each in program.actors for part in (each.condition, *each.actions)]
        roots += [each.default for each in program.declarations.values() if each.default]
        roots = [root for root in roots if root.contents & Has.AGGREGATE]
        return [node for node in walk(*roots) if type(node) is Aggregate]

    @cached_property
    def summed_columns(self) -> dict[Column, None]:
        """The columns whose amounts reach a sum or an average, however many rules lie between."""
        return self.beneath(way for total in self._totals for way in _ways(total))

    @cached_property
    def _totals(self) -> list[Aggregate]:
        """The sums and averages, and the `list` aggregates whose items they add up."""
        totals = list(filter(is_total, self.aggregates))
        for total in totals:
            ways = _ways(total)
            ways += [each.derivation for column in self.beneath(ways) for each in self.suppliers(column)]
            lists = [way for each in ways for member in each.items for way in derivations(member.items, each.body)]
            totals += [each for each in self._listings(lists) if each not in totals]
        return totals

    def _listings(self, ways: list[Derivation]) -> dict[Aggregate, None]:
        """The `list` aggregates that these take a list from, directly or through values."""
        found: dict[Aggregate, None] = {}
        seen: set[str] = set()
        while ways:
            for result in ways.pop().results:
                if type(result) is Aggregate and result.function == "list" and not result.distinct:
                    found[result] = None
                elif type(result) is Lookup and result.name not in seen:
                    seen.add(result.name)
                    givers = [(each.value, rule.body) for rule, each in self.program.concluding.get(result.name, ())]
                    givers.append((self.program.declarations[result.name].default, ()))
                    ways += [way for value, body in givers if value for way in derivations(value, body)]
        return found

    def is_added_up(self, aggregate: Aggregate) -> bool:
        """Whether its terms reach a sum. It is known by its place in the text, since it may be a copy."""
        if aggregate.function != "list" or aggregate.distinct:
            return is_total(aggregate)
        return any(each.function == "list" and each.span == aggregate.span for each in self._totals)

    def beneath(self, ways: Iterable[Derivation]) -> dict[Column, None]:
        """The columns that these read their amounts from, at any depth."""
        found: dict[Column, None] = {}
        pending = list(ways)
        while pending:
            for atom, place in pending.pop().rows:
                if (column := (atom.name, place)) not in found:
                    found[column] = None
                    pending += [each.derivation for each in self.suppliers(column)]
        return found

    @cached_property
    def summed_relations(self) -> frozenset[str]:
        """The relations in which a repeated row would be lost to a sum or an average."""
        read = (node for total in self.aggregates if is_total(total) for node in conjuncts(total.over))
        names = {name for name, _ in self.summed_columns} | {node.name for node in read if type(node) is Atom}
        return frozenset(name for name in names if self.program.declarations[name].kind == "relation")

    @cached_property
    def counted_relations(self) -> frozenset[str]:
        """Those, and the relations that a count reads."""
        counts = (each for each in self.aggregates if each.function == "count" and not each.distinct)
        read = {node.name for node in walk(*counts, *filter(is_total, self.aggregates)) if type(node) is Atom}
        return self.summed_relations | {name for name in read if self.program.declarations[name].kind == "relation"}

    def _suppliers(self, column: Column) -> list[Supplier]:
        name, place = column
        heads: list[tuple[Rule | Reaction, Conclusion | Add, Sequence[Condition]]] = [
            (rule, conclusion, rule.body) for rule, conclusion in self.program.concluding.get(name, ())
        ]
        for reaction in self.program.reactions:
            added = [step for step in reaction.actions if type(step) is Add and step.name == name]
            heads += [(reaction, step, conjuncts(reaction.condition)) for step in added]
        return [
            Supplier(rule, head, place, way)
            for rule, head, body in heads
            for way in derivations(head.args[place], body, pattern_variables(*head.args))
        ]

    @cached_property
    def stated(self) -> frozenset[str]:
        """The names that may have rows which no rule concluded."""
        program = self.program
        names = {fact.name for fact in program.facts} | {load.name for load in program.loads}
        names |= {step.name for each in program.actors for step in each.actions if type(step) is Add}
        return frozenset(names | {name for name, each in program.declarations.items() if each.open})

    def _may_merge(self, column: Column) -> bool:
        """Whether amounts from different sources could end up as one row of this relation."""
        suppliers = self.suppliers(column)
        is_deduced = any(type(each.rule) is Rule for each in suppliers)
        return (
            any(each.dropped or each.reads_repeats for each in suppliers)
            or rivals(suppliers) is not None
            or (is_deduced and column[0] in self.stated)
        )

    @cached_property
    def merging_adds(self) -> frozenset[Node]:
        """The `add` actions that would lose an amount if their row were there already."""
        risky = [column for column in self.summed_columns if self.may_merge(column)]
        return frozenset(each.head for column in risky for each in self.suppliers(column) if type(each.head) is Add)
