"""The order of firings, by brute force: after every change, list every match again."""

from dataclasses import replace
from typing import NamedTuple

from tests.engine.oracle import TRUE, Oracle, groundings
from tests.engine.syntax import Atom, Blank, variables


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


class Agenda:
    """The language leaves open the order within one batch of changed deductions, so a batch shares one stamp here."""

    def __init__(self, program):
        self.program = program
        self.stated = {name.name for name in program.names if not name.level}
        self.values = tuple(fact for fact in program.facts if fact[2] is not True)
        self.clock = 0
        self.stamps = {}
        self.batches = set()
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
        self.rematch()

    def rematch(self):
        self.enabled = {match: self.enabled.get(match, self.clock) for match in self.matches()}
        self.fired &= set(self.enabled)

    def matches(self):
        for place, reaction in enumerate(self.program.reactions):
            for bound, facts in every_match(self.oracle, reaction):
                yield Match(place, tuple(bound.items()), tuple((*fact, self.stamps[fact]) for fact in facts))

    def report(self, match):
        reaction, bound = self.program.reactions[match.rule], dict(match.bindings)
        return " ".join([reaction.name, *(str(bound[variable.name]) for variable in variables(reaction.condition))])

    def candidates(self):
        """The matches that may fire next: one, unless the order within a batch would decide."""

        def best(matches, measure):
            most = max(map(measure, matches), default=None)
            return [match for match in matches if measure(match) == most]

        waiting = [match for match in self.enabled if match not in self.fired]
        waiting = best(waiting, lambda match: (self.program.reactions[match.rule].priority, self.enabled[match]))
        if not waiting or self.enabled[waiting[0]] in self.batches:
            return waiting
        waiting = best(waiting, lambda match: -match.rule)
        for place in range(len(waiting[0].facts)):
            waiting = best(waiting, lambda match, place=place: match.facts[place][2])
            if len({match.facts[place] for match in waiting}) > 1:
                break
        return waiting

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
