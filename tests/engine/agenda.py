"""The order of firings, by brute force: after every change, list every match again."""

from dataclasses import replace
from typing import NamedTuple

from tests.engine.oracle import TRUE, Oracle, groundings
from tests.engine.syntax import Apply, Atom, Blank, Lookup, Not, Var, inside, variables


class Match(NamedTuple):
    rule: int
    bindings: tuple
    facts: tuple
    """(name, row, stamp) for each positive condition, as written."""


def every_match(oracle, reaction):
    """The bindings, and the (name, row) that each positive condition matched."""
    partial = [({}, ())]
    for atom in (part for part in reaction.condition.parts if isinstance(part, Atom)):
        partial = [
            (bound, (*facts, (atom.name, row)))
            for earlier, facts in partial
            for bound in groundings(atom, earlier)
            for row in oracle.matching(atom, bound)
        ]
    for earlier, facts in partial:
        for bound in groundings(reaction.condition, earlier):
            if oracle.truth(reaction.condition, bound):
                yield bound, facts


def reads(item):
    found = [item] if isinstance(item, Atom | Lookup) else []
    return found + [read for part in inside(item) for read in reads(part)]


def is_compound(reaction, program):
    """Whether a condition reads more than one matched, blocking or witnessing fact."""

    listed = {name.name for name in program.names if name.kind == "relation" and not name.needs}

    def is_blocker(part):
        inner = getattr(part.condition, "parts", [part.condition])
        return len(found := reads(part)) == 1 and found[0].name in listed and found[0] in inner

    def is_witness(part):
        inner = part.condition
        if not isinstance(inner, Not) or not isinstance(atom := inner.condition, Atom) or atom.name not in stated:
            return False
        names = [arg for arg in atom.args if isinstance(arg, Var)]
        return len(set(names)) == len(names) and not any(isinstance(arg, Apply | Lookup) for arg in atom.args)

    stated = {name.name for name in program.names if name.kind == "relation" and not name.level}
    guards = [part for part in reaction.condition.parts if reads(part) and not isinstance(part, Atom)]
    return not all(isinstance(part, Not) and (is_blocker(part) or is_witness(part)) for part in guards)


class Agenda:
    """`enabled` has the earliest and the latest time that a match may count as enabled at.

    The language leaves open the order within one batch of changed deductions, so a batch shares one stamp here. A
    compound condition follows a firing's net changes, and may count as enabled by any of them.
    """

    def __init__(self, program):
        self.program = program
        self.stated = {name.name for name in program.names if not name.level}
        self.values = tuple(fact for fact in program.facts if fact[2] is not True)
        self.clock = 0
        self.stamps = {}
        self.batches = set()
        self.settled_at = -1
        self.compound = {place for place, reaction in enumerate(program.reactions) if is_compound(reaction, program)}
        self.enabled = {}
        self.fired = set()
        self.oracle = Oracle(replace(program, facts=self.values, rules=()))
        self.rematch()
        for name, row, value in program.facts:
            if value is True:
                self.add(name, row)
        self.settle()

    def add(self, name, row):
        if (name, row) not in self.stamps:
            self.clock += 1
            self.stamps[name, row] = self.clock
            self.oracle.truths[name][row] = TRUE
            self.rematch()

    def remove(self, name, row):
        if self.stamps.pop((name, row), None):
            self.clock += 1
            del self.oracle.truths[name][row]
            self.rematch()

    def settle(self):
        self.clock += 1
        self.batches.add(self.clock)
        facts = tuple((name, row, True) for name, row in self.stamps if name in self.stated)
        self.oracle = Oracle(replace(self.program, facts=facts + self.values))
        rows = [(name, row) for name, rows in self.oracle.truths.items() for row in rows]
        self.stamps = {fact: self.stamps.get(fact, self.clock) for fact in rows}
        self.rematch(settled=True)
        self.settled_at = self.clock

    def rematch(self, settled=False):
        enabled = {match: times for match, times in self.enabled.items() if match.rule in self.compound and not settled}
        for place, reaction in enumerate(self.program.reactions):
            for bound, facts in every_match(self.oracle, reaction) if settled or place not in self.compound else ():
                stamps = [self.stamps[fact] for fact in facts]
                match = Match(place, tuple(bound.items()), tuple((*fact, self.stamps[fact]) for fact in facts))
                earliest = max([self.settled_at + 1, *stamps]) if place in self.compound else self.clock
                enabled[match] = self.enabled.get(match, (earliest, self.clock))
        self.enabled = enabled
        self.fired &= set(enabled)

    def report(self, match):
        reaction, bound = self.program.reactions[match.rule], dict(match.bindings)
        return " ".join([reaction.name, *(str(bound[variable.name]) for variable in variables(reaction.condition))])

    def candidates(self):
        """The matches that may fire next: one, unless the language leaves the order open."""
        waiting = [match for match in self.enabled if match not in self.fired]
        return [match for match in waiting if not any(self.is_ahead(other, match) for other in waiting)]

    def is_ahead(self, one, other):
        mine, theirs = (self.program.reactions[match.rule].priority for match in (one, other))
        earliest, latest = self.enabled[one][0], self.enabled[other][1]
        if (mine, earliest) != (theirs, latest) or earliest in self.batches:
            return (mine, earliest) > (theirs, latest)
        if one.rule != other.rule:
            return one.rule < other.rule
        pairs = zip(one.facts, other.facts, strict=True)
        return next((mine[2] > theirs[2] for mine, theirs in pairs if mine != theirs), False)

    def fire(self, match):
        """Carries out the actions, and says whether one was `stop`."""
        self.fired.add(match)
        reaction, bound = self.program.reactions[match.rule], dict(match.bindings)
        atoms = [part for part in reaction.condition.parts if isinstance(part, Atom)]
        held = {atom.handle: row for atom, (_, row, _) in zip(atoms, match.facts, strict=True)}
        for action in reaction.actions:
            args = tuple(arg if arg == Blank() else self.oracle.evaluate(arg, bound) for arg in action.args)
            if action.verb == "add":
                self.add(action.name, args)
            elif action.verb == "remove":
                rows = [held[action.handle]] if action.handle else self.oracle.matching(Atom(action.name, args), {})
                for row in list(rows):
                    self.remove(action.name, row)
            elif action.verb == "change":
                old, (place, item) = held[action.handle], args
                if old[place] != item:
                    self.remove(action.name, old)
                    self.add(action.name, (*old[:place], item, *old[place + 1 :]))
        self.settle()
        return any(action.verb == "stop" for action in reaction.actions)
