"""The part of a decision's code that tells whether the reactions must fire before the case is handed back.

It is for a base whose goals rest on nothing that a reaction changes. Firing then matters at once only if it raises an
error or calls the host. So the code finds the matches that the case starts with. If each of them is of an *inert*
reaction, one that can enable no other match, and its actions can be worked out, firing waits until the session is read.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from askwhy.compiler.actions import write_operands
from askwhy.compiler.catalogue import Catalogue
from askwhy.compiler.emitter import Emitter
from askwhy.compiler.patterns import Pattern
from askwhy.compiler.production import MANY_SHARED, Production
from askwhy.language.dependencies import calls_out
from askwhy.language.scopes import pattern_variables
from askwhy.model.syntax import Action, Add, Assign, Atom, Condition, Print, Stop

MOST_MATCHES = 1000
"""A case with more is fired at once, so that the limit on firings applies to it."""


class Fires(Exception):
    """Ends a dry run at a match that cannot wait."""


class MustFire(NamedTuple):
    """A decision's two results, for a case whose reactions cannot wait."""

    goals: Any
    others: Any


class Trial(NamedTuple):
    """One reaction in a dry run. `actions` is None unless it is inert."""

    pattern: Pattern
    actions: Sequence[Action] | None


def trials_of(catalogue: Catalogue, production: Production) -> tuple[Trial, ...]:
    def is_inert(action: Action) -> bool:
        if isinstance(action, Add):
            only_blocks = all(read.polarity < 0 for _, read in production.readers.get(action.name, ()))
            return only_blocks and action not in catalogue.analysis.amounts.merging_adds and not calls_out(action)
        return isinstance(action, Assign | Print | Stop) and not calls_out(action)

    return tuple(
        Trial(each, each.actions if all(map(is_inert, each.actions)) else None) for each in production.patterns
    )


def write_dry_run(cursor: Emitter, trials: Sequence[Trial]) -> None:
    """The code raises `Fires` if the reactions must fire, and whatever error it meets on the way."""
    fires = f"raise {cursor.code.constant(Fires)}"
    matches = cursor.keep("(0)")
    for pattern, actions in trials:
        branch = cursor.branch()
        branch.rule, branch.span = pattern.reaction, pattern.reaction.span
        # With all its variables wanted, every match comes up, and none hides an error in another.
        wanted = frozenset(pattern.variables)
        branch.solve(pattern.unstamped, wanted, before=partial(_refuse_scan, branch, pattern, fires))
        if branch.verdict != "True":
            branch.require(f"{branch.verdict} is True")
            branch.verdict = "True"
        if actions is None:
            branch.write(fires)
        else:
            branch.write(f"if ({matches} := {matches} + 1) > {MOST_MATCHES}: {fires}")
            write_operands(branch, actions)


def _refuse_scan(cursor: Emitter, pattern: Pattern, fires: str, condition: Condition) -> None:
    """The agenda knows which of many shared facts can start a lazy match, and so is quicker than a scan of them."""
    if (
        pattern.listing
        or not isinstance(condition, Atom)
        or cursor.catalogue.sizes.get(condition.name, 0) < MANY_SHARED
    ):
        return
    if (names := pattern_variables(*condition.args)) and names.isdisjoint(cursor.bound):
        cursor.write(fires)
