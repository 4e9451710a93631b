"""The names that a module reads when it is handed the base itself."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from askwhy.language.chances import names_beneath
from askwhy.model.program import Program
from askwhy.model.syntax import Base, Quoted, Reference

if TYPE_CHECKING:
    from askwhy.model.formulas import Formula


def names_read(program: Program, quoted: Iterable[Formula], *, by_chance: bool) -> tuple[str, ...]:
    """The relations, values and questions beneath these formulas: through the chance rules, or else the axioms."""
    from askwhy.model.formulas import Apply, Predicate, everything_in

    formulas = [*quoted, *(axiom.formula for axiom in program.formulas if not by_chance)]
    names = dict.fromkeys(each.name for each in everything_in(*formulas) if isinstance(each, Predicate | Apply))
    declared = [name for name in names if name in program.declarations and program.declarations[name].kind != "term"]
    return tuple(names_beneath(declared, program) if by_chance else declared)


def fill_in(program: Program, bases: Iterable[tuple[Base, list[Quoted]]]) -> None:
    """What a call reads is known only once every statement has been read."""
    for base, quotes in bases:
        names = names_read(program, [quote.formula for quote in quotes], by_chance=base.by_chance)
        base.hold(tuple(Reference(name, base.span) for name in names))
