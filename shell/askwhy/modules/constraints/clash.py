"""A small set of constraints that cannot all hold."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from askwhy.contract import OutOfBudget
from askwhy.modules.constraints.backtracking import Backtracker, GaveUp
from askwhy.modules.constraints.model import Constraint, Model

if TYPE_CHECKING:
    from askwhy.modules.constraints.cpsat import CpSat

_PATIENCE = 2_000
"""Dead ends allowed in finding out whether one constraint can be spared."""
_EFFORT = 300_000
"""Constraints set up and values tried in all. It is a count so that the result does not depend on the clock."""


class Clash(NamedTuple):
    constraints: list[Constraint]
    minimal: bool
    """Whether it is known that without any one of them the rest can hold."""


def find_clash(solver: Backtracker | CpSat, model: Model) -> Clash:
    """Start from the constraints that the proof used, and try to do without each. The model has no solution."""
    suspects = list(model.constraints)
    needed: set[Constraint] = set()
    minimal, effort = True, 0
    if not all(model.domains):
        return Clash([], True)
    try:
        core: set[Constraint] = set()
        solver.first(model, core=core)
        suspects = [each for each in suspects if each in core]
        while (doubted := next((each for each in suspects if each not in needed), None)) is not None:
            if effort > _EFFORT:
                return Clash(suspects, False)
            rest, core, before = [each for each in suspects if each is not doubted], set(), solver.tried
            try:
                spared = solver.first(model._replace(constraints=rest), core=core, patience=_PATIENCE) is None
            except GaveUp:
                spared = minimal = False
            effort += len(rest) + len(model.domains) + solver.tried - before
            if spared:
                suspects = [each for each in rest if each in core]
            else:
                needed.add(doubted)
    except OutOfBudget:
        minimal = False
    return Clash(suspects, minimal)
