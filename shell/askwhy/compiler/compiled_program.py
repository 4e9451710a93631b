"""A program's routines, each compiled when it is first wanted and then shared by every session and thread."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import cached_property, lru_cache, partial
from threading import RLock
from typing import Any, NamedTuple, TypeVar

from askwhy.compiler.catalogue import Catalogue, Predicate
from askwhy.compiler.deductions import value_routine
from askwhy.compiler.patterns import Pattern
from askwhy.compiler.production import Production
from askwhy.compiler.source import Code, Routine
from askwhy.compiler.triggers import readers_of
from askwhy.errors import LoadError
from askwhy.language.analysis import Analysis
from askwhy.language.clauses import Clause
from askwhy.language.dependencies import read_names
from askwhy.model.collector import collector_paused
from askwhy.model.syntax import Action, Add, Change, Condition, Remove

_Made = TypeVar("_Made")

_MOST_PROBES = 20_000
"""Explaining one case of a base of a thousand rules takes some thousands."""
_MOST_QUERIES = 4096


def changed_by(actions: Sequence[Action]) -> Sequence[str]:
    return list(dict.fromkeys(action.name for action in actions if isinstance(action, Add | Remove | Change)))


class Query(NamedTuple):
    """A query that can run: the variables of its answers, and whether it rests on a question."""

    variables: Sequence[str]
    uncertain: bool


class CompiledProgram:
    def __init__(self, analysis: Analysis, sizes: Mapping[str, int]) -> None:
        self.analysis = analysis
        self.program = analysis.program
        self.catalogue = Catalogue(analysis, sizes)
        self._named = list(self.catalogue)
        for name in self._named:
            self.catalogue.keep_workings(name)
        self._made: dict[Hashable, Any] = {}
        self.built: dict[Hashable, tuple[int, Any]] = {}
        """Modules' cached results that depend only on the base's own facts, each with its version."""
        self._lock = RLock()
        self.probe = lru_cache(_MOST_PROBES)(self.unshared)
        """Like `routine`, for queries. Their number has no limit, so only recent ones are kept."""
        self.query = lru_cache(_MOST_QUERIES)(self._query)

    def _query(self, condition: Condition, given: frozenset[str]) -> Query:
        analysis = self.analysis
        if error := analysis.query_error([condition], given):
            raise LoadError([error])
        return Query(
            analysis.answer_columns(condition, given), not analysis.uncertain.isdisjoint(read_names(condition))
        )

    def once(self, key: Hashable, make: Callable[[], _Made]) -> _Made:
        if key not in self._made:
            with self._lock:
                if key not in self._made:
                    self._made[key] = make()
        made: _Made = self._made[key]
        return made

    def routine(self, write: Callable[..., Routine], *args: Any, forward: bool, repeats: bool = False) -> Routine:
        """The routine that `write(code, *args)` compiles, cached by its arguments."""
        return self.once((write, forward, *args), lambda: self.unshared(write, *args, forward=forward, repeats=repeats))

    def unshared(self, write: Callable[..., Routine], *args: Any, forward: bool, repeats: bool = False) -> Routine:
        with self._lock, collector_paused():
            return write(Code(self.catalogue, forward=forward, repeats=repeats), *args)

    @cached_property
    def patterns(self) -> Sequence[Pattern]:
        reactions = self.program.reactions
        return self.once("patterns", lambda: [Pattern(self.catalogue, each, n) for n, each in enumerate(reactions)])

    @cached_property
    def production(self) -> Production:
        return Production(
            self.patterns,
            self.shrinking,
            partial(self.unshared, forward=True),
            lambda name: self.routine(value_routine, self.catalogue[name], forward=True),
        )

    @cached_property
    def watched(self) -> Sequence[str]:
        """The tables whose facts match or block a reaction."""
        atoms = [atom for each in self.patterns for atom in (*each.facts, *(atom for atom, _ in each.blockers))]
        return list(dict.fromkeys(atom.name for atom in atoms))

    @cached_property
    def seen_copies(self) -> Mapping[str, str]:
        """For each deduced relation that reactions match, the copy in which they see it."""
        return {self.catalogue[name].serves: name for name in self.watched if self.catalogue[name].role == "seen"}

    @cached_property
    def _actions(self) -> list[Action]:
        return [action for each in self.program.actors for action in each.actions]

    @cached_property
    def changing(self) -> Sequence[str]:
        return changed_by(self._actions)

    @cached_property
    def shrinking(self) -> Sequence[str]:
        """The relations that actions remove facts from."""
        return changed_by([each for each in self._actions if not isinstance(each, Add)])

    @cached_property
    def added_to(self) -> frozenset[str]:
        return frozenset(action.name for action in self._actions if isinstance(action, Add))

    @cached_property
    def _listings(self) -> list[str]:
        catalogue = self.catalogue
        values = [catalogue[name] for name in self._named if catalogue[name].kind == "value"]
        listed = [
            catalogue.listing_of(each.name) for each in values if each.arity == 1 or catalogue.has_listing(each.name)
        ]
        # A relation that shares a cycle with something computed on demand has no table of its own.
        relations = [each for name in self._named if (each := catalogue[name]).kind == "relation" and not each.kept]
        listed += [catalogue.auxiliary(each.name, "listing") for each in relations if catalogue.is_listable(each.name)]
        watched = [name for name in self.seen_copies if catalogue[name].role == "listing"]
        return list(dict.fromkeys([*listed, *watched, *catalogue.workings, *self._matches]))

    @cached_property
    def _matches(self) -> list[str]:
        return [name for pattern in self.patterns for name in (pattern.listing, pattern.undecided) if name]

    @cached_property
    def kept(self) -> Sequence[Predicate]:
        """The relations that forward chaining materializes, in the order of their strata."""
        predicates = [self.catalogue[name] for name in (*self._named, *self._listings)]
        return sorted(
            (each for each in predicates if each.kind == "relation" and each.kept), key=lambda each: each.level
        )

    @cached_property
    def reported_names(self) -> Mapping[str, str]:
        """For each kept relation whose changes a run reports, the name that the user knows it by."""
        return {each.name: each.serves or each.name for each in self.kept if each.role in ("declared", "listing")}

    @cached_property
    def for_reactions(self) -> frozenset[str]:
        """Of what is kept, the part that reactions and their tasks can come to read."""
        dependencies = self.analysis.dependencies
        parts = [part for reaction in self.program.reactions for part in dependencies.reaction_parts(reaction)]
        needed = set(dependencies.beneath(name for part in parts for name in read_names(part)))
        needed.update(self._matches)
        # A value without arguments is only ever looked up, behind its guards.
        needed -= {
            name for name in self._named if self.catalogue[name].kind == "value" and self.catalogue[name].arity == 1
        }
        return frozenset(each.name for each in self.kept if self.catalogue.origin(each.name) in needed)

    @cached_property
    def readers(self) -> Mapping[str, Sequence[tuple[Predicate, Clause]]]:
        return self.once("readers", lambda: readers_of(self.catalogue, [*self._named, *self._listings]))

    @cached_property
    def stated_sources(self) -> Mapping[str, Sequence[str]]:
        """For each table of stated facts, the names among `readers` under which it is read."""
        found: dict[str, list[str]] = {}
        for each in map(self.catalogue.__getitem__, self.readers):
            if each.kind == "base":
                found.setdefault(each.serves if each.role == "stated" else each.name, []).append(each.name)
        return found
