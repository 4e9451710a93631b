"""Routines that find which conclusions a changed row can affect, so that only those are worked out again.

A trigger joins the row with the stored, positive conditions around the place that reads it, and marks the columns
of the conclusion that this binds. It may mark too much but never too little. It runs after a row is added and before
one is removed, so every match is seen by the last change that makes it or the first that breaks it.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from askwhy.compiler.aggregates import return_terms
from askwhy.compiler.catalogue import Catalogue, Predicate
from askwhy.compiler.emitter import Emitter
from askwhy.compiler.extremes import extreme_of
from askwhy.compiler.gates import Gate, gate_of
from askwhy.compiler.inversion import inversions
from askwhy.compiler.linking import MaintenanceLinks
from askwhy.compiler.planner import can_fail
from askwhy.compiler.source import Code, Routine, tuple_of
from askwhy.language.clauses import Clause
from askwhy.language.dependencies import Read, calls_out, read_names, reads_in
from askwhy.language.modes import key_columns
from askwhy.language.scopes import ENCLOSING, NO_NAMES, Names, level_nodes, pattern_variables, scope_of, variables
from askwhy.model.syntax import (
    Aggregate,
    Atom,
    Condition,
    Constant,
    Expression,
    Holds,
    Lookup,
    Node,
    Not,
    Or,
    Reference,
    Truth,
    Variable,
    Wildcard,
    conjuncts,
)
from askwhy.values import TRUE

_MOST_JOINED = 1


class Place(NamedTuple):
    """Where a clause reads a name. `around` are the conditions that must hold for that to matter."""

    read: Read
    around: tuple[Condition, ...]
    effect: int
    """1 if the change can only make matches, -1 if it can only break them, and 0 if it can do either."""
    key: tuple[int, ...] | None = None
    """If it only asks whether any row has some key, the columns of that key."""


def readers_of(catalogue: Catalogue, names: Iterable[str]) -> dict[str, list[tuple[Predicate, Clause]]]:
    """For each name, the clauses among those of `names` that read it."""
    found: dict[str, list[tuple[Predicate, Clause]]] = {}
    for name in names:
        predicate = catalogue[name]
        for clause in (*catalogue.forward_clauses(name), *default_clause(catalogue, name)):
            reads = reads_in(*clause.body, *filter(None, [clause.value]))
            for source in dict.fromkeys(source for read, _ in reads for source in _sources(catalogue, read)):
                found.setdefault(source, []).append((predicate, clause))
    return found


def default_clause(catalogue: Catalogue, name: str) -> list[Clause]:
    declaration = catalogue.declarations.get(name)
    if declaration is None or declaration.default is None:
        return []
    default = catalogue.analysis.normaliser.expression(declaration.default, frozenset(declaration.field_names))
    return [Clause(name, tuple(map(Variable, declaration.field_names)), (), default)]


def _sources(catalogue: Catalogue, read: Read) -> tuple[str, ...]:
    may_list = (
        catalogue[read.name].kind == "value" and catalogue.has_listing(read.name) and not isinstance(read, Lookup)
    )
    return (read.name, catalogue.listing_of(read.name)) if may_list else (read.name,)


def _reads(
    catalogue: Catalogue, parts: Sequence[Node], around: tuple[Condition, ...], scope: Names, effect: int
) -> Iterator[Place]:
    conditions = [part for part in parts if isinstance(part, Condition)]
    scope = scope_of(conditions, scope)
    usable = {part: kept for part in conditions if (kept := _usable(catalogue, part, scope))}
    for part in parts:
        beside = around + tuple(kept for other, kept in usable.items() if other is not part)
        if isinstance(part, Or):
            for side in part.parts:
                yield from _reads(catalogue, conjuncts(side), beside, scope, effect)
            continue
        for node in level_nodes(part):
            if isinstance(node, Read):
                yield Place(node, beside, effect if node is part else 0)
            elif isinstance(node, Not) and (sought := _sought_row(node, scope)):
                yield Place(sought, beside, -effect if node is part else 0, key_columns(sought, scope))
            elif isinstance(node, ENCLOSING):
                assert isinstance(node, Not | Truth | Aggregate)
                inner = node.over if isinstance(node, Aggregate) else node.condition
                yield from _reads(catalogue, conjuncts(inner), beside, scope, -effect if node is part else 0)


def _sought_row(negation: Not, scope: Names) -> Atom | None:
    """The atom of `not p(?x, _)`, in which each argument is given or is a blank."""
    parts = [part for part in conjuncts(negation.condition) if not _is_always_true(part)]
    return parts[0] if len(parts) == 1 and isinstance(parts[0], Atom) and variables(parts[0]) <= scope else None


def _is_always_true(condition: Condition) -> bool:
    return (
        isinstance(condition, Holds)
        and isinstance(condition.expression, Constant)
        and condition.expression.value is TRUE
    )


def _usable(catalogue: Catalogue, condition: Condition, scope: Names) -> Condition | None:
    """A condition that a trigger can run without working anything out, and that holds wherever this one might."""
    if isinstance(condition, Atom):
        predicate = catalogue[condition.name]
        if predicate.kind != "base" and not (predicate.kind == "relation" and predicate.kept):
            return None
        return Atom(condition.name, _without(condition.args, predicate.open_columns))
    impure = read_names(condition) or calls_out(condition)
    return None if impure or not variables(condition) <= scope else condition


def _without(args: Sequence[Expression], columns: frozenset[int]) -> tuple[Expression, ...]:
    return tuple(
        arg if column not in columns and isinstance(arg, Variable | Constant) else Wildcard()
        for column, arg in enumerate(args)
    )


def trigger_routine(
    code: Code, source: str, columns: tuple[int, ...], readers: Sequence[tuple[Predicate, Clause]], *, change: int
) -> Routine:
    """Takes those columns of a changed row. `change` is 1 if it came, -1 if it goes, and 0 if that is not known."""
    catalogue = code.catalogue
    function = Emitter(code, "row", "now")
    for reader, clause in readers:
        if source in reader.group and not reader.kept:
            continue
        parts = [*clause.body, *filter(None, [clause.value])]
        gate = gate_of(catalogue, reader, clause)
        ungated = {id(read) for read, _ in reads_in(*(part for part in parts if part not in gate))} if gate else ()
        if _picks_extreme(reader, clause, source):
            _mark_all(function, reader, clause)
            continue
        for place in _reads(catalogue, parts, (), clause.outer, change):
            if source in _sources(catalogue, read := place.read):
                args = () if isinstance(read, Reference) else _without(read.args, catalogue[source].open_columns)
                seed = Atom(source, tuple(args[column] if column < len(args) else Wildcard() for column in columns))
                is_one_row = change != 0 and catalogue[source].kind == "base"
                place = place._replace(read=seed, key=place.key if is_one_row else None)
                _mark(function, reader, clause, place, () if id(read) in ungated else gate)
    function.write("pass")
    return code.finish(function.function)


def _picks_extreme(reader: Predicate, clause: Clause, source: str) -> bool:
    """Whether a reaction matches only a relation's least or greatest rows, so that any change affects all."""
    atoms = [part for part in clause.body if isinstance(part, Atom) and part.name == source]
    scope = scope_of(clause.body, clause.outer)
    return reader.role == "matches" and any(extreme_of(atom, clause.body, NO_NAMES, scope) for atom in atoms)


def _mark_all(function: Emitter, reader: Predicate, clause: Clause) -> None:
    branch = function.branch()
    _require_guards(branch, clause.body)
    marks = function.code.link(MaintenanceLinks.marks, reader.name, (), False)
    branch.write(f"if not {marks}: {marks}.mark(())")


def _require_guards(branch: Emitter, conditions: Iterable[Condition]) -> None:
    """A reaction has no matches to keep current while a fact such as its phase is absent."""
    for part in conditions:
        is_ground = isinstance(part, Atom) and all(isinstance(arg, Constant) for arg in part.args)
        if isinstance(part, Atom) and is_ground and branch.catalogue[part.name].kind == "base":
            branch.require(f"{branch.row_of(part)} in {branch.code.rows(part.name)}")


def _mark(function: Emitter, reader: Predicate, clause: Clause, place: Place, gate: Gate) -> None:
    """If there is a `gate`, the place is inside it."""
    code, catalogue = function.code, function.catalogue
    assert isinstance(place.read, Atom)
    width = len(place.read.args)
    given = pattern_variables(*place.read.args)
    joined = [] if reader.group and not reader.kept else _connected(catalogue, place.around, given)
    if reader.role == "matches" and sum(isinstance(part, Atom) for part in joined) > _MOST_JOINED:
        # Recomputing the matches joins these again, and with the tests that a trigger has to leave out.
        joined = []
    bound = catalogue.analysis.binder.closure(joined, given, variables(*joined))[0]
    columns = tuple(
        column
        for column, arg in enumerate(clause.head)
        if (isinstance(arg, Constant) or arg.name in bound) and not (reader.kept and column in reader.open_columns)
    )
    key = [clause.head[column] for column in columns]
    suspect = bool(reader.group) and place.effect < 1
    branch = function.branch()
    risky = any(can_fail(catalogue, part, bound) for part in joined)
    if risky:
        branch.enter("try")
    targets = [code.name("v") for _ in range(width)]
    branch.write(f"{tuple_of(targets)} = row")
    for arg, target in zip(place.read.args, targets, strict=True):
        branch.match(arg, target, False)
    if reader.role == "matches" and not gate:
        _require_guards(branch, place.around)
        whole = code.link(MaintenanceLinks.marks, reader.name, (), False)
        branch.require(f"not {whole}")
    if place.key is not None and len(place.key) < width:
        # Only the first row to come with a key, or the last to go, changes whether there is one.
        branch.require(f"len({branch.bucket(place.read, place.key)}) == 1")
    branch.solve(joined, pattern_variables(*key), each_once=True)
    behind_gate = gate and code.link(MaintenanceLinks.gate, reader.name, gate)
    marks = behind_gate or code.link(MaintenanceLinks.marks, reader.name, columns, suspect)
    marked = branch.keep(tuple_of(map(branch.value, key)))
    if reader.group and reader.kept and not suspect and len(columns) == reader.arity:
        # A row that is there needs no new proof. If it is withdrawn later, it is tried again then.
        branch.require(f"{marked} not in {code.rows(reader.name)}")
    branch.write(f"if not {marks}: {marks}.wake()")
    branch.write(f"{marks}[{marked}] = None")
    if risky:
        # Its guards may have been left out, so the error proves nothing. Working everything out will tell.
        function.write(
            f"except Exception: {behind_gate or code.link(MaintenanceLinks.marks, reader.name, (), suspect)}.mark(())"
        )


def joined_routine(code: Code, aggregate: Aggregate, atom: Atom, group: Sequence[str]) -> Routine:
    """Takes a row of one of the atoms that an aggregate joins, and gives the group and the term of each match of it."""
    function = Emitter(code, "row")
    return_terms(function, aggregate, atom, group)
    return code.finish(function.function)


def _connected(catalogue: Catalogue, around: Sequence[Condition], given: Names) -> list[Condition]:
    """The conditions that the changed row narrows. The others would only multiply the work."""
    after = catalogue.analysis.binder.after
    scope = variables(*around)
    chosen: set[Condition] = set()
    bound, growing = given, True
    while growing:
        growing = False
        in_atoms = variables(*(part for part in around if isinstance(part, Atom)))
        bound |= {name for name, _, _ in inversions(around, bound) if name in in_atoms}
        for part in around:
            if part not in chosen and variables(part) & bound and (reached := after(part, bound, scope)) is not None:
                chosen.add(part)
                bound, growing = reached, True
        if not growing:
            # A test may be all that ties another relation to the row.
            tied = variables(*(part for part in around if part not in chosen and variables(part) & bound)) - bound
            atom = next((part for part in around if isinstance(part, Atom) and variables(part) & tied), None)
            if atom:
                chosen.add(atom)
                bound, growing = bound | variables(atom), True
    return [part for part in around if part in chosen]
