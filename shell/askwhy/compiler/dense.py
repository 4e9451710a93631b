"""Joining dense data a set at a time.

Where the last join of a rule adds one column to the conclusion, many matches give the same row. Its buckets are then
merged as sets of bits, one for each rest of a row, so that a repeat costs no step of Python.
The data decides at run time.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from askwhy.compiler.emitter import Emitter
from askwhy.compiler.planner import Planner, can_fail
from askwhy.compiler.source import key_of
from askwhy.language.clauses import Clause
from askwhy.language.modes import bound_columns
from askwhy.language.scopes import NO_NAMES, scope_of, variables
from askwhy.model.syntax import Atom, Condition, Variable


class _Fan(NamedTuple):
    """The last join: its atom, the columns that are known by then, and the one that it adds."""

    atom: Atom
    known: tuple[int, ...]
    column: int


def _fan(cursor: Emitter, clause: Clause, seed: Atom | None, rest: Sequence[Condition]) -> _Fan | None:
    if len(rest) < (1 if seed else 2) or cursor.catalogue.is_uncertain(*clause.body):
        return None
    bound = variables(seed) if seed else NO_NAMES
    planner = Planner(cursor.catalogue, rest, scope_of(rest, bound | clause.outer))
    while planner.pending:
        last, binds = planner.take(bound)
        bound |= binds
    if not isinstance(last, Atom) or last.handle or not cursor.code.is_stored(last.name):
        return None
    columns = [column for column, arg in enumerate(last.args) if isinstance(arg, Variable) and arg.name in binds]
    known = tuple(sorted(bound_columns(last, bound - binds)))
    guards = any(can_fail(cursor.catalogue, part, bound) for part in rest[rest.index(last) :])
    if len(columns) == 1 and known and binds <= clause.outer and bound - clause.outer and not guards:
        return _Fan(last, known, columns[0])
    return None


def join_by_sets(
    cursor: Emitter, clause: Clause, seed: Atom | None, rest: Sequence[Condition], conclude: Callable[[Emitter], None]
) -> None:
    """Write the branch for dense data, if the rule has one, and leave the cursor in the branch for sparse data.

    `seed` is the atom that takes the rows in `fresh`, in a round of recursion.
    """
    fan = _fan(cursor, clause, seed, rest)
    if fan is None:
        return
    code = cursor.code
    lookups = "len(fresh)" if seed else code.constant(10**9)
    spread = cursor.keep(f"{code.link('spreader', fan.atom.name, fan.known, fan.column)}({lookups})")
    dense = cursor.branch()
    dense.enter(f"if {spread} is not None")
    masks, merged = dense.keep(f"{spread}[0]"), dense.keep("defaultdict(int)")
    fanned, key = fan.atom.args[fan.column], [fan.atom.args[column] for column in fan.known]
    others = sorted(clause.outer - variables(fanned))
    merging = dense.branch()
    if seed:
        merging.unpack(seed, (), lambda targets: merging.loop(targets, "fresh"))
    merging.solve([part for part in rest if part is not fan.atom], variables(*key).union(others))
    place = merging.keep(key_of([merging.value(arg) for arg in key]))
    merging.write(
        f"if {place} in {masks}: {merged}[{key_of([merging.locals[name] for name in others])}] |= {masks}[{place}]"
    )
    targets, bits, value = [code.name("v") for _ in others], code.name("t"), code.name("v")
    dense.loop(f"{key_of(targets)}, {bits}", f"{merged}.items()")
    for name, target in zip(others, targets, strict=True):
        dense.bind(name, target, known_type=merging.types.get(name))
    dense.loop(value, f"picked({spread}[1], {bits})")
    dense.match(fanned, value, False)
    conclude(dense)
    cursor.enter("else")
