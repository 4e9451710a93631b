"""Semi-naive rounds for a group of recursive relations."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from askwhy.compiler.catalogue import Predicate
from askwhy.compiler.deductions import entered, head_row
from askwhy.compiler.emitter import Emitter
from askwhy.compiler.planner import Planner
from askwhy.compiler.source import Code, Routine, key_of, tuple_of
from askwhy.language.clauses import Clause
from askwhy.language.modes import bound_columns
from askwhy.language.scopes import variables
from askwhy.model.syntax import Atom, Condition, Or, Variable, conjuncts


def focused(body: Sequence[Condition], names: Collection[str]) -> Iterator[tuple[Atom, tuple[Condition, ...]]]:
    """Each atom on one of the names, with the rest of the body; an `or` around it is cut down to its side."""
    for place, part in enumerate(body):
        before, after = tuple(body[:place]), tuple(body[place + 1 :])
        if isinstance(part, Atom) and part.name in names:
            yield part, before + after
        elif isinstance(part, Or):
            for side in part.parts:
                for atom, rest in focused(conjuncts(side), names):
                    yield atom, before + rest + after


def rounds_routine(code: Code, group: Sequence[str]) -> Routine:
    """Gives a function for the first round, and then for each relation one that joins its new rows.

    Each adds what it finds to `found[name]`, and leaves the tables as they are.
    """
    code.tables = members = frozenset(group)
    first = Emitter(code, "found", "rank")
    steps = {name: Emitter(code, "fresh", "found", "rank") for name in group}
    for name in group:
        predicate = code.catalogue[name]
        for clause in predicate.clauses:
            if not any(isinstance(part, Atom) and part.name in members for part in clause.body):
                branch = entered(first, clause, {})
                found = branch.keep(f"found[{code.constant(name)}]")
                branch.solve(clause.body, clause.outer, each_once=True)
                _conclude(branch, predicate, clause, found)
            for atom, rest in focused(clause.body, members):
                _join(entered(steps[atom.name], clause, {}), predicate, clause, atom, rest)
    functions = [first, *steps.values()]
    for function in functions:
        function.write("pass")
    return code.finish(tuple_of(function.function for function in functions))


def _conclude(branch: Emitter, predicate: Predicate, clause: Clause, found: str) -> None:
    row = branch.keep(head_row(branch, predicate, clause))
    if predicate.uncertain:
        branch.write(f"conclude({found}, {row}, {branch.verdict})")
    else:
        branch.write(f"if {row} not in {branch.code.link('stamped', predicate.name)}: {found}[{row}] = rank")


def _join(cursor: Emitter, predicate: Predicate, clause: Clause, atom: Atom, rest: Sequence[Condition]) -> None:
    found = cursor.keep(f"found[{cursor.code.constant(predicate.name)}]")
    if cursor.catalogue[atom.name].uncertain:
        cursor.each_uncertain(atom, "fresh", filtered=False)
    else:
        if not predicate.uncertain and (last := _fanning_atom(cursor, clause, atom, rest)):
            _join_by_sets(cursor, predicate, clause, atom, rest, found, *last)
        cursor.unpack(atom, (), lambda targets: cursor.loop(targets, "fresh"))
    cursor.solve(rest, clause.outer, each_once=True)
    _conclude(cursor, predicate, clause, found)


def _fanning_atom(
    cursor: Emitter, clause: Clause, atom: Atom, rest: Sequence[Condition]
) -> tuple[Atom, tuple[int, ...], int] | None:
    """The last join, if all it adds is one column of the head: that atom, its known columns and that column."""
    bound = variables(atom)
    planner = Planner(cursor.catalogue, rest, variables(atom, *rest))
    if not rest or not all(isinstance(part, Atom) and cursor.code.is_stored(part.name) for part in rest):
        return None
    while planner.pending:
        last, binds = planner.take(bound)
        bound |= binds
    assert isinstance(last, Atom)
    columns = [column for column, arg in enumerate(last.args) if isinstance(arg, Variable) and arg.name in binds]
    known = tuple(sorted(bound_columns(last, bound - binds)))
    if len(columns) == 1 and known and binds <= clause.outer and bound - clause.outer:
        return last, known, columns[0]
    return None


def _join_by_sets(
    cursor: Emitter,
    predicate: Predicate,
    clause: Clause,
    atom: Atom,
    rest: Sequence[Condition],
    found: str,
    last: Atom,
    known: tuple[int, ...],
    column: int,
) -> None:
    """On dense data, merge whole buckets for each rest of a row, so that a repeat costs no Python step.

    Leaves the cursor in the branch for sparse data.
    """
    code = cursor.code
    spread = cursor.keep(f"{code.link('spreader', last.name, known, column)}(len(fresh))")
    dense = cursor.branch()
    dense.enter(f"if {spread} is not None")
    merged = dense.keep("{}")
    fanned = last.args[column]
    others = sorted(clause.outer - variables(fanned))
    merging = dense.branch()
    merging.unpack(atom, (), lambda targets: merging.loop(targets, "fresh"))
    merging.solve([part for part in rest if part is not last], variables(last))
    values = merging.keep(f"{spread}.get({key_of([merging.value(last.args[place]) for place in known])})")
    merging.require(f"{values} is not None")
    key = merging.keep(key_of([merging.locals[name] for name in others]))
    merging.write(f"if {key} in {merged}: {merged}[{key}].update({values})")
    merging.write(f"else: {merged}[{key}] = {values}.copy()")
    targets, value = [code.name("v") for _ in others], code.name("v")
    dense.loop(f"{key_of(targets)}, {values}", f"{merged}.items()")
    for name, target in zip(others, targets, strict=True):
        dense.bind(name, target, known_type=merging.types.get(name))
    dense.loop(value, values)
    dense.match(fanned, value, False)
    _conclude(dense, predicate, clause, found)
    cursor.enter("else")
