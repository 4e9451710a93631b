"""Conflict resolution: by priority, then recency, then the order of the rules.

Matching is lazy, as in LEAPS: each priority has a stack of changes, and a change is searched for matches only when it
comes to the top. The matches of a compound condition are instead listed by truth maintenance, and wait in a heap.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from heapq import heapify, heappop, heappush
from itertools import count
from operator import itemgetter
from typing import TYPE_CHECKING, Any, TypeAlias

from askwhy.compiler.linking import AgendaLinks
from askwhy.compiler.production import MANY_SHARED
from askwhy.compiler.source import Routine
from askwhy.engine.changes import Log
from askwhy.engine.recency import Recency
from askwhy.engine.searches import Entry, JoinCache, Search, Searches, SearchHolder
from askwhy.engine.store import Match, Store
from askwhy.engine.table import Columns, Hook, Table
from askwhy.model.limits import Limits
from askwhy.values import Row, in_order, sort_key

if TYPE_CHECKING:
    from askwhy.engine.reasoner import Reasoner

Listed: TypeAlias = tuple[int, int, list[int], Any, Row]
"""In firing order: time, reaction and stamps (the first and last negated), a tie-break, then the listing's row."""

_SPARE_ENTRIES = 2048
_MANY_CHANGES = 200


class Level:
    __slots__ = ("listed", "stack")

    def __init__(self) -> None:
        self.stack: list[Entry] = []
        self.listed: list[Listed] = []


class Agenda(AgendaLinks):
    def __init__(self, reasoner: Reasoner) -> None:
        self.reasoner = reasoner
        self.store = reasoner.store
        self.compiled = compiled = reasoner.store.compiled
        self.patterns = compiled.patterns
        self.production = compiled.production
        self._level_of = self.production.level_of
        self.levels = [Level() for _ in range(self.production.levels)]
        self._stacks = [level.stack for level in self.levels]
        listing = sorted({self._level_of[pattern.number] for pattern in self.patterns if pattern.listing})
        self._heaps = [(self.levels[level].listed, self._stacks[: level + 1]) for level in listing]
        self.refraction: dict[tuple[int, tuple[int, ...]], int] = {}
        """When each match last fired for losing a blocker or gaining a witness. No older change may fire it again."""
        self._first_witnesses: set[tuple[int, Columns]] = set()
        self._refracted_matches: list[Match] = []
        self._listings = {pattern.listing: pattern for pattern in self.patterns if pattern.listing}
        self._listed_matches: dict[str, dict[Row, Listed | None]] = {name: {} for name in self._listings}
        """Each listed match, with its entry in the heap, or None once it has fired."""
        self.recency = Recency(self.store)
        self._set_aside: list[tuple[Level, Listed | None, Entry | None]] = []
        self._prune_at = _SPARE_ENTRIES
        self.searches = Searches(self.production, self._bound, self._if_waiting)
        self._hooked: list[tuple[list[Any], Any]] = []

    def start(self) -> None:
        """Treat the facts that are already there as the first changes."""
        filters = self.link()
        for name, offer in filters.items():
            for row, stamp in self._initial_changes(name):
                offer(row, stamp)
        self._sort_stacks()

    def _initial_changes(self, name: str) -> Iterable[tuple[Row, int]]:
        """A fact is joined only with older ones, so a shared fact that matches nothing in the base never will.

        Which those are is worked out when a second session starts.
        """
        base_facts, rows = self.store.base_facts, self.store.table(name).rows
        if name not in base_facts.tables or len(base_facts.tables[name].rows) < MANY_SHARED:
            return rows.items()
        if not next(self.compiled.once(("starts", name), count)):
            return rows.items()
        matching = self.compiled.once(("matching", name), partial(self._matching, name))
        newer = self.store.table(name).newer_than(base_facts.latest)
        return [*(pair for pair in matching if rows.get(pair[0]) == pair[1]), *newer]

    def _matching(self, name: str) -> list[tuple[Row, int]]:
        fresh = Agenda(type(self.reasoner)(Store(self.store.base_facts, Limits())))
        offer = fresh.link()[name]
        for row, stamp in fresh.store.table(name).rows.items():
            offer(row, stamp)
        entries = (entry for level in fresh.levels for entry in level.stack)
        return list({entry[2]: entry[0] for entry in entries if _may_match(entry)}.items())

    def copy_from(self, other: Agenda) -> None:
        for level, original in zip(self.levels, other.levels, strict=True):
            level.stack[:], level.listed[:] = original.stack, original.listed
        self.refraction.update(other.refraction)
        self._first_witnesses.update(other._first_witnesses)
        self._refracted_matches = other._refracted_matches.copy()
        self.recency.since = other.recency.since
        self.recency.log = {name: times.copy() for name, times in other.recency.log.items()}
        self._listed_matches = {name: known.copy() for name, known in other._listed_matches.items()}
        self.searches.origins = other.searches.origins
        self.link()

    def unlink(self) -> None:
        for hooks, hook in self._hooked:
            hooks[:] = [each for each in hooks if each is not hook]

    def link(self) -> dict[str, Any]:
        """Bind the searches to the store's tables and hook into them. Returns each table's filter for new facts."""
        self.unlink()
        self._hooked, origins = [], self.searches.unbind()
        filters = {}
        for name, removed in self.production.seeds:
            offer = self.production.change_filter(name, removed).bind(self.reasoner.maintainer, self)
            self._watch(name, removed, offer)
            if not removed:
                filters[name] = offer
        if self.production.removals_that_enable:
            for table in self.store.tables.values():
                self._note_removals(table)
            self._hook(self.store.on_own, self._note_removals)
        for level in self.levels:
            level.stack[:] = [
                (now, self.searches.search(*origins[old]), row, last, None) for now, old, row, last, _ in level.stack
            ]
        return filters

    def _watch(self, name: str, removed: bool, hook: Hook) -> None:
        if not self.store.is_shared(name):
            self._hook(self.store.table(name).on_remove if removed else self.store.table(name).on_add, hook)

    def _note_removals(self, table: Table) -> None:
        if table.name in self.production.removals_that_enable:
            self._hook(table.on_remove, partial(self.recency.note, table.name))

    def _hook(self, hooks: list[Any], hook: Callable[..., None]) -> None:
        self._hooked.append((hooks, hook))
        hooks.append(hook)

    def _bound(self, routine: Routine) -> Any:
        return routine.bind(self.reasoner.maintainer, self)

    # AgendaLinks

    def search_holder(self, level: int, table: str, removed: bool) -> SearchHolder:
        return SearchHolder(partial(self.searches.search, level, table, removed))

    def changing_table(self, name: str) -> Table:
        return self.store.table(name)

    def join_cache(self, tables: tuple[str, ...], place: str) -> Callable[[Callable[[], Any]], Any]:
        return JoinCache([self.store.table(name) for name in tables]).matches

    def stacker(self, level: int) -> Callable[[Entry], None]:
        return self.levels[level].stack.append

    def validator(self) -> Search:
        return self._if_waiting

    def fired_matches(self) -> dict[tuple[int, tuple[int, ...]], int]:
        return self.refraction

    def witness_noter(self, name: str, columns: Columns) -> Callable[[Row, int], bool]:
        table = self.store.table(name)

        def note(row: Row, now: int) -> bool:
            rows = table.lookup(columns, tuple([row[column] for column in columns]) if columns else ())
            # When the agenda starts, later rows are there already.
            is_first = len(rows) == 1 or (now != table.changed and next(iter(rows)) == row)
            if is_first:
                self._first_witnesses.add((now, columns))
            return is_first

        return note

    def first_witnesses(self) -> set[tuple[int, Columns]]:
        return self._first_witnesses

    # Taking matches

    def rewind(self) -> None:
        """Restart the top searches, after a match was taken but not fired, or a search raised an error."""
        for level in self.levels:
            if level.stack:
                level.stack[-1] = (*level.stack[-1][:4], None)

    def refract(self, match: Match) -> None:
        self.refraction[match[:2]] = next(self.store.clock)
        self._refracted_matches.append(match)

    def forget_fired(self) -> None:
        """Once no change is left on a stack, none can find a match again."""
        self._refracted_matches.clear()
        self.refraction.clear()
        self._first_witnesses.clear()

    def first_listed(self) -> tuple[Listed | None, list[list[Entry]]]:
        """The first of the listed matches, and the stacks from the highest priority down to its own."""
        for heap, stacks in self._heaps:
            while heap:
                if self._is_waiting(heap[0]):
                    return heap[0], stacks
                heappop(heap)
        return None, self._stacks

    def match_of(self, listed: Listed) -> Match:
        return self.patterns[listed[1]].match_in(listed[-1])

    def set_waiting(self, listed: Listed, waiting: bool) -> None:
        self._listed_matches[str(self.patterns[listed[1]].listing)][listed[-1]] = listed if waiting else None

    def set_aside(self, match: Match, is_listed: bool, rest: Iterator[Match] | None) -> None:
        """Pass over the first match for the rest of this run."""
        level = self.levels[self._level_of[match[0]]]
        if is_listed:
            self._set_aside.append((level, heappop(level.listed), None))
            return
        now, search, row, _, _ = level.stack.pop()
        if row is not match:
            level.stack.append((now, search, row, match, rest))
        self._set_aside.append((level, None, self._entry_for(match, now)))

    def put_back(self) -> None:
        """Return what was set aside to its place in the order."""
        if not self._set_aside:
            return
        self.rewind()
        while self._set_aside:
            level, listed, entry = self._set_aside.pop()
            if listed:
                heappush(level.listed, listed)
            elif entry:
                level.stack.append(entry)
        self._sort_stacks()

    def _entry_for(self, match: Any, time: int) -> Entry:
        return time, self.searches.search(self._level_of[match[0]], "", True), match, None, None

    def _sort_stacks(self) -> None:
        for level in self.levels:
            level.stack.sort(key=itemgetter(0))

    def _if_waiting(self, match: Any, now: int, first: int = 0) -> Any:
        """The search for a match that was put back: it returns the match if that can still fire."""
        return match if self.reasoner.firings.holds(match) and self.refraction.get(match[:2], -1) < now else None

    # Saving and restoring

    def waiting(self) -> list[tuple[int, Match]]:
        """The matches that have yet to fire, each with its time, without taking in any change."""
        listed = [each for known in self._listed_matches.values() for each in known.values() if each]
        found = [(-each[0], self.match_of(each)) for each in sorted(listed)]
        return [*self._stacked(), *(pair for pair in found if self.reasoner.firings.holds(pair[1]))]

    def refracted(self) -> list[Match]:
        """The matches that have fired and still hold. For a lazy reaction those are all but the waiting ones."""
        fresh = Agenda(self.reasoner)
        try:
            fresh.start()
            every = [match for _, match in fresh._stacked()]
        finally:
            fresh.unlink()
        waiting = {match[:2] for _, match in self._stacked()}
        listed = [
            self._listings[name].match_in(row)
            for name, known in self._listed_matches.items()
            for row, place in known.items()
            if not place
        ]
        return [*(match for match in every if match[:2] not in waiting), *filter(self.reasoner.firings.holds, listed)]

    def _stacked(self) -> list[tuple[int, Match]]:
        found: dict[tuple[int, tuple[int, ...]], tuple[int, Match]] = {}
        for entry in (entry for level in self.levels for entry in reversed(level.stack)):
            for match in self.searches.remaining(entry):
                found.setdefault(match[:2], (entry[0], match))
        return list(found.values())

    def restore(self, waiting: Sequence[tuple[int, Match]], refracted: Sequence[Match]) -> None:
        """Make an agenda that has just started agree with a saved one. A match that it does not name is new."""
        holding = {match[:2]: match for _, match in self._stacked()}
        for level in self.levels:
            level.stack.clear()
        for time, match in [*((None, match) for match in refracted), *reversed(waiting)]:
            if listing := self.patterns[match[0]].listing:
                row = (*(item for each in match[2] for item in each), *match[1], *match[3])
                self._listed_matches[listing][row] = None
                if time is not None:
                    self._list(match, row, time)
            elif (found := holding.pop(match[:2], None)) and time is not None:
                self.levels[self._level_of[match[0]]].stack.append(self._entry_for(found, time))
        for match in reversed(holding.values()):
            self.levels[self._level_of[match[0]]].stack.append(self._entry_for(match, next(self.store.clock)))
        self._sort_stacks()

    # Following the deductions

    def catch_up(self) -> None:
        """Show the reactions the net changes to deductions, in a fixed order, and update the listed matches."""
        maintainer, changes = self.reasoner.maintainer, self.reasoner.changes
        maintainer.settle_all()
        if copies := self.compiled.seen_copies:
            self._show(self._unseen({name: self.store.table(copies[name]).rows for name in copies}))
            maintainer.settle_all()
        now = next(self.store.clock)
        for (name, row), came in (self._unseen(self._listed_matches) if changes.rebuilt else changes.unseen).items():
            if came:
                match = self._listings[name].match_in(row)
                self._list(match, row, self.recency.date(match, row, now))
            else:
                self._listed_matches[name].pop(row, None)
        changes.unseen.clear()
        changes.rebuilt = False
        self.recency.advance(now)

    def _show(self, unseen: Log) -> None:
        """Change the copies that reactions match: removals first, and then by stratum, name and row."""
        batches: dict[tuple[bool, str], list[Any]] = {}
        for (name, row), came in unseen.items():
            batches.setdefault((came, name), []).append(row)
        catalogue, journal = self.compiled.catalogue, self.store.journal
        for came, name in sorted(batches, key=lambda key: (key[0], catalogue[key[1]].level, key[1])):
            rows, table = batches[came, name], self.store.table(self.compiled.seen_copies[name])
            if len(rows) > _MANY_CHANGES + len(table.rows):
                self.reasoner.maintainer.mark_readers(table.name)
            change: Callable[[Any], object] = table.add if came else table.remove
            for row in in_order(rows):
                change(row)
                journal.clear()

    def _list(self, match: Match, row: Row, time: int) -> None:
        pattern = self.patterns[match[0]]
        tie_break = sort_key(match[3]) if pattern.binds_beyond_facts else ()
        listed = -time, match[0], [-stamp for stamp in match[1]], tie_break, row
        heappush(self.levels[self._level_of[match[0]]].listed, listed)
        self._listed_matches[str(pattern.listing)][row] = listed

    def _unseen(self, seen: Mapping[str, Collection[Row]]) -> Log:
        """The changes to these deduced relations, whose rows were last seen as given."""
        maintainer, changes = self.reasoner.maintainer, self.reasoner.changes
        found = {key: changes.unseen.pop(key) for key in [key for key in changes.unseen if key[0] in seen]}
        if changes.rebuilt:
            found = {(name, row): False for name in seen for row in seen[name] if row not in maintainer.stamped(name)}
            found |= {(name, row): True for name in seen for row in maintainer.stamped(name) if row not in seen[name]}
        return found

    def drop_since(self, time: int) -> None:
        """Forget the changes from a time on, which have been undone."""
        for level in self.levels:
            while level.stack and level.stack[-1][0] >= time:
                level.stack.pop()

    def prune(self) -> None:
        """Drop the entries that can no longer fire, once they have piled up."""
        if self._entries() < self._prune_at:
            return
        if self._prune_at < (facts := 2 * self.reasoner.size()):
            self._prune_at = facts
            return
        for level in self.levels:
            level.stack[:] = [entry for entry in level.stack if _may_match(entry)]
            level.listed[:] = [each for each in level.listed if self._is_waiting(each)]
            heapify(level.listed)
        pending = {entry[0] for level in self.levels for entry in level.stack}
        self._first_witnesses -= {each for each in self._first_witnesses if each[0] not in pending}
        holds = self.reasoner.firings.holds
        kept = {match[:2]: match for match in self._refracted_matches if pending and holds(match)}
        self._refracted_matches = list(kept.values())
        for key in self.refraction.keys() - kept.keys():
            del self.refraction[key]
        self._prune_at = 2 * self._entries() + _SPARE_ENTRIES

    def _entries(self) -> int:
        noted = len(self._refracted_matches) + len(self._first_witnesses)
        return noted + sum(len(level.stack) + len(level.listed) for level in self.levels)

    def _is_waiting(self, listed: Listed) -> bool:
        return self._listed_matches[str(self.patterns[listed[1]].listing)].get(listed[-1]) is listed


def _may_match(entry: Entry) -> bool:
    try:
        return entry[1](entry[2], entry[0]) is not None
    except Exception:
        # Keep the entry, so that the run which reaches it raises the error.
        return True
