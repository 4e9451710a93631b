"""The conditions of a lazy reaction at which a change can enable a match."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from askwhy.compiler.patterns import Pattern
from askwhy.language.modes import key_columns
from askwhy.language.scopes import scope_of
from askwhy.model.syntax import (
    Atom,
    Condition,
    Constant,
    Variable,
    rebuilt,
)


class Seed(NamedTuple):
    """A condition from which a search starts: one of the reaction's facts, a witness, or a blocker with its tests."""

    pattern: Pattern
    atom: Atom
    tests: Sequence[Condition] = ()
    witness_key: tuple[int, ...] | None = None
    """Of a witness, the columns that tie it to a match. Only the first row with a key enables any."""

    @property
    def is_fact(self) -> bool:
        return self.atom in self.pattern.facts


def seeds_of(pattern: Pattern) -> list[tuple[Seed, bool]]:
    """A lazy reaction's seeds, each with whether it is a removal that enables a match."""
    if pattern.listing:
        return []
    facts = [(Seed(pattern, fact), False) for fact in pattern.facts]
    shared = scope_of(pattern.body, pattern.wanted)
    witnesses = [
        (_private(pattern, atom, ())._replace(witness_key=key_columns(atom, shared)), False)
        for atom in pattern.witnesses
    ]
    return facts + witnesses + [(_private(pattern, *blocker), True) for blocker in pattern.blockers]


def _private(pattern: Pattern, atom: Atom, tests: Sequence[Condition]) -> Seed:
    """Rename a blocker's own variables, which the `not` itself must still find free."""
    shared = scope_of(pattern.body, pattern.wanted)

    def renamed(node: Any) -> Any:
        if isinstance(node, Variable) and node.name not in shared:
            return Variable(f"{node.name}'", node.span)
        return rebuilt(node, renamed)

    return Seed(pattern, renamed(atom), [renamed(test) for test in tests])


def is_ground(atom: Atom) -> bool:
    return all(isinstance(arg, Constant) for arg in atom.args)


def guard_of(seed: Seed) -> Atom | None:
    """A fact without variables that the reaction needs, such as the phase that it belongs to."""
    return next((fact for fact in seed.pattern.facts if fact.name != seed.atom.name and is_ground(fact)), None)


def indexed_columns(atom: Atom, known: tuple[int, ...], shrinking: Collection[str]) -> tuple[int, ...]:
    """The columns to index. If facts are removed, constants are left out, so that fewer indexes need upkeep."""
    joined = tuple(column for column in known if isinstance(atom.args[column], Variable))
    return joined if joined and atom.name in shrinking else known
