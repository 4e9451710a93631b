"""Lazy matching: routines that, from one change, find the matches that it enabled in the order that they fire.

A match is `(reaction number, stamps, rows, carried values)`. The change is joined only with facts that are older, so a
match belongs to one change alone. The exception is a match that lost a blocker or gained its first witness; refraction
covers those.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from itertools import groupby
from operator import itemgetter

from askwhy.compiler.actions import write_actions
from askwhy.compiler.emitter import Emitter
from askwhy.compiler.linking import AgendaLinks
from askwhy.compiler.matcher import Matcher
from askwhy.compiler.patterns import Pattern
from askwhy.compiler.seeds import Seed, guard_of, is_ground
from askwhy.compiler.source import Code, Routine, tuple_of
from askwhy.language.scopes import variables
from askwhy.model.syntax import (
    Atom,
    Constant,
    Not,
    Variable,
)

_STAMPS = itemgetter(1)


def _guard_key(seed: Seed) -> object:
    guard = guard_of(seed)
    return guard and (guard.name, [arg.value for arg in guard.args if isinstance(arg, Constant)])


def search_routine(code: Code, seeds: Sequence[Seed], shrinking: Collection[str], resumable: bool) -> Routine:
    """Takes a changed row and its stamp. Returns the first match of the reactions from number `first` on, or with
    `resumable` yields them all."""
    function = Matcher(code, "row", "now", "first=0")
    function.rows, function.prefixes, function.shrinking, function.resumable = {}, {}, shrinking, resumable
    columns = [code.name("a") for _ in seeds[0].atom.args]
    function.changed_columns = columns
    function.is_present = all(seed.is_fact for seed in seeds)
    if function.is_present:
        function.write(f"if {code.rows(seeds[0].atom.name)}.get(row) != now: return")
    function.write(f"{tuple_of(columns)} = row")
    function.write("listed, yields = (), 0")
    for _, same_guard in groupby(seeds, _guard_key):
        sharing = list(same_guard)
        guarded = function.branch()
        if guard := guard_of(sharing[0]):
            guarded.strictly_older = [guard]
            guarded.each_row(guard, tuple(range(len(guard.args))))
        lookups: dict[str, str] = {}
        guarded.shared_lookups, start = None if resumable else lookups, len(guarded.lines)
        for pattern, same_pattern in groupby(sharing, lambda seed: seed.pattern):
            _write_reaction(guarded.branch(), guard, pattern, list(same_pattern))
        guarded.lines[start:start] = [(f"{' ' * guarded.indent}{b} = {lookup}", None) for lookup, b in lookups.items()]
    return code.finish(function.function)


def _write_reaction(cursor: Matcher, guard: Atom | None, pattern: Pattern, seeds: list[Seed]) -> None:
    """One test skips a reaction that comes before `first`, or whose seeds all need look-ups that found nothing."""
    heading, indent = len(cursor.lines), " " * cursor.indent
    cursor.enter("if True")
    needs = [need for together in _in_turn(seeds) for need in _search(cursor, guard, together)]
    found = f"({' or '.join(dict.fromkeys(needs))}) and " if all(needs) else ""
    cursor.lines[heading] = f"{indent}if {found}first <= {pattern.number}:", None


def _in_turn(seeds: list[Seed]) -> list[list[Seed]]:
    """One rule's seeds, in groups such that all the matches of one group fire before those of the next.

    The changed fact is the newest, so an earlier place wins, unless a fact before both places can differ.
    """
    facts = seeds[0].pattern.facts
    if not all(seed.is_fact for seed in seeds):
        return [seeds]
    for count, seed in enumerate(seeds):
        if not all(map(is_ground, facts[: facts.index(seed.atom)])):
            return [*([each] for each in seeds[:count]), seeds[count:]]
    return [[each] for each in seeds]


def _search(cursor: Matcher, shared_guard: Atom | None, seeds: Sequence[Seed]) -> list[str]:
    """Write the search from some seeds whose matches may interleave. Gives the `needed_lookup` of each."""
    needs = []

    def write(seed: Seed, statement: str, *, resumable: bool) -> bool:
        """Gives whether the loops meet the matches in the order that they fire."""
        branch, guard = cursor.branch(), guard_of(seed)
        branch.resumable = resumable
        if shared_guard and guard:
            branch.rows, branch.revocable = {}, ()
            branch.found(guard, cursor.rows[shared_guard], cursor.locals[str(shared_guard.handle)])
        with cursor.code.reusing_locals():
            branch.write(statement.format(branch.match_of(seed, guard)))
        needs.append(branch.needed_lookup)
        return list(branch.looped) == sorted(branch.looped, key=seed.pattern.facts.index)

    length, give = len(cursor.lines), "yield {}; yields += 1" if cursor.resumable else "return {}"
    if len(seeds) == 1 and write(seeds[0], give, resumable=cursor.resumable):
        return needs
    del cursor.lines[length:]
    for seed in seeds:
        write(seed, "listed = listed or []; listed.append({})", resumable=False)
    by_stamps = f"key={cursor.code.constant(_STAMPS)}"
    if cursor.resumable:
        cursor.write("if listed:")
        cursor.write(f" ordered, listed, yields = sorted(listed, {by_stamps}, reverse=True), (), yields + 1")
        validator = cursor.code.link(AgendaLinks.validator)
        cursor.write(f" yield from (match for match in ordered if {validator}(match, now))")
    else:
        cursor.write(f"if listed: return max(listed, {by_stamps})")
    return needs


def firing_routine(code: Code, pattern: Pattern) -> Routine:
    """Gives two functions of a match: whether it still holds, and one that carries out its actions."""
    holds, fire = Emitter(code, "match"), Emitter(code, "match")
    rows, stamps = [code.name("r") for _ in pattern.facts], [code.name("s") for _ in pattern.facts]
    values = [code.name("v") for _ in pattern.carried]
    for function in (holds, fire):
        function.rule, function.span = pattern.reaction, pattern.reaction.span
        function.write(f"_, {tuple_of(stamps)}, {tuple_of(rows)}, {tuple_of(values)} = match")
        for name, local in zip(pattern.carried, values, strict=True):
            function.bind(name, local)
    for fact in pattern.facts:
        for arg, known_type in zip(fact.args, code.catalogue[fact.name].types, strict=True):
            if isinstance(arg, Variable) and arg.name in fire.locals:
                fire.bind(arg.name, fire.locals[arg.name], known_type=known_type)
    write_actions(fire, pattern.actions, {handle: rows[place] for handle, place in pattern.handles.items()})
    branch = holds.branch()
    for fact, row, stamp in zip(pattern.facts, rows, stamps, strict=True):
        branch.require(f"{code.rows(fact.name)}.get({row}) == {stamp}")
    if pattern.listing is None:
        blockers = [part for part in pattern.body if isinstance(part, Not)]
        for fact, row in zip(pattern.facts, rows, strict=True):
            if variables(*fact.args) & variables(*blockers) - branch.bound:
                branch.unpack(fact, (), lambda targets, row=row: branch.write(f"{targets} = {row}"))  # type: ignore[misc]
        branch.solve(blockers)
    branch.write("return True")
    return code.finish(f"{holds.function}, {fire.function}")
