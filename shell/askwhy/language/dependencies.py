"""What rests on what, and the checks that need the whole picture."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import Any, get_args

from askwhy.errors import Error
from askwhy.model.program import Program, Reaction
from askwhy.model.syntax import (
    Add,
    Aggregate,
    Atom,
    Change,
    Has,
    Lookup,
    Node,
    Not,
    Quantified,
    Reference,
    Remove,
    Stop,
    Task,
    Truth,
    any_has,
    walk,
)

Read = Atom | Lookup | Reference

_READS = frozenset(get_args(Read))
_WHOLE = {Not: "not", Aggregate: "an aggregate", Quantified: "an aggregate", Truth: "a condition used as a value"}


def reads_in(*roots: Node) -> list[tuple[Read, str | None]]:
    """Each place that reads a name, with what makes it need all of that name at once, if anything does."""
    found: list[tuple[Any, str | None]] = []
    pending: list[tuple[Sequence[Node], str | None]] = [(roots, None)]
    for nodes, through in pending:
        for node in nodes:
            if (kind := type(node)) in _READS:
                found.append((node, "a module's argument" if kind is Reference else through))
            if node.inside:
                pending.append((node.inside, through or _WHOLE.get(kind)))
    return found


def read_names(node: Node) -> tuple[str, ...]:
    if (names := node.reads) is None:
        own = [node.name] if isinstance(node, Read) else []
        for child in node.inside:
            own += read_names(child)
        names = node.reads = tuple(dict.fromkeys(own))
    return names


def calls_out(*roots: Node | None) -> bool:
    """Whether any of these calls the host or a module."""
    return any_has(Has.CALL_OUT, *roots)


class Dependencies:
    """`components` are the groups of names that need each other, each after all that it needs."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.reads: dict[str, dict[str, None]] = {name: {} for name in program.declarations}
        self._whole_reads: list[tuple[str, Read, str]] = []
        for name, declaration in program.declarations.items():
            if declaration.default:
                self._note(name, declaration.default)
        for rule in program.rules:
            for conclusion in rule.conclusions:
                self._note(conclusion.name, *rule.body, conclusion)
        self.components = components_of(self.reads)

    def _note(self, name: str, *roots: Node) -> None:
        reads = self.reads[name]
        for read, through in reads_in(*roots):
            reads[read.name] = None
            if through:
                self._whole_reads.append((name, read, through))

    @cached_property
    def influences(self) -> Mapping[str, Mapping[str, None]]:
        """Like `reads`, with all that is read by the reactions that change each name, and by those that stop."""
        found = {name: dict(read) for name, read in self.reads.items()}
        reactions = list(map(self.reaction_parts, self.program.reactions))
        stopping = [part for parts in reactions if Stop in map(type, parts) for part in parts]
        for parts in reactions:
            for part in parts:
                if isinstance(part, Add | Remove | Change):
                    found[part.name] |= {read.name: None for read, _ in reads_in(*parts, *stopping)}
        return found

    def is_cyclic(self, component: Sequence[str]) -> bool:
        return len(component) > 1 or component[0] in self.reads[component[0]]

    def resting_on(self, names: Iterable[str]) -> set[str]:
        """These names and all that depend on them."""
        found = set(names)
        for component in self.components if found else ():
            if any(name in found or not found.isdisjoint(self.reads[name]) for name in component):
                found.update(component)
        return found

    def beneath(self, names: Iterable[str], *, through_reactions: bool = False) -> list[str]:
        """These names and all that they depend on."""
        reads = self.influences if through_reactions else self.reads
        found = list(dict.fromkeys(names))
        seen = set(found)
        for name in found:
            fresh = [read for read in reads[name] if read not in seen]
            seen.update(fresh)
            found += fresh
        return found

    def cycle_errors(self) -> Iterator[Error]:
        declarations = self.program.declarations
        cycles = {name: component for component in self.components if self.is_cyclic(component) for name in component}
        reported: set[str] = set()
        for name, read, through in self._whole_reads:
            component = cycles.get(name)
            if component is None or cycles.get(read.name) is not component or component[0] in reported:
                continue
            if any(declarations[member].kind == "relation" for member in component):
                reported.add(component[0])
                message = f"{name} depends on itself through {through}: {self._cycle(name, read.name)}"
                hint = "It would have to be settled before it is settled. Give the earlier stage a name of its own."
                yield Error("negative-cycle", message, read.span, hint)
        for component in self.components:
            if component[0] in cycles and component[0] not in reported:
                yield from self._mixed_cycle_errors(component)

    def _mixed_cycle_errors(self, component: Sequence[str]) -> Iterator[Error]:
        """A value is worked out one argument list at a time, so it cannot take part in a relation's recursion."""
        declarations = self.program.declarations
        relations = dict.fromkeys(name for name in component if declarations[name].kind == "relation")
        if len(relations) in (0, len(component)):
            return
        among = {name: [read for read in self.reads[name] if read in relations] for name in relations}
        for group in components_of(among):
            if self.is_cyclic(group):
                value = next(name for name in component if name not in relations)
                message = f"the recursive relation {group[0]} and the value {value} depend on each other"
                span = self.program.concluding[group[0]][0][0].span
                yield Error("mixed-cycle", message, span, f"Make {value} a relation with its value as a last field.")
                return

    def _cycle(self, name: str, read: str) -> str:
        import networkx as nx

        path = nx.shortest_path(nx.DiGraph([(a, b) for a, reads in self.reads.items() for b in reads]), read, name)
        return " needs ".join([name, *path])

    def reaction_parts(self, reaction: Reaction) -> list[Node]:
        """Its condition and actions, and those of every method that it can come to."""
        parts: list[Node] = [reaction.condition, *reaction.actions]
        tasks: set[str] = set()
        for part in parts:
            if isinstance(part, Task) and part.name not in tasks:
                tasks.add(part.name)
                for method in self.program.methods:
                    if method.name == part.name:
                        parts += (method.condition, *method.actions)
        return parts

    def late_reactions(self, uncertain: set[str]) -> tuple[list[Reaction], dict[str, Reaction]]:
        """The reactions that depend on questions, and for each relation that they change one that does."""
        parts = {reaction: self.reaction_parts(reaction) for reaction in self.program.reactions}
        late: dict[Reaction, None] = {}
        changed: dict[str, Reaction] = {}
        while True:
            unsettled = uncertain | self.resting_on(changed)
            found = [
                reaction
                for reaction, nodes in parts.items()
                if unsettled and reaction not in late and any(read.name in unsettled for read, _ in reads_in(*nodes))
            ]
            if not found:
                return list(late), changed
            for reaction in found:
                late[reaction] = None
                for node in walk(*parts[reaction]):
                    if isinstance(node, Add | Remove | Change):
                        changed.setdefault(node.name, reaction)

    def late_change_errors(self, changed: Mapping[str, Reaction]) -> Iterator[Error]:
        """While a question is open such a reaction has not fired, and what it would add must not pass for false."""
        if not changed:
            return
        unsettled = self.resting_on(changed)
        uses = [(goal.name, "a goal", goal.span) for goal in self.program.goals]
        uses += [(read.name, through, read.span) for _, read, through in self._whole_reads]
        for reaction in self.program.reactions:
            uses += [(read.name, through, read.span) for read, through in reads_in(reaction.condition) if through]
        for name, use, span in uses:
            if name in unsettled:
                relation = next(below for below in self.beneath([name]) if below in changed)
                message = (
                    f"{use} cannot rest on {relation}: the reaction {changed[relation].name} changes it "
                    "and depends on a question, so a missing answer would pass for no"
                )
                yield Error("rests-on-reaction", message, span, f"Conclude {relation} with `if … then …` instead.")


def components_of(reads: Mapping[str, Iterable[str]]) -> list[list[str]]:
    """The strongly connected components, each after all that it reads, in an order that hashing does not affect."""
    with suppress(CycleError):
        others = {name: [each for each in read if each != name] for name, read in reads.items()}
        return [[name] for name in TopologicalSorter(others).static_order()]
    # Importing networkx takes a third of a command's start-up, and only mutual recursion needs it.
    import networkx as nx

    place = {name: position for position, name in enumerate(reads)}
    graph = nx.DiGraph([(name, read) for name in reads for read in reads[name]])
    groups = (tuple(sorted(names, key=place.__getitem__)) for names in nx.strongly_connected_components(graph))
    found = {name: group for group in groups for name in group}
    return _in_order({name: found.get(name, (name,)) for name in reads}, reads)


def _in_order(component: Mapping[str, tuple[str, ...]], reads: Mapping[str, Iterable[str]]) -> list[list[str]]:
    """Each component is known to the sorter by its first name."""
    sorter: TopologicalSorter[str] = TopologicalSorter()
    for name, members in component.items():
        first = members[0]
        sorter.add(first, *(component[read][0] for read in reads[name] if component[read][0] != first))
    return [list(component[first]) for first in sorter.static_order()]
