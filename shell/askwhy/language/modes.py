"""What must be known before a condition can run, and what it then binds. The checks and the planner both ask here."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TypeAlias

from askwhy.language.scopes import Names, pattern_leaves, pattern_variables, scope_of, variables
from askwhy.model.syntax import (
    Aggregate,
    Atom,
    Compare,
    Condition,
    Constant,
    Expression,
    Member,
    Node,
    Not,
    Or,
    Truth,
    Variable,
    Wildcard,
    children,
    conjuncts,
)

Columns: TypeAlias = frozenset[int]

FREE: tuple[Columns, ...] = (frozenset(),)
"""The modes of something that can list itself."""

LISTED = "*"
"""Ends the name of a value as a relation, whose last column is the value, or of a table that is otherwise not kept."""


def key_columns(atom: Atom, bound: Names) -> tuple[int, ...]:
    """The bound columns in order, as an index takes them."""
    return tuple(sorted(bound_columns(atom, bound)))


def bound_columns(atom: Atom, bound: Names) -> Columns:
    return frozenset(
        column
        for column, arg in enumerate(atom.args)
        if type(arg) is Constant or (type(arg) is Variable and arg.name in bound)
    )


class Binder:
    """Works on conditions in normal form. `modes` has, for each name, the least sets of columns it can run with."""

    def __init__(self, modes: dict[str, tuple[Columns, ...]]) -> None:
        self.modes = modes

    def allows(self, name: str, columns: Columns) -> bool:
        return any(mode <= columns for mode in self.modes.get(name, FREE))

    def after(self, condition: Condition, bound: Names, scope: Names) -> Names | None:
        """The variables that are bound once the condition has run, or None if it cannot run yet."""
        match condition:
            case Atom(name, args, handle):
                if not self.allows(name, bound_columns(condition, bound)):
                    return None
                return bound | pattern_variables(*args) | ({handle} if handle else set())
            case Compare("=", left, right):
                matched = self._matched(left, right, bound, scope)
                return self._matched(right, left, bound, scope) if matched is None else matched
            case Member(item, items):
                return self._matched(item, items, bound, scope)
            case Or(parts):
                shared = variables(condition) & scope
                for part in parts:
                    reached, stuck = self.closure(conjuncts(part), bound, shared)
                    if stuck or not shared <= reached:
                        return None
                return bound | shared
        return bound if self.evaluable(condition, bound, scope) else None

    def _matched(self, pattern: Expression, source: Expression, bound: Names, scope: Names) -> Names | None:
        if not self.evaluable(source, bound, scope):
            return None
        reached = bound | pattern_variables(pattern)
        tests = (leaf for leaf in pattern_leaves(pattern) if type(leaf) is not Wildcard)
        return reached if all(self.evaluable(leaf, reached, scope) for leaf in tests) else None

    def evaluable(self, node: Node, bound: Names, scope: Names) -> bool:
        match node:
            case Constant():
                return True
            case Variable(name):
                return name in bound
            case Wildcard():
                return False
            case Not(inner) | Truth(inner) | Aggregate(over=inner):
                if not variables(node) & scope <= bound:
                    return False
                return not self.closure(conjuncts(inner), bound, bound)[1]
        return all(self.evaluable(child, bound, scope) for child in children(node))

    def in_order(self, pending: list[Condition], bound: Names, scope: Names) -> Iterator[tuple[Condition, Names]]:
        """The conditions as written, except that each waits for what it needs, with all that is bound after each.

        It takes them out of `pending`, and leaves there those that can never run.
        """
        place = 0
        while place < len(pending):
            if (reached := self.after(pending[place], bound, scope)) is None:
                place += 1
            else:
                yield pending.pop(place), reached
                place, bound = place if reached == bound else 0, reached

    def generating_alternatives(self, conditions: Sequence[Condition], bound: Names, scope: Names) -> list[Condition]:
        """The `or`s that bind what no other kind of condition does. An aggregate counts those once for each side."""
        reached = self.closure([part for part in conditions if not isinstance(part, Or)], bound, scope)[0]
        return [part for part in conditions if isinstance(part, Or) and (variables(part) & scope) - reached]

    def closure(self, conditions: Sequence[Condition], bound: Names, outer: Names) -> tuple[Names, list[Condition]]:
        """All that the conditions can bind in any order, and those of them that can never run."""
        pending = list(conditions)
        steps = list(self.in_order(pending, bound, scope_of(conditions, outer | bound)))
        return steps[-1][1] if steps else bound, pending
