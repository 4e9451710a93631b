"""Which names the code for one decision computes itself, and which it leaves to the evaluator."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from askwhy.compiler.catalogue import Catalogue, Predicate
from askwhy.compiler.dry_run import DryRun
from askwhy.language.dependencies import calls_out, reads_in
from askwhy.language.modes import FREE
from askwhy.language.scopes import variables
from askwhy.model.program import Goal
from askwhy.model.syntax import Atom, Node

_DEEPEST_CALL = 40


class Outline(NamedTuple):
    """`inlined` are in the order of their strata. `inputs` are the questions among them that take no arguments."""

    goals: tuple[Goal, ...]
    inlined: tuple[str, ...]
    inputs: tuple[str, ...]
    explained: tuple[str, ...]
    """The inlined goals and statements."""
    reads_answers: bool
    """Whether the code reads answers other than its inputs, so that the store must have the answers too."""
    leaves_unknowns: bool
    """Whether a name that it leaves to the evaluator may be unknown."""
    dry_run: DryRun | None
    """Of the reactions, if the code includes one."""


def outline(
    catalogue: Catalogue, goals: Sequence[Goal], dry_run: DryRun | None = None, changing: Collection[str] = ()
) -> Outline:
    """What rests on the `changing` relations is never inlined, since its result would not hold after the firings."""
    declarations, dependencies = catalogue.declarations, catalogue.analysis.dependencies
    named = dict.fromkeys(goal.name for goal in goals)
    tried = dry_run.parts() if dry_run else []
    tried_names = [read.name for read, _ in reads_in(*tried)]
    beneath_trials = (part for name in dependencies.beneath(tried_names) for part in _parts(catalogue, catalogue[name]))
    if calls_out(*tried, *beneath_trials):
        # The firings would make those calls a second time.
        return outline(catalogue, goals)
    inlinable = _inlinable(catalogue, named, tried) - dependencies.resting_on(changing)
    reached = list(dict.fromkeys([*(name for name in named if not declarations[name].fields), *tried_names]))
    decisive = set(dependencies.beneath(named)) if dry_run else inlinable
    seen, inlined = set(reached), []
    for name in reached:
        if name in inlinable:
            inlined.append(name)
            fresh = [read for read in catalogue.analysis.reads[name] if read not in seen]
            seen.update(fresh)
            reached += fresh
    inlined.sort(key=lambda name: catalogue[name].level)
    plain = dict.fromkeys(name for name in inlined if not declarations[name].fields)
    kinds = {name: catalogue[name].kind for name in plain}
    explained = (name for name in plain if kinds[name] == "relation" or (kinds[name] == "value" and name in named))
    return Outline(
        tuple(goals),
        tuple(inlined),
        tuple(name for name in plain if kinds[name] == "question"),
        tuple(name for name in explained if name in decisive),
        any(catalogue[name].uncertain for name in seen.union(named).difference(plain)),
        any(catalogue[name].uncertain for name in seen.difference(inlined)),
        dry_run,
    )


def _inlinable(catalogue: Catalogue, goals: dict[str, None], tried: Sequence[Node]) -> set[str]:
    roots = [*goals, *(read.name for read, _ in reads_in(*tried))]
    beneath = [catalogue[name] for name in catalogue.analysis.dependencies.beneath(roots)]
    with_fields = {each.name for each in beneath if catalogue.declarations[each.name].fields}
    readers = (each for each in beneath if not with_fields.isdisjoint(catalogue.analysis.reads[each.name]))
    reading = [*tried, *(part for each in readers for part in _parts(catalogue, each))]
    matched = {read.name for read, _ in reads_in(*reading) if type(read) is Atom}
    depths: dict[str, int] = {}
    """How deep the calls of each inlinable name nest. Those without arguments are computed beforehand."""
    for predicate in sorted(beneath, key=lambda each: each.level):
        name, parts = predicate.name, list(_parts(catalogue, predicate))
        # What has no arguments is computed whether it is needed or not, which a call out of the rules must not be.
        if predicate.kind == "base" or predicate.cyclic or calls_out(*parts):
            continue
        # The evaluator keeps work on facts alone from one case to the next.
        is_shared = not predicate.uncertain and not predicate.direct
        if not catalogue.declarations[name].fields:
            if name in goals or not (is_shared and variables(*parts)):
                depths[name] = 0
        elif not is_shared and (name not in matched or _needs_all_arguments(catalogue, predicate)):
            depth = 1 + max((depths.get(read, 0) for read in catalogue.analysis.reads[name]), default=0)
            if depth <= _DEEPEST_CALL:
                depths[name] = depth
    return set(depths)


def _parts(catalogue: Catalogue, predicate: Predicate) -> Iterator[Node]:
    rules = (part for clause in predicate.clauses if clause.rule for part in (*clause.body, clause.value))
    return filter(None, (*rules, catalogue.declarations[predicate.name].default))


def _needs_all_arguments(catalogue: Catalogue, predicate: Predicate) -> bool:
    """If so, no condition can list its rows, which a function could not do."""
    keys = set(range(len(catalogue.declarations[predicate.name].fields)))
    modes = catalogue.analysis.modes.get(predicate.name, FREE)
    return predicate.kind == "question" or all(mode >= keys for mode in modes)
