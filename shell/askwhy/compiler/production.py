"""A program's reactions, compiled: which tables they watch, at which priorities, and with what code."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, cached_property

from askwhy.compiler import reactions
from askwhy.compiler.change_filters import change_filter_routine
from askwhy.compiler.footprints import Access, Footprint, Guard, footprint_of, reads_of
from askwhy.compiler.linking import EvaluatorLinks
from askwhy.compiler.patterns import Pattern
from askwhy.compiler.seeds import Seed, is_ground, seeds_of
from askwhy.compiler.source import Routine
from askwhy.model.syntax import HostCall, walk

MANY_SHARED = 200
"""From so many of a base's own facts in one relation, it pays to know which of them can start a match."""


class Production:
    """A level is the rank of a priority, 0 for the highest. `write` compiles a routine, and `value` that of a value."""

    def __init__(
        self,
        patterns: Sequence[Pattern],
        shrinking: Sequence[str],
        write: Callable[..., Routine],
        value: Callable[[str], Routine],
    ) -> None:
        self.patterns = patterns
        self._shrinking = shrinking
        self._write, self._value = write, value
        priorities = sorted({pattern.reaction.priority for pattern in patterns}, reverse=True)
        levels = {priority: level for level, priority in enumerate(priorities)}
        self.levels = len(levels)
        self.level_of = [levels[pattern.reaction.priority] for pattern in patterns]
        self.has_listings = any(pattern.listing for pattern in patterns)
        self.calling_host = {each.number for each in patterns if HostCall in map(type, walk(*each.actions))}
        self.observed = {pattern.number for pattern in patterns if pattern.is_observed}
        """The reactions whose firings keep the values that they read and the calls that they made, to explain them."""
        self.seeds: dict[tuple[str, bool], dict[int, list[Seed]]] = {}
        """By table and whether a row is removed from it, and then by level."""
        for pattern, level in zip(patterns, self.level_of, strict=True):
            for seed, removed in seeds_of(pattern):
                self.seeds.setdefault((seed.atom.name, removed), {}).setdefault(level, []).append(seed)
        self.witnessed = {
            (level, table, removed)
            for (table, removed), by_level in self.seeds.items()
            for level, seeds in by_level.items()
            if any(seed.witness_key is not None for seed in seeds)
        }
        """The searches that start from a witness."""
        self.change_filter, self.firing = cache(self._change_filter), cache(self._firing)
        self.search, self.walk = cache(self._search), cache(self._walk)

    @cached_property
    def footprints(self) -> Sequence[Footprint]:
        return [footprint_of(pattern) for pattern in self.patterns]

    @cached_property
    def readers(self) -> dict[str, list[tuple[int, Access]]]:
        """For each relation, the reactions that read it, with each place."""
        found: dict[str, list[tuple[int, Access]]] = {}
        for number, footprint in enumerate(self.footprints):
            for read in footprint.reads:
                found.setdefault(read.name, []).append((number, read))
        return found

    @cached_property
    def guards(self) -> dict[int, list[Guard]]:
        """What each listed reaction reads besides the facts that it matches."""
        found = {}
        for pattern in (each for each in self.patterns if each.listing):
            parts = [part for part in pattern.body if part not in pattern.facts]
            reads = reads_of(pattern.catalogue, parts, pattern.variables)
            found[pattern.number] = [Guard(read, pattern.listed_columns) for read in reads]
        return found

    @cached_property
    def removals_that_enable(self) -> frozenset[str]:
        """The relations from which a removal can enable a listed match."""
        reads = [guard.read for guards in self.guards.values() for guard in guards if guard.read.polarity <= 0]
        return frozenset(read.name for read in reads if not read.is_question)

    def _change_filter(self, table: str, removed: bool) -> Routine:
        return self._write(change_filter_routine, table, removed, self.seeds[table, removed], self._shrinking)

    def _search(self, level: int, table: str, removed: bool) -> Routine:
        return self._write(reactions.search_routine, self.seeds[table, removed][level], self._shrinking, False)

    def _walk(self, number: int, table: str, removed: bool) -> Routine:
        """Like `search` for one reaction, but it yields all the matches."""
        seeds = [seed for seed in self.seeds[table, removed][self.level_of[number]] if seed.pattern.number == number]
        return self._write(reactions.search_routine, seeds, self._shrinking, True)

    def _firing(self, number: int) -> Routine:
        return self._write(reactions.firing_routine, self.patterns[number], repeats=True)

    def compile_ahead(self) -> None:
        """Compile what any run needs, so that the first one is as quick as the rest."""
        for (table, removed), levels in self.seeds.items():
            self.change_filter(table, removed)
            for level, seeds in levels.items():
                self.search(level, table, removed)
                for seed in seeds:
                    if not removed and is_ground(seed.atom) and len(seed.pattern.facts) > 1:
                        self.walk(seed.pattern.number, table, removed)
        routines = [self.firing(pattern.number) for pattern in self.patterns]
        values: set[str] = set()
        for routine in routines:
            called = {str(link.args[0]) for link in routine.links if link.method is EvaluatorLinks.direct} - values
            values |= called
            routines += map(self._value, sorted(called))
