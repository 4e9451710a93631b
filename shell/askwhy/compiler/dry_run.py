"""The part of a decision's code that tells whether the reactions must fire before the case is handed back.

It is for a base whose goals rest on nothing that a reaction changes. Firing then matters at once only if it raises an
error or calls the host. So the code works out the deductions and the matches that a run would start with. If each
match is of an *inert* reaction, one that can bring about no other match and no error, and its actions can be worked
out, firing waits until the session is read.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

from askwhy.compiler.actions import write_operands
from askwhy.compiler.catalogue import Catalogue, Predicate
from askwhy.compiler.compiled_program import CompiledProgram
from askwhy.compiler.emitter import Emitter
from askwhy.compiler.patterns import Pattern
from askwhy.compiler.planner import can_fail
from askwhy.compiler.production import MANY_SHARED
from askwhy.language.dependencies import calls_out, reads_in
from askwhy.language.scopes import NO_NAMES, pattern_variables, scope_of, variables
from askwhy.model.syntax import Action, Add, And, Assign, Atom, Condition, Node, Print, Stop, Wildcard
from askwhy.values import ANY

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


class DryRun(NamedTuple):
    deductions: tuple[Condition, ...]
    """A test of each deduction that can fail, among those that a run works out in full before anything matches."""
    trials: tuple[Trial, ...]

    def parts(self) -> list[Node]:
        """All that it evaluates."""
        tried = (part for pattern, actions in self.trials for part in (*pattern.unstamped, *(actions or ())))
        return [*self.deductions, *tried]


def dry_run_of(compiled: CompiledProgram) -> DryRun | None:
    """None if the reactions must always fire."""
    catalogue, production = compiled.catalogue, compiled.production
    built = (each for each in compiled.kept if each.name in compiled.for_reactions and each.role != "matches")
    names = dict.fromkeys(catalogue.origin(each.name) for each in built)
    fallible = [name for name in names if _is_fallible(catalogue, catalogue[name])]
    if not all(map(catalogue.is_listable, fallible)) or any(map(_has_unsure_guards, production.patterns)):
        return None
    tests = [part for pattern in production.patterns for part in pattern.unstamped if _can_fail(catalogue, part)]
    # A new row in one of these could bring about an error that the case does not start with.
    risky = set(catalogue.analysis.dependencies.beneath([*fallible, *(read.name for read, _ in reads_in(*tests))]))

    def is_inert(action: Action) -> bool:
        if isinstance(action, Add):
            only_blocks = all(read.polarity < 0 for _, read in production.readers.get(action.name, ()))
            can_merge = action in catalogue.analysis.amounts.merging_adds
            return only_blocks and action.name not in risky and not can_merge and not calls_out(action)
        return isinstance(action, Assign | Print | Stop) and not calls_out(action)

    return DryRun(
        tuple(And((Atom(name, (Wildcard(),) * catalogue[name].arity),)) for name in fallible),
        tuple(Trial(each, each.actions if all(map(is_inert, each.actions)) else None) for each in production.patterns),
    )


def _is_fallible(catalogue: Catalogue, predicate: Predicate) -> bool:
    """Whether its own rules could raise an error or call the host, or conclude a row that does not fit its types."""
    parts = (part for clause in predicate.clauses for part in (*clause.head, *clause.body))
    is_typed = any(each != ANY for each in predicate.types)
    return predicate.kind != "relation" or is_typed or any(_can_fail(catalogue, part) for part in parts)


def _has_unsure_guards(pattern: Pattern) -> bool:
    """Whether a condition can fail, and the written order cannot be followed to tell which others guard it."""
    catalogue, bound = pattern.catalogue, NO_NAMES
    scope, is_out_of_order = scope_of(pattern.unstamped, frozenset(pattern.variables)), False
    for part in pattern.unstamped:
        if (reached := catalogue.analysis.binder.after(part, bound, scope)) is None:
            is_out_of_order = True
        else:
            bound = reached
        if is_out_of_order and _can_fail(catalogue, part):
            return True
    return False


def _stages(pattern: Pattern) -> list[Sequence[Condition]]:
    """The conditions, cut after each that can fail. A real match may run it before any that are written later."""
    parts = pattern.unstamped
    ends = [n for n, part in enumerate(parts[:-1], 1) if _can_fail(pattern.catalogue, part)]
    return [parts[start:end] for start, end in pairwise([0, *ends, len(parts)])]


def _can_fail(catalogue: Catalogue, node: Node) -> bool:
    return can_fail(catalogue, node, variables(node))


def write_dry_run(cursor: Emitter, dry_run: DryRun) -> None:
    """The code raises `Fires` if the reactions must fire, and whatever error it meets on the way."""
    fires = f"raise {cursor.code.constant(Fires)}"
    for deduction in dry_run.deductions:
        branch = cursor.branch()
        branch.solve([deduction])
        branch.write("pass")
    matches = cursor.keep("(0)")
    for pattern, actions in dry_run.trials:
        branch = cursor.branch()
        branch.rule, branch.span = pattern.reaction, pattern.reaction.span
        # With all its variables wanted, every match comes up, and none hides an error in another.
        wanted = scope_of(pattern.unstamped, frozenset(pattern.variables))
        for stage in _stages(pattern):
            branch.solve(stage, wanted, before=partial(_refuse_scan, branch, pattern, fires))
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
