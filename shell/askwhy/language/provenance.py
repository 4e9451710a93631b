"""Conditions that make a sum refuse a row in which equal amounts from different sources have merged.

The condition lists the why-provenance of the row's amount, by the bodies of the rules that conclude it, and raises an
error if there is more than one origin. It exists only in normal form, so every driver runs it and no explanation shows
it. While one origin is undecided the list is unknown, and so is the sum.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

from askwhy.language.amounts import Amounts, Column, Supplier, derivations, hidden_variable
from askwhy.language.scopes import scope_of, variables
from askwhy.model.internal_functions import NUMBERED, ONE_ORIGIN
from askwhy.model.program import Rule
from askwhy.model.syntax import (
    Aggregate,
    And,
    Atom,
    Call,
    Compare,
    Condition,
    Constant,
    Expression,
    Holds,
    ListOf,
    Lookup,
    Member,
    Or,
    Quantified,
    Variable,
    conjuncts,
    rebuilt,
)
from askwhy.model.table_rows import NUMBER, ROW, cell

STATED = "!"
"""Ends the name of the relation that has only the stated rows of a name that rules conclude too."""

_serials = count()


def checked_for_merges(
    term: Expression, over: Condition, amounts: Amounts, listable: Callable[[str], bool]
) -> Condition:
    """The `for` part of a sum, with a check after each atom that may hold merged amounts."""
    checker = _Checker(amounts, listable)
    ways = list(derivations(term, conjuncts(over)))
    if not any(map(checker.is_risky, amounts.beneath(ways))):
        return over
    sides = [And((*way.body, *checker.checks(way.rows, ()))) for way in ways]
    return sides[0] if len(sides) == 1 else Or(tuple(sides), over.span)


def numbered(member: Member) -> tuple[Member, Variable]:
    """The same condition, with a variable for the position of the item."""
    position = hidden_variable()
    items = Call(NUMBERED.name, (member.items,), member.items.span)
    return Member(ListOf((position, member.item)), items, member.span), position


class _Checker:
    def __init__(self, amounts: Amounts, listable: Callable[[str], bool]) -> None:
        self.amounts = amounts
        self.listable = listable

    def is_risky(self, column: Column) -> bool:
        return column[0] in self.amounts.program.concluding and self.amounts.may_merge(column)

    def checks(self, rows: Sequence[tuple[Atom, int]], above: tuple[Column, ...]) -> Iterator[Condition]:
        for atom, place in rows:
            column = atom.name, place
            beneath = self.amounts.beneath(each.derivation for each in self.amounts.suppliers(column))
            if column in above or not any(map(self.is_risky, [column, *beneath])):
                continue
            if column in beneath and self.listable(atom.name):
                # A recursion cannot be unfolded, so each of its rows is checked.
                day = atom.args[-1:] if self.amounts.program.declarations[atom.name].undated else ()
                every = Atom(atom.name, (*(hidden_variable() for _ in atom.args[len(day) :]), *day), None, atom.span)
                yield Quantified("all", self._check(every, column, above), every, atom.span)
            else:
                yield self._check(atom, column, above)

    def _check(self, atom: Atom, column: Column, above: tuple[Column, ...]) -> Condition:
        origin = hidden_variable()
        deduced = [each for each in self.amounts.suppliers(column) if type(each.rule) is Rule]
        sides = [self._origins(each, atom, origin, (*above, column)) for each in deduced]
        if atom.name in self.amounts.stated:
            stated = Atom(atom.name + STATED, atom.args, None, atom.span)
            sides.append(And((stated, Compare("=", origin, Constant((("a stated fact",),))))))
        origins = Aggregate("list", origin, sides[0] if len(sides) == 1 else Or(tuple(sides)), True, atom.span)
        return Holds(Call(ONE_ORIGIN.name, (Constant(atom.name), ListOf(atom.args), origins), atom.span), atom.span)

    def _origins(self, supplier: Supplier, atom: Atom, origin: Variable, above: tuple[Column, ...]) -> And:
        """Matches once for each way in which a rule concludes the atom's row, with `origin` naming its sources."""
        way, head = supplier.derivation, supplier.head
        scope = scope_of(way.body, variables(*head.args))
        sources = [_source(read.name, read.args) for read, _ in way.rows]
        positions = {member: numbered(member) for member in way.items}
        sources += [_source("the list item at ", [position]) for _, position in positions.values()]
        for result in way.results:
            is_named = isinstance(result, Lookup) and variables(result) <= scope
            used = [Variable(name) for name in sorted(variables(result) & scope)]
            sources.append(_source(result.name, result.args) if is_named else _source(_title(supplier), used))  # type: ignore[attr-defined]
        if not variables(*sources) and not variables(*supplier.other_arguments):
            label = "a match of its rules " if supplier.other_arguments else _title(supplier)
            sources.append(_source(label, [Variable(name) for name in sorted(scope - {ROW})]))
        body = [positions[part][0] if isinstance(part, Member) and part in positions else part for part in way.body]
        suffix = f"'{next(_serials)}"
        own = [_renamed(part, suffix) for part in (*body, *self.checks(way.rows, above))]
        pairs = [(_renamed(mine, suffix), theirs) for mine, theirs in zip(head.args, atom.args, strict=True)]
        given = [Compare("=", *pair) for pair in pairs if type(pair[0]) is Variable]
        computed = [Compare("=", *pair) for pair in pairs if type(pair[0]) is not Variable]
        named = Compare("=", origin, _renamed(ListOf(tuple(sources)), suffix))
        return And((*given, *own[: len(body)], *computed, *own[len(body) :], named))


def _title(supplier: Supplier) -> str | Expression:
    rule = supplier.rule
    if type(rule) is Rule and rule.rows:
        return Call("concat", (Constant(f"rule {rule.table}_row_"), cell(NUMBER, Constant(1))), rule.span)
    return f"rule {rule.name}"


def _source(label: str | Expression, values: Sequence[Expression]) -> ListOf:
    return ListOf((Constant(label) if isinstance(label, str) else label, *values))


def _renamed(node: Any, suffix: str) -> Any:
    """A rule's own variables must not be taken for those of the sum."""
    if type(node) is Variable:
        return replace(node, name=f"${node.name}{suffix}")
    return rebuilt(node, lambda child: _renamed(child, suffix))
