"""Filters, like Rete's alpha tests, that push a change on the agenda unless it clearly enables no match."""

from __future__ import annotations

from collections.abc import Collection
from functools import cache

from askwhy.compiler.emitter import Emitter
from askwhy.compiler.linking import AgendaLinks
from askwhy.compiler.seeds import Seed, guard_of, indexed_columns, is_ground
from askwhy.compiler.source import Code, Routine
from askwhy.language.modes import key_columns
from askwhy.language.scopes import scope_of, variables
from askwhy.model.syntax import Atom, Constant, Variable, Wildcard


def change_filter_routine(
    code: Code, table: str, removed: bool, levels: dict[int, list[Seed]], shrinking: Collection[str]
) -> Routine:
    """The routine takes a changed row and its stamp. A change is joined only with older facts."""
    function = Emitter(code, "row", "now")
    if removed:
        function.write(f"new = {code.link(AgendaLinks.changing_table, table)}.replacement")
    is_present = cache(function.keep)
    for level, seeds in levels.items():
        by_guard: dict[str, list[list[str]]] = {}
        for seed in seeds:
            guard = guard_of(seed)
            present = is_present(f"{function.row_of(guard)} in {code.rows(guard.name)}") if guard else "True"
            tests = _tests(function.branch(), seed, removed, shrinking)
            if seed.witness_key is not None:
                # It runs ahead of the rest, which stop at the first seed that passes.
                note = code.link(AgendaLinks.witness_noter, table, seed.witness_key)
                tests = [function.keep(" and ".join([present, *tests, f"{note}(row, now)"]))]
            by_guard.setdefault(present, []).append(tests)
        wanted = " or ".join(f"{present} and {_any_of(ways)}" for present, ways in by_guard.items())
        # A session binds only the searches that it comes to need.
        held = code.link(AgendaLinks.search_holder, level, table, removed)
        search = f"{held}.search or {held}.bind()"
        function.write(f"if {wanted}: {code.link(AgendaLinks.stacker, level)}((now, {search}, row, None, None))")
    return code.finish(function.function)


def _any_of(ways: list[list[str]]) -> str:
    """Code for whether all the tests of any one way pass. Ways that start with the same test share it."""
    if not all(ways):
        return "True"
    rests: dict[str, list[list[str]]] = {}
    for way in ways:
        if not any(set(other) < set(way) for other in ways):
            rests.setdefault(way[0], []).append(way[1:])
    return f"({' or '.join(f'{first} and {_any_of(rest)}' for first, rest in rests.items())})".replace(" and True", "")


def _tests(cursor: Emitter, seed: Seed, removed: bool, shrinking: Collection[str]) -> list[str]:
    tests = []
    for column, arg in enumerate(seed.atom.args):
        if isinstance(arg, Constant):
            tests.append(f"row[{column}] == {cursor.value(arg)}")
        elif isinstance(arg, Variable):
            cursor.bind(arg.name, f"row[{column}]")
    others = (fact.name for fact in seed.pattern.facts if fact.name != seed.atom.name and not is_ground(fact))
    tests += map(cursor.code.rows, dict.fromkeys(others if guard_of(seed) is None else ()))
    if removed:
        return [*tests, _is_not_replaced(seed.atom), *_is_last_blocker(cursor, seed)]
    if seed.witness_key is not None:
        return tests
    partner = next((fact for fact in seed.pattern.facts if fact is not seed.atom and not is_ground(fact)), None)
    if partner and variables(*partner.args) & cursor.bound:
        known = key_columns(partner, cursor.bound)
        if len(known) < len(partner.args):
            tests.append(cursor.bucket(partner, indexed_columns(partner, known, shrinking)))
    return tests


def _is_not_replaced(blocker: Atom) -> str:
    """A `change` that keeps all the fields that a blocker reads leaves the same matches blocked."""
    read = [column for column, arg in enumerate(blocker.args) if not isinstance(arg, Wildcard)]
    return f"({' or '.join(['new is None', *(f'new[{column}] != row[{column}]' for column in read)])})"


def _is_last_blocker(cursor: Emitter, seed: Seed) -> list[str]:
    """While another row blocks the same matches, it is that row's removal which will enable them."""
    atom = seed.atom
    shared = scope_of(seed.pattern.body, seed.pattern.wanted)
    own = [arg.name for arg in atom.args if isinstance(arg, Variable) and arg.name not in shared]
    known = key_columns(atom, cursor.bound & shared)
    if seed.tests or len(set(own)) < len(own) or len(known) == len(atom.args):
        return []
    return [f"len({cursor.bucket(atom, known)}) == 1"]
