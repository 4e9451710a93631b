"""Code that sums up many rows."""

from __future__ import annotations

from typing import TYPE_CHECKING

from askwhy.compiler.runtime import AGGREGATES
from askwhy.compiler.source import tuple_of
from askwhy.language.dependencies import calls_out, read_names
from askwhy.language.modes import key_columns
from askwhy.language.scopes import variables
from askwhy.model.syntax import Aggregate, Atom, Compare, Constant, Variable, conjuncts

if TYPE_CHECKING:
    from askwhy.compiler.emitter import Emitter


def aggregate_code(cursor: Emitter, aggregate: Aggregate) -> str:
    if tallied := _tallied(cursor, aggregate):
        return tallied
    helper, call = cursor.helper(aggregate)
    unsure = helper.may_be_unknown(aggregate)
    terms = helper.keep("[]")
    doubts = helper.keep("[]") if unsure else None
    branch = helper.branch()
    branch.counting = True
    branch.solve(conjuncts(aggregate.over), variables(aggregate.term))
    if branch.verdict != "True":
        branch.write(f"if {branch.verdict} is not True: {doubts}.append({branch.verdict})")
    branch.write(f"{terms}.append({branch.value(aggregate.term)})")
    if unsure:
        helper.write(f"if {doubts}: return Unknown('compute', {doubts})")
    if aggregate.distinct:
        terms = f"list(dict.fromkeys({terms}))"
    helper.write(f"return {cursor.code.constant(AGGREGATES[aggregate.function])}({terms})")
    return call


def _tallied(cursor: Emitter, aggregate: Aggregate) -> str | None:
    """Code for an aggregate whose terms each follow from one stored row alone, which a tally can then keep up."""
    parts = conjuncts(aggregate.over)
    atoms = [part for part in parts if read_names(part)]
    if not cursor.code.tallies or aggregate.function == "list" or len(atoms) != 1:
        return None
    atom = atoms[0]
    if not isinstance(atom, Atom) or not cursor.code.is_stored(atom.name) or cursor.may_be_unknown(aggregate):
        return None
    if not variables(aggregate) & cursor.bound <= variables(atom) or any(map(calls_out, parts)):
        return None
    known = key_columns(atom, cursor.bound)
    terms_of = cursor.new_function("row")
    terms = terms_of.keep("[]")
    branch = terms_of.branch()
    branch.counting = True
    branch.unpack(atom, (), lambda targets: branch.write(f"{targets} = row"))
    branch.solve([part for part in parts if part is not atom], variables(aggregate.term))
    branch.write(f"{terms}.append({branch.value(aggregate.term)})")
    terms_of.write(f"return {terms}")
    tally = cursor.code.link("tally", aggregate, atom.name, known)
    return f"{tally}({terms_of.function}, {tuple_of(cursor.value(atom.args[column]) for column in known)})"


def beyond_extreme(cursor: Emitter, atom: Atom, compare: Compare) -> str | None:
    """Whether some stated row is beyond a bound, as in "no other is greater", from the extreme of its column."""
    own, limit = (
        (compare.left, compare.right) if variables(compare.right) <= cursor.bound else (compare.right, compare.left)
    )
    free = [n for n, arg in enumerate(atom.args) if isinstance(arg, Variable) and arg.name not in cursor.locals]
    if cursor.catalogue[atom.name].kind != "base" or atom.handle or compare.operator in ("=", "!=") or len(free) != 1:
        return None
    if not isinstance(own, Variable) or variables(own) != variables(atom.args[free[0]]):
        return None
    if not isinstance(limit, Variable | Constant) or not variables(limit) <= cursor.bound:
        return None
    known = key_columns(atom, cursor.bound)
    pick = max if (compare.operator[0] == ">") == (own is compare.left) else min
    key, found = tuple_of(cursor.value(atom.args[column]) for column in known), cursor.code.name("t")
    left, right = (found if side is own else cursor.value(side) for side in (compare.left, compare.right))
    extreme = cursor.code.link("extreme", atom.name, pick, free[0], known)
    return f"(({found} := {extreme}({key})) is not None and {left} {compare.operator} {right})"
